//! `cargo xtask transparent`: the official clients as the guard's oracle.
//!
//! Each scene goes to a client twice, directly and through the guard, and the two are compared.

mod judge;
mod pairing;
mod puppet;
mod scene;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use toolsieve_engine::report::{Card, Page, Table};
use toolsieve_engine::{
    Budget, Example, Folder, Interrupted, Memory, Subject, duration, excerpt, interrupt,
};

use self::pairing::{CLIENTS, Client, Pairing};
use self::puppet::Role;
use self::scene::Scene;
use super::install;
use crate::support::{Outcome, step, target_dir};

const SHRINKING: Budget = Budget { runs: 300, time: Duration::from_secs(10) };

/// Play generated tools, results and conversations to the official clients, with and without the guard
///
/// Needs Node.js with npm, and Python with venv. The clients are installed under target/peers.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask transparent --time 10m")]
pub(crate) struct Args {
    /// How long to play new scenes, shared among the clients and the eras of server
    #[arg(long, default_value = "2m", value_parser = duration::parse)]
    time: Duration,

    /// What the scenes are drawn from [default: random]
    #[arg(long)]
    seed: Option<u64>,

    /// Use only this client; may be repeated
    #[arg(long = "client", value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(CLIENTS.map(|client| client.name)))]
    clients: Vec<String>,

    /// Where finds are remembered, and the report is written [default: target/transparent]
    #[arg(long)]
    dir: Option<PathBuf>,

    /// Test this `toolsieve` [default: a debug build]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,

    /// Be the server of the scenes in this folder
    #[arg(long, hide = true)]
    puppet: Option<PathBuf>,

    /// Which server to be
    #[arg(long, hide = true, default_value = "older")]
    role: Role,
}

#[derive(Default)]
struct Played {
    scenes: u64,
    tools: u64,
    compared: u64,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    if let Some(dir) = &args.puppet {
        return puppet::serve(dir, args.role).map(|()| Outcome::Clean);
    }
    let binary = args.binary.map_or_else(|| install::binary("toolsieve", "toolsieve"), Ok)?;
    let folder = Folder::claim(args.dir.unwrap_or_else(|| target_dir().join("transparent")))?;
    let (memory, start) = (Memory::open(&folder)?, Instant::now());
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    interrupt::watch()?;

    let is_chosen =
        |client: &Client| args.clients.is_empty() || args.clients.contains(&client.name.into());
    let clients = CLIENTS.into_iter().filter(is_chosen);
    let pairings: Vec<_> =
        clients.flat_map(|client| [(client, Role::Older), (client, Role::Newer)]).collect();
    let share = args.time / u32::try_from(pairings.len())?;
    let columns = ["Client and server", "Scenes", "Tools", "Calls compared"];
    let mut table = Table::new(
        "Played",
        "A call is compared if it works directly and the log has no reason for a difference.",
        columns,
    );
    let (mut rng, mut scenes) = (fastrand::Rng::with_seed(seed), 0);
    for (client, role) in pairings.into_iter().take_while(|_| !interrupt::is_requested()) {
        let name = format!("{}+{}", client.name, if role == Role::Newer { "2026" } else { "2025" });
        let pairing = Pairing::new(client, role, &std::path::absolute(&binary)?)?;
        let played = match play(&name, pairing, &memory, share, &mut rng) {
            Err(error) if error.is::<Interrupted>() => break,
            played => played?,
        };
        let Played { tools, compared, .. } = played;
        step("Played", format_args!("{name}: {tools} tools, {compared} calls compared"));
        table =
            table.row([name, played.scenes.to_string(), tools.to_string(), compared.to_string()]);
        scenes += played.scenes;
    }
    let mut page = Page::new("transparent", "the guard", memory.started());
    (page.seed, page.seconds) = (Some(seed), start.elapsed().as_secs());
    page.finished = !interrupt::is_requested();
    page.tables.push(table);
    let has_news = memory.has_news();
    memory.end_night(scenes, page.finished)?;
    report(page, &memory, folder.path())?;
    Ok(Outcome::found_if(has_news))
}

/// The saved finds first. Then cases of the corpus and generated scenes in turn, since a short run
/// has no time for the whole corpus.
fn play(
    name: &str,
    mut pairing: Pairing,
    memory: &Memory,
    time: Duration,
    rng: &mut fastrand::Rng,
) -> Result<Played> {
    let mut examples = memory.replay(name, &mut pairing)?;
    let mut corpus: Vec<_> = Scene::of_corpus().collect();
    rng.shuffle(&mut corpus);
    let (mut played, mut left) = (Played::default(), time);
    // The processes start on the first scene, which is not counted.
    pairing.run(b"{}")?;
    while !left.is_zero() && !interrupt::is_requested() {
        let scene = corpus.pop_if(|_| rng.bool()).unwrap_or_else(|| Scene::generate(rng.u64(..)));
        let (input, start, before) =
            (serde_json::to_vec(&scene)?, Instant::now(), pairing.compared);
        let failures = pairing.run(&input)?.into_iter();
        examples.extend(failures.map(|failure| Example { input: input.clone(), failure }));
        left = left.saturating_sub(start.elapsed());
        played.scenes += 1;
        played.tools += scene.tools.len() as u64;
        played.compared += pairing.compared - before;
        for example in examples.drain(..) {
            if let Some(find) = memory.triage(name, &mut pairing, example, SHRINKING, false)? {
                step("Found", &find.cause);
            }
        }
    }
    Ok(played)
}

fn report(mut page: Page, memory: &Memory, dir: &Path) -> Result<()> {
    for find in memory.finds() {
        let scene = memory.input(&find)?.map(|input| excerpt(&input)).unwrap_or_default();
        page.finds.push(Card::of(&find).remark(&find.target).field("Scene", scene));
    }
    page.save(dir)?;
    println!("{}", page.text()?);
    Ok(())
}
