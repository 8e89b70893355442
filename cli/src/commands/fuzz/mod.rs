//! `toolsieve fuzz`.

mod answer;
mod case;
mod converter;
mod corpus;
mod growth;
mod inputs;
mod night;
mod program;
mod report;
mod roles;
mod shrink;
mod snippet;

use std::hash::{BuildHasher, RandomState};
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolsieve_core::export::Provider;
use toolsieve_engine::report::count;
use toolsieve_engine::{Budget, Failure, Folder, Limits, Memory, duration, id_of, interrupt, jobs};
use toolsieve_oracles::converter::{Judge, Kind, Promise};

use self::converter::Converter;
use self::corpus::Corpus;
use self::night::Night;
use self::program::{Function, Program, quoted};
use self::report::Report;
use self::roles::Role;
use crate::args::Format;
use crate::exit::Exit;
use crate::{args, output};

const EXAMPLES: &str = r#"Examples:
  toolsieve fuzz --python langchain_core.utils.json_schema:dereference_refs
  toolsieve fuzz --node openai/lib/transform:toStrictJsonSchema --for openai-strict --time 10m
  toolsieve fuzz --node zod:fromJSONSchema --as validator --tests finds.test.mjs
  toolsieve fuzz --allow loosened -- ./adapter
  toolsieve fuzz --python app.schemas:convert --base ../main

An adapter reads one request to a line, {"schema": {...}}, and answers each with one line:
  {"schema": {...}}, or {"error": "...", "at": "where in the code"}, or {"refused": "why"}
With --tool, "tool" takes the place of "schema". A validator is also sent "values", and answers
{"accepts": [true, ...]}. A call is also sent "arguments", and answers {"arguments": {...}}."#;

const SHRINKING: Budget = Budget { runs: 3_000, time: Duration::from_secs(60) };
const TIMEOUT: u64 = 5;
/// In the folder, the finds that stay.
const ACCEPTED: &str = "accepted.json";

/// Find the bugs of code that converts or enforces schemas, in any language
///
/// The converter gets valid schemas, and a validator checks that what it returns means the same.
/// Each bug is reported once, with a minimal schema, and is remembered for the next run. The exit
/// status is 1 if a find is new or has come back.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("subject"))]
#[command(group = clap::ArgGroup::new("job").args(["python", "node", "adapter", "accept"]).multiple(true).required(true))]
pub(crate) struct Args {
    /// A Python function from a schema to a schema; the current folder is on the module path
    #[arg(long, value_name = "MODULE:FUNCTION", group = "subject")]
    python: Option<Function>,

    /// A JavaScript function from a schema to a schema; MODULE is a file or a package
    #[arg(long, value_name = "MODULE:EXPORT", group = "subject")]
    node: Option<Function>,

    /// The adapter's command and arguments, for any other language
    #[arg(last = true, value_name = "ADAPTER", group = "subject")]
    adapter: Vec<String>,

    /// The Python or Node.js that runs the function [default: python3 or node, from PATH]
    #[arg(long, value_name = "PATH", conflicts_with = "adapter")]
    interpreter: Option<PathBuf>,

    /// What the function does with a schema
    #[arg(long = "as", value_name = "ROLE", default_value = "converter")]
    role: Role,

    /// A further promise of a converter: what it keeps, or that it leaves no reference
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = one_of(Promise::ALL.map(|it| (it, it.name()))), conflicts_with = "hostile")]
    keeps: Vec<Promise>,

    /// Write the finds to this file as pytest or node:test tests, which need no toolsieve
    #[arg(long, value_name = "FILE", conflicts_with = "accept")]
    tests: Option<PathBuf>,

    /// Give the converter a whole MCP tool; it may answer in MCP's form or any provider's
    #[arg(long)]
    tool: bool,

    /// Hold the output to this provider's rules, and excuse what those force
    #[arg(long = "for", value_name = "PROVIDER", value_parser = args::provider())]
    provider: Option<Provider>,

    /// Count this kind of failure, and do not report it
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = one_of(Kind::ALL))]
    allow: Vec<Kind>,

    /// Count as a deliberate refusal each exception of this class, or with this text in its message
    #[arg(long = "refusal", value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    refusals: Vec<String>,

    /// Add broken and hostile schemas; then only crashes, hangs and growth count
    #[arg(long)]
    hostile: bool,

    /// Afterwards try every tool of the lists in this folder, and say which of them each find hits
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,

    /// Fail only on inputs that pass in this folder, which holds the code before a change
    #[arg(long, value_name = "DIR", conflicts_with_all = ["replay", "accept"])]
    base: Option<PathBuf>,

    /// Run the saved inputs of this find, or of all, and draw none
    #[arg(long, value_name = "FIND", conflicts_with_all = ["accept", "lists", "runs"])]
    replay: Option<Option<String>>,

    /// Run nothing: record in the folder's accepted.json, which is meant for git, that this find stays
    #[arg(long, value_name = "FIND", requires = "reason")]
    accept: Option<String>,

    /// Why the accepted find stays
    #[arg(long, value_name = "TEXT", requires = "accept", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: Option<String>,

    /// How long to fuzz, such as 90s or 1h30m [default: 1m, and no limit for --replay]
    #[arg(long, value_parser = duration::parse)]
    time: Option<Duration>,

    /// Stop sooner, after this many schemas
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,

    /// What the inputs are drawn from [default: a new one for each run]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// How many processes of the converter run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    jobs: Option<u8>,

    /// How long the converter may take over one schema before it has hung
    #[arg(long, value_name = "SECONDS", default_value_t = TIMEOUT, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,

    /// The folder for the finds and the reports [default: one for this converter in toolsieve-fuzz]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,

    /// What to print
    #[arg(long, default_value = "human")]
    format: Format,
}

fn one_of<T, const N: usize>(all: [(T, &'static str); N]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    let named =
        move |name: String| all.iter().find(|it| it.1 == name).map(|it| it.0).ok_or("unknown");
    PossibleValuesParser::new(all.map(|it| it.1)).try_map(named)
}

/// The flags, and what follows from them.
struct Setup {
    args: Args,
    program: Program,
    judge: Judge,
    corpus: Corpus,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let setup @ Setup { args, program, .. } = &Setup::new(args)?;
    let dir = args.dir.clone().unwrap_or_else(|| setup.usual_dir());
    let (accepted, shown) = (dir.join(ACCEPTED), dir.display());
    let needs_finds = args.accept.is_some() || args.replay.is_some();
    ensure!(
        dir.is_dir() || !needs_finds,
        "there are no finds in {shown}: name their folder with --dir"
    );
    if let (Some(find), Some(reason)) = (&args.accept, &args.reason) {
        let id = Memory::accept(&Folder::claim_for_git(&dir)?, &accepted, find, reason)?;
        output::note(format_args!("{id} is accepted; commit {}", accepted.display()));
        return Ok(Exit::Clean);
    }
    let real = args.lists.as_deref().map(inputs::real_schemas).transpose()?.unwrap_or_default();
    interrupt::watch()?;
    // They start first, so that one which cannot start leaves no folder behind.
    let (mut jobs, folder) = (setup.start()?, Folder::claim_for_git(&dir)?);
    // What one change brings has no place among the finds that are kept from run to run.
    let home = if args.base.is_some() { folder.afresh("base")? } else { folder.clone() };
    let memory =
        Memory::open(&home, Some(&accepted), Limits::of(setup.time(), jobs.len(), SHRINKING))?;
    let only = args.replay.clone().flatten().map(|name| memory.named(&name)).transpose()?;
    // Small enough to type again, and for any reader of JSON to keep exact.
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000_000);
    let mut night = Night { setup, memory, seed, only, extra: Default::default() };
    let outcome = night.spend(&mut jobs, &real);

    let (finished, search) = (outcome.is_ok() && !interrupt::is_requested(), &night.memory.search);
    let tally = search.tally();
    let is_all_refused = tally.runs > 0 && tally.refused == tally.runs;
    search.doubt_fixes(|_| is_all_refused);
    search.conclude(|_| tally.tested)?;
    let [shared, full] = [false, true].map(|in_full| Report::of(&night, &jobs, finished, in_full));
    // A look at one find leaves the report on all of them as it is.
    if night.only.is_none() {
        shared.save(&folder)?;
        if full.json["finds"] != shared.json["finds"] {
            full.save(&folder.writable(true)?)?;
            output::note(format_args!("{shown}/private/report.html shows the real tools"));
        }
        output::note(format_args!("the full report is {}", dir.join("report.html").display()));
    }
    if let Some(path) = &args.tests {
        let file = snippet::test_file(program, &shared.tests.concat());
        crate::files::write_atomically(path, file.as_bytes())?;
        output::note(format_args!(
            "{} has {}",
            path.display(),
            count(shared.tests.len() as u64, "test")
        ));
    }
    // What is not printed to a terminal tends to end in a log that others read.
    let Report { json, page, .. } = if std::io::stdout().is_terminal() { full } else { shared };
    let mut out = output::stdout();
    match args.format {
        Format::Human => write!(out, "{}", page.text()?).and_then(|()| out.flush())?,
        Format::Json => out.json(&json)?,
    }
    night.memory.end_night(tally.runs, finished)?;
    outcome?;
    if page.has_news() || !finished {
        return Ok(if page.has_news() { Exit::Found } else { Exit::Failed });
    }
    ensure!(!is_all_refused, "the converter refused every schema, so nothing was tested");
    let has_no_finds = args.replay.is_some() && night.memory.search.finds().is_empty();
    ensure!(!has_no_finds, "nothing was tested: the folder has no find to replay");
    let whence = if args.base.is_some() { " from both this folder and --base" } else { "" };
    ensure!(
        !page.is_untested,
        "nothing was tested: no schema came back{whence} in a form that could be judged"
    );
    Ok(Exit::Clean)
}

impl Setup {
    fn new(args: Args) -> Result<Setup> {
        let program = match (&args.python, &args.node) {
            (Some(function), _) => Program::Python(function.clone()),
            (_, Some(function)) => Program::Node(function.clone()),
            _ => Program::Adapter(args.adapter.clone()),
        };
        let (role, promises_nothing) =
            (args.role, args.keeps.is_empty() && args.provider.is_none());
        let is_converting = role == Role::Converter || promises_nothing;
        ensure!(is_converting, "--keeps and --for are for a converter, not for --as {role}");
        let can_tell = program.is_function() || !args.keeps.contains(&Promise::Input);
        ensure!(can_tell, "--keeps input needs --python or --node");
        if let Some(base) = &args.base {
            ensure!(base.is_dir(), "--base takes a folder, and {} is none", base.display());
        }
        args.tests.iter().try_for_each(|path| snippet::may_write_tests(&program, path))?;
        let mut judge = args.provider.into_iter().fold(Judge::default(), Judge::provider);
        (judge.whole_tool, judge.in_doubles) = (args.tool, args.node.is_some());
        judge.promises.clone_from(&args.keeps);
        Ok(Setup { args, program, judge, corpus: Corpus::default() })
    }

    fn keeps(&self, promise: Promise) -> bool {
        self.args.keeps.contains(&promise)
    }

    fn wants(&self, kind: Kind) -> bool {
        !self.args.allow.contains(&kind) && (!self.args.hostile || kind.is_costly())
    }

    /// A find for a promise that this run is not held to is neither told nor taken for fixed.
    fn counts(&self, failure: &Failure) -> bool {
        let is_promised = |it: &Promise| failure.cause.split('/').nth(1) == Some(it.name());
        Kind::of(failure.kind()).is_some_and(|kind| {
            self.wants(kind) && (kind != Kind::Lost || self.args.keeps.iter().any(is_promised))
        })
    }

    fn time(&self) -> Duration {
        let usual = if self.args.replay.is_some() { u64::MAX } else { 60 };
        self.args.time.unwrap_or(Duration::from_secs(usual))
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.args.timeout)
    }

    fn start(&self) -> Result<Vec<Converter<'_>>> {
        let Args { jobs, replay, base, .. } = &self.args;
        let count = if replay.is_some() { 1 } else { jobs.map_or_else(jobs::cores, usize::from) };
        let base = || base.as_deref().map(|dir| Converter::new(self, Some(dir), None));
        let mut jobs: Vec<_> = (0..count).map(|_| Converter::new(self, None, base())).collect();
        jobs::each(&mut jobs, Converter::start)?;
        ensure!(!interrupt::is_requested(), "interrupted before the converter had started");
        Ok(jobs)
    }

    /// The command for this converter and its folder, with these further flags.
    fn command(&self, flags: &str) -> String {
        let (Setup { args, program, .. }, mut line) = (self, format!("toolsieve fuzz {flags}"));
        let mut flag = |name: &str, value: &str| line += &format!(" --{name} {}", quoted(value));
        args.dir.iter().for_each(|dir| flag("dir", &dir.to_string_lossy()));
        args.interpreter.iter().for_each(|path| flag("interpreter", &path.to_string_lossy()));
        (args.role != Role::Converter).then(|| flag("as", &args.role.to_string()));
        args.keeps.iter().for_each(|promise| flag("keeps", promise.name()));
        args.provider.iter().for_each(|provider| flag("for", provider.as_str()));
        args.allow.iter().for_each(|kind| flag("allow", kind.name()));
        (args.timeout != TIMEOUT).then(|| flag("timeout", &args.timeout.to_string()));
        args.refusals.iter().for_each(|text| flag("refusal", text));
        args.python.iter().for_each(|_| flag("python", &program.to_string()));
        args.node.iter().for_each(|_| flag("node", &program.to_string()));
        line.extend(args.tool.then_some(" --tool"));
        line.extend(args.hostile.then_some(" --hostile"));
        if program.is_function() { line } else { format!("{line} -- {program}") }
    }

    /// Each converter has its own, since one's finds would count as fixed by another.
    fn usual_dir(&self) -> PathBuf {
        let name = match (self.args.provider, self.args.role) {
            (Some(provider), _) => format!("{} for {provider}", self.program),
            (_, Role::Converter) => self.program.to_string(),
            (_, role) => format!("{} as {role}", self.program),
        };
        PathBuf::from("toolsieve-fuzz").join(id_of(&name))
    }
}
