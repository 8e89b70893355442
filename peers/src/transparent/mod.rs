//! `cargo xtask transparent`: the official clients as the guard's oracle.
//!
//! Each scene goes to a client twice, directly and through the guard, and the two are compared.

mod judge;
mod pairing;
mod puppet;
mod scene;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use toolsieve_engine::report::{Card, Page, Table};
use toolsieve_engine::{
    Budget, Example, Folder, Input, Interrupted, Limits, Memory, Mode, Progress, Status, Subject,
    duration, excerpt, interrupt,
};

use xtask::Summary;

use self::pairing::{CLIENTS, Client, Stage};
use self::puppet::Role;
use self::scene::Scene;
use super::install::Measured;
use crate::support::{Outcome, files, step, target_dir};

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

    #[command(flatten)]
    binary: Measured,

    /// Be the server of the scenes in this folder
    #[arg(long, hide = true)]
    puppet: Option<PathBuf>,

    /// Which server to be
    #[arg(long, hide = true, default_value = "older")]
    role: Role,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    if let Some(dir) = &args.puppet {
        return puppet::serve(dir, args.role).map(|()| Outcome::Clean);
    }
    let binary = args.binary.path()?;
    let folder = Folder::claim(args.dir.unwrap_or_else(|| target_dir().join("transparent")))?;
    // The clock runs for each pairing by itself, once its processes have started.
    let limits = Limits { shrinking: args.time / 4, ..Limits::untimed(SHRINKING) };
    let memory = Memory::open(&folder, None, limits)?;
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    interrupt::watch()?;

    let is_chosen =
        |client: &Client| args.clients.is_empty() || args.clients.contains(&client.name.into());
    let mut stage = Stage::new(CLIENTS.into_iter().filter(is_chosen), binary);
    let share = args.time / u32::try_from(stage.all.len())?;
    let columns = ["Client and server", "Scenes", "Tools", "Tools a second", "Calls compared"];
    let mut table = Table::new(
        "Played",
        "A call is compared if it works directly and the log has no reason for a difference.",
        columns,
    );
    let (mut rng, mut all) = (fastrand::Rng::with_seed(seed), Summary::default());
    for (name, ..) in stage.all.clone().into_iter().take_while(|_| !interrupt::is_requested()) {
        // How far one pairing gets depends on the machine, and must not change the next one's scenes.
        let played = play(&name, &mut stage, &memory, share, rng.fork());
        let Summary { scenes, tools, compared, .. } = match played {
            Err(error) if error.is::<Interrupted>() => break,
            played => played?,
        };
        let rate = (tools as f64 / share.as_secs_f64()) as u64;
        step(
            "Played",
            format!("{name}: {tools} tools, {rate} a second, {compared} calls compared"),
        );
        let figures = [scenes, tools, rate, compared].map(|figure| figure.to_string());
        table = table.row([name].into_iter().chain(figures));
        (all.scenes, all.tools) = (all.scenes + scenes, all.tools + tools);
        all.compared += compared;
    }
    let mut page = Page::new("transparent", "the guard", memory.started());
    (page.seed, page.seconds) = (Some(seed), memory.search.elapsed().as_secs());
    (page.finished, page.is_untested) =
        (!interrupt::is_requested(), memory.search.tally().tested == 0);
    page.tables.push(table);
    page.tables.extend((!stage.set_aside.is_empty()).then(|| table_of(stage.set_aside)));
    report(&mut page, &mut all, &memory)?;
    memory.end_night(all.scenes, page.finished)?;
    ensure!(page.finished || page.has_news(), Interrupted);
    ensure!(!page.is_untested || page.has_news(), "no client got a list, so nothing was tested");
    Ok(Outcome::found_if(page.has_news()))
}

/// The saved finds first. Then cases of the corpus and generated scenes in turn, since a short run
/// has no time for the whole corpus.
fn play(
    name: &str,
    stage: &mut Stage,
    memory: &Memory,
    time: Duration,
    mut rng: fastrand::Rng,
) -> Result<Summary> {
    memory.search.replay(stage, |_, saved| saved.example.input.target == name)?;
    memory.empty_inbox(stage, name)?;
    let mut corpus: Vec<_> = Scene::corpus().collect();
    rng.shuffle(&mut corpus);
    // The processes start on the first scene, which is not counted.
    stage.run(&Input::new(name, "{}"), Mode::Alone)?;
    let (progress, before) = (Progress::new("Playing", time.as_secs()), stage.compared);
    let mut played = Summary::default();
    memory.search.run(stage, || {
        let case = corpus.pop_if(|_| rng.bool()).map(Scene::of_list);
        let scene = case.unwrap_or_else(|| Scene::generate(rng.u64(..)));
        let is_due = progress.elapsed() < time && !interrupt::is_requested();
        let input = serde_json::to_vec(&scene).ok().filter(|_| is_due)?;
        (played.scenes, played.tools) =
            (played.scenes + 1, played.tools + scene.tools.len() as u64);
        progress.set(progress.elapsed().as_secs(), format_args!("{name}: {} tools", played.tools));
        Some(Input::new(name, input))
    })?;
    progress.finish();
    Ok(Summary { compared: stage.compared - before, ..played })
}

fn table_of(set_aside: BTreeMap<[String; 2], u64>) -> Table {
    let table = Table::new(
        "Set aside",
        "The client had no list even without the guard.",
        ["Client and server", "What happened", "Times"],
    );
    set_aside
        .into_iter()
        .fold(table, |table, ([name, what], times)| table.row([name, what, times.to_string()]))
}

fn report(page: &mut Page, summary: &mut Summary, memory: &Memory) -> Result<()> {
    for find in memory.search.finds() {
        let Example { input, failure } = find.lead().example.clone();
        page.finds.push(Card::of(&find).remark(input.target).field("Scene", excerpt(&input.bytes)));
        match find.status {
            Status::New | Status::Regressed => summary.new.push(failure.cause),
            Status::Known | Status::Accepted => summary.known.push(failure.cause),
            Status::Fixed => {}
        }
    }
    page.tell_loose_ends(&memory.search);
    let folder = memory.folder();
    page.save(folder.path())?;
    summary.write(folder.path())?;
    println!("{}", page.text()?);
    step("Wrote", files::as_argument(&folder.join("report.html")));
    Ok(())
}
