//! `toolsieve fuzz`.

mod case;
mod converter;
mod growth;
mod inputs;
mod kind;
mod night;
mod program;
mod report;
mod triage;

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use toolsieve_core::export::Provider;
use toolsieve_engine::{Folder, Memory, duration, id_of, interrupt, jobs};
use toolsieve_oracles::converter::Judge;

use self::converter::{Converter, Setup};
use self::kind::Kind;
use self::night::Night;
use self::program::{Function, Program};
use self::report::Report;
use crate::exit::Exit;
use crate::{args, output};

const EXAMPLES: &str = r#"Examples:
  toolsieve fuzz --python langchain_core.utils.json_schema:dereference_refs
  toolsieve fuzz --node openai/lib/transform:toStrictJsonSchema --for openai-strict --time 10m
  toolsieve fuzz --allow loosened -- ./adapter

An adapter reads one request to a line, {"schema": {...}}, and answers each with one line:
  {"schema": {...}}, or {"error": "...", "at": "where in the code"}, or {"refused": "why"}
With --tool, "tool" takes the place of "schema"."#;

/// Find the bugs of a schema converter, in any language
///
/// The converter gets valid schemas, and a validator checks that what it returns means the same.
/// Each bug is reported once, with a minimal schema, and is remembered for the next run. The exit
/// status is 1 if a find is new or has come back.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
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

    /// Give the converter a whole MCP tool; it may answer in MCP's form or any provider's
    #[arg(long)]
    tool: bool,

    /// Hold the output to this provider's rules, and excuse what those force
    #[arg(long = "for", value_name = "PROVIDER", value_parser = args::provider())]
    provider: Option<Provider>,

    /// Count this kind of failure, and do not report it
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<Kind>,

    /// Count as a deliberate refusal each exception of this class, or with this text in its message
    #[arg(long = "refusal", value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    refusals: Vec<String>,

    /// Add broken and hostile schemas; then only crashes, hangs and growth count
    #[arg(long)]
    hostile: bool,

    /// Afterwards try every tool of the lists in this folder, and say how many each find hits
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,

    /// How long to fuzz, such as 90s or 1h30m
    #[arg(long, default_value = "1m", value_parser = duration::parse)]
    time: Duration,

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
    #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,

    /// The folder for the finds and the reports [default: one for this converter in toolsieve-fuzz]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,

    /// What to print
    #[arg(long, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let setup = args.setup();
    let real = args.lists.as_deref().map(inputs::real_schemas).transpose()?;
    interrupt::watch()?;
    let jobs = args.jobs.map_or_else(jobs::cores, usize::from);
    let mut converters: Vec<_> = (0..jobs).map(|_| Converter::new(&setup)).collect();
    // A converter that cannot start leaves no folder behind.
    jobs::each(&mut converters, Converter::start)?;
    ensure!(!interrupt::is_requested(), "interrupted before the converter had started");

    let dir = args.dir.clone().unwrap_or_else(|| args.usual_dir(&setup.program));
    let memory = Memory::open(&Folder::claim(&dir)?)?;
    // Small enough to type again, and for any reader of JSON to keep exact.
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000_000);
    let night = Night::new(&setup, &memory, seed, args.time, args.runs.unwrap_or(u64::MAX));
    let outcome = night.spend(&mut converters, real.as_deref());

    let finished = outcome.is_ok() && !interrupt::is_requested();
    let report = Report::of(&night, &converters, finished)?;
    report.save()?;
    match args.format {
        Format::Human => {
            let mut out = output::stdout();
            write!(out, "{}", report.page().text()?).and_then(|()| out.flush())?;
        }
        Format::Json => output::stdout().json(&report)?,
    }
    memory.end_night(report.runs, finished)?;
    output::note(format_args!("the full report is {}", dir.join("report.html").display()));
    outcome?;
    ensure!(!report.is_all_refused(), "the converter refused every schema, so nothing was checked");
    Ok(match memory.has_news() {
        true => Exit::Found,
        false if finished => Exit::Clean,
        false => Exit::Failed,
    })
}

impl Args {
    fn setup(&self) -> Setup {
        let program = match (self.python.clone(), self.node.clone()) {
            (Some(function), _) => Program::Python(function),
            (_, Some(function)) => Program::Node(function),
            _ => Program::Adapter(self.adapter.clone()),
        };
        let counts =
            |kind: &Kind| !self.allow.contains(kind) && (!self.hostile || kind.is_costly());
        Setup {
            program,
            whole_tool: self.tool,
            provider: self.provider,
            judge: self
                .provider
                .into_iter()
                .fold(Judge::new().whole_tool(self.tool), Judge::provider),
            refusals: self.refusals.clone(),
            kinds: Kind::all().filter(counts).collect(),
            hostile: self.hostile,
            timeout: Duration::from_secs(self.timeout),
        }
    }

    /// Each converter has its own, since one's finds would count as fixed by another.
    fn usual_dir(&self, program: &Program) -> PathBuf {
        let provider = self.provider.map(|provider| format!(" for {provider}"));
        PathBuf::from("toolsieve-fuzz")
            .join(id_of(&format!("{program}{}", provider.unwrap_or_default())))
    }
}
