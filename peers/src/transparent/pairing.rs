//! One official client and one era of server, kept running twice: directly, and through the guard.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tempfile::TempDir;
use toolsieve_engine::{Adapter, Failure, Input, Mode, Outcome, Reply, Shrinker, Subject};
use toolsieve_generators::shrink;

use super::judge::{Account, Reasons, gist, judge};
use super::puppet::{HEARD, INDEX, Role, SCENE};
use super::scene::Scene;
use crate::install;
use crate::support::{files, own_path};

const LOG: &str = "log.jsonl";
/// A client's own deadline for each request comes first. This one is for a client that is stuck.
const DEADLINE: Duration = Duration::from_secs(40);
const CUTS: usize = 6_000;
const MEMORY: u64 = 2 << 30;

/// An official client, as an application sets it up.
#[derive(Clone, Copy)]
pub(super) struct Client {
    pub(super) name: &'static str,
    script: &'static str,
    /// What the script is told: the library or the mode, and whether to offer roots.
    arguments: [&'static str; 2],
    speaks_2026: bool,
}

/// Offering roots makes a difference, since an older server asks for them outside any call.
pub(super) const CLIENTS: [Client; 6] = [
    Client::new("ts-sdk", "scene.mjs", ["sdk", "roots"], false),
    Client::new("ts-client", "scene.mjs", ["client", "no-roots"], true),
    Client::new("ts-client-roots", "scene.mjs", ["client", "roots"], true),
    Client::new("py-2025", "scene.py", ["legacy", "roots"], false),
    Client::new("py-2026", "scene.py", ["auto", "no-roots"], true),
    Client::new("py-2026-roots", "scene.py", ["auto", "roots"], true),
];

impl Client {
    const fn new(
        name: &'static str,
        script: &'static str,
        arguments: [&'static str; 2],
        speaks_2026: bool,
    ) -> Client {
        Client { name, script, arguments, speaks_2026 }
    }
}

struct Pairing {
    direct: Side,
    guarded: Side,
    /// The fingerprints that the guard has logged as hidden. It logs each only once in a row.
    hidden: HashSet<String>,
}

struct Side {
    adapter: Adapter,
    dir: TempDir,
}

impl Pairing {
    fn new(client: Client, role: Role, toolsieve: &Path) -> Result<Pairing> {
        let guard = |dir: &Path| {
            let flags = ["guard", "--confirm", "host", "--log"].map(PathBuf::from);
            [&[toolsieve.to_owned()], &flags[..], &[dir.join(LOG), "--".into()]].concat()
        };
        let direct =
            if role == Role::Newer && !client.speaks_2026 { Role::NewerAsOlder } else { role };
        Ok(Pairing {
            direct: Side::new(client, direct, |_| Vec::new())?,
            guarded: Side::new(client, role, guard)?,
            hidden: HashSet::new(),
        })
    }

    /// The failures, how many calls were compared, and why the client had no list directly.
    fn play(&mut self, scene: &Scene, input: &[u8]) -> Result<(Vec<Failure>, u64, Option<String>)> {
        let (direct, guarded) = thread::scope(|scope| {
            let direct =
                (!scene.is_invalid).then(|| scope.spawn(|| self.direct.play(scene, input)));
            let guarded = self.guarded.play(scene, input);
            (direct.map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))), guarded)
        });
        let (direct, guarded) = (direct.transpose()?.unwrap_or_default(), guarded?);
        let is_any_missing = direct.tools.iter().any(|name| !guarded.tools.contains(name));
        let reasons = self.reasons(if is_any_missing { &scene.tools } else { &[] })?;
        let (failures, compared) = judge(scene, &direct, &guarded, &reasons);
        Ok((failures, compared, direct.error))
    }

    /// What the log has said of the calls since the last look, and which of `tools` it has hidden.
    fn reasons(&mut self, tools: &[Box<RawValue>]) -> Result<Reasons> {
        let mut reasons = Reasons::default();
        for line in self.guarded.take::<Value>(LOG)? {
            let text = |key| line[key].as_str().map(str::to_owned);
            match line["event"].as_str() {
                Some("hidden") => self.hidden.extend(text("fingerprint")),
                Some("refused" | "altered") => reasons.changed.extend(text("tool")),
                _ => {}
            }
        }
        for tool in toolsieve_core::intake(&serde_json::to_vec(tools)?).tools() {
            if self.hidden.contains(&tool.fingerprint().to_string()) {
                reasons.hidden.extend(tool.name().map(str::to_owned));
            }
        }
        Ok(reasons)
    }
}

/// Every pairing, by its name. Only the one that was last used is kept running.
pub(super) struct Stage {
    pub(super) all: Vec<(String, Client, Role)>,
    toolsieve: PathBuf,
    running: Option<(String, Pairing)>,
    /// The pairings and errors with which a client had no list even without the guard.
    pub(super) set_aside: BTreeMap<[String; 2], u64>,
    /// The calls that worked directly and had no reason to differ.
    pub(super) compared: u64,
}

impl Stage {
    pub(super) fn new(clients: impl Iterator<Item = Client>, toolsieve: PathBuf) -> Stage {
        let both = |client: Client| {
            [("2025", Role::Older), ("2026", Role::Newer)]
                .map(|(era, role)| (format!("{}+{era}", client.name), client, role))
        };
        let (running, set_aside, compared) = Default::default();
        Stage { all: clients.flat_map(both).collect(), toolsieve, running, set_aside, compared }
    }
}

impl Subject for Stage {
    fn run(&mut self, input: &Input, mode: Mode) -> Result<Outcome> {
        let scene = serde_json::from_slice(&input.bytes).ok();
        let cast = self.all.iter().find(|(name, ..)| *name == input.target);
        let Some((scene, (name, client, role))) = scene.zip(cast) else {
            return Ok(Outcome::stopped(None));
        };
        let (_, pairing) = match self.running.take().filter(|(running, _)| running == name) {
            Some(running) => self.running.insert(running),
            None => {
                self.running.insert((name.clone(), Pairing::new(*client, *role, &self.toolsieve)?))
            }
        };
        let (failures, compared, error) = pairing.play(&scene, &input.bytes)?;
        self.compared += if mode == Mode::Search { compared } else { 0 };
        let is_lost = |failure: &Failure| failure.kind() == "list-lost";
        let is_stopped = error.is_some() || failures.iter().any(is_lost);
        if let Some(error) = error {
            *self.set_aside.entry([name.clone(), gist(&error)]).or_default() += 1;
        }
        Ok(Outcome {
            failures,
            ..if is_stopped { Outcome::stopped(None) } else { Outcome::default() }
        })
    }

    fn restart(&mut self) {
        self.running = None;
    }

    fn shrinker(&self) -> Shrinker {
        Box::new(|probe| {
            let parts = |input: &Input| {
                serde_json::from_slice::<Scene>(&input.bytes).unwrap_or_default().parts()
            };
            let written = |part: &Scene| serde_json::to_vec(part).unwrap_or_default();
            while parts(&probe.smallest().input).iter().any(|part| probe.attempt(&written(part))) {}
            shrink(&probe.smallest().input.bytes.clone(), CUTS, |candidate| {
                probe.attempt(candidate)
            });
        })
    }

    /// A busy machine can make a client lose a race.
    fn may_be_noise(&self, _: &Failure) -> bool {
        true
    }
}

impl Side {
    fn new(client: Client, role: Role, before: impl Fn(&Path) -> Vec<PathBuf>) -> Result<Side> {
        let dir = tempfile::tempdir()?;
        files::write(&dir.path().join(SCENE), "{}")?;
        let mut command = install::official_client(client.script)?;
        command.extend(client.arguments.map(OsString::from));
        command.extend(before(dir.path()).into_iter().map(OsString::from));
        command.push(own_path()?.into());
        command.extend(["transparent".into(), "--puppet".into(), dir.path().into()]);
        command
            .extend(role.to_possible_value().map(|it| format!("--role={}", it.get_name()).into()));
        let adapter = Adapter::new(command, &["tools", "error"]).greeting("[]");
        Ok(Side { adapter: adapter.timeout(DEADLINE).memory(MEMORY), dir })
    }

    fn play(&mut self, scene: &Scene, input: &[u8]) -> Result<Account> {
        fs::write(self.dir.path().join(SCENE), input)?;
        let calls = scene.calls.iter().enumerate().map(|(index, call)| {
            let (name, arguments) =
                (json!(call.name), call.arguments.get().replace(['\n', '\r'], " "));
            format!(r#"{{"name":{name},"arguments":{arguments},"_meta":{{"{INDEX}":{index}}}}}"#)
        });
        let request = format!("[{}]", calls.collect::<Vec<_>>().join(","));
        let account = match self.adapter.ask(request.as_bytes())? {
            Reply::Line(line) => serde_json::from_slice(&line)?,
            Reply::Crashed(why) | Reply::Hung(why) | Reply::OutOfMemory(why) => {
                Account { error: Some(why), ..Account::default() }
            }
        };
        Ok(Account { heard: self.take(HEARD)?, ..account })
    }

    /// The lines that have been added to a file since the last time.
    fn take<T: serde::de::DeserializeOwned>(&self, file: &str) -> Result<Vec<T>> {
        let path = self.dir.path().join(file);
        let text = fs::read_to_string(&path).unwrap_or_default();
        File::create(path)?;
        Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }
}
