//! `toolsieve call`.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::value::RawValue;
use toolsieve_core::Verdict;
use toolsieve_core::call::Outcome;
use toolsieve_core::registry::{Audience, Entry, Reason, Refusal, Registry};
use toolsieve_wire::lock_file;

use crate::exit::Exit;
use crate::source::SourceArgs;
use crate::source::live::{Asked, ask_all, close_all};
use crate::{live, output};

const EXAMPLES: &str = r#"Examples:
  toolsieve call --tool echo --arguments '{"message": "hello"}' -- npx some-server
  toolsieve call --config mcp.json --tool docs__search --arguments '{"query": "limits"}'

The result goes to standard output as JSON. Exit status: 0 it succeeded, 1 the call was refused or
its result is an error or does not fit, 2 there is no such tool or the server gave no result."#;

/// Call one tool as a person: degraded tools too, with arguments and result checked
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args(SourceArgs::without_files))]
#[command(
    override_usage = "toolsieve call [OPTIONS] --tool <NAME> <--url <URL>|--config <FILE>|-- COMMAND>"
)]
pub(crate) struct Args {
    /// The tool's name; `SERVER__TOOL` where several servers have it
    #[arg(long, value_name = "NAME")]
    tool: String,

    /// The arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    arguments: String,

    /// Check nothing, and reach even an unusable tool; needs `strategy = "raw"` in the policy
    #[arg(long)]
    raw: bool,

    /// Refuse a tool that this lock does not pin, and honour its approvals
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,

    #[command(flatten)]
    call: live::CallArgs,

    #[command(flatten)]
    source: SourceArgs,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let arguments: &RawValue =
        serde_json::from_str(&args.arguments).context("--arguments is not JSON")?;
    ensure!(arguments.get().starts_with('{'), "--arguments must be a JSON object");
    let servers = args.source.running_servers()?;
    let mut registry = Registry::new(args.source.policy());
    if let Some(path) = &args.lock {
        ensure!(path.exists(), "there is no lock {}; `toolsieve pin` makes one", path.display());
        registry.set_lock(lock_file::read(path)?);
    }
    let options = args.call.apply(args.source.live().options());
    live::run(async {
        let asked = ask_all(servers, registry.policy(), options).await;
        for Asked { server, .. } in &asked {
            server.tell_error();
            if let Ok(list) = &server.list {
                registry.refresh(&server.id, list.clone(), SystemTime::now());
            }
        }
        let exit = args.call(&registry, &asked, arguments.get()).await;
        close_all(&asked).await;
        exit
    })?
}

impl Args {
    async fn call(&self, registry: &Registry, asked: &[Asked], arguments: &str) -> Result<Exit> {
        let entry = match self.find(registry, asked)? {
            Ok(entry) => entry,
            Err(refusal) => {
                output::error(format_args!("`{}` was not called: {refusal}", self.tool));
                return Ok(Exit::Found);
            }
        };
        if !self.raw && !fits(entry, arguments) {
            return Ok(Exit::Found);
        }
        let owner = asked.iter().find(|asked| asked.server.id == entry.server());
        let client =
            owner.and_then(|asked| asked.client.as_ref()).context("the server has gone")?;
        let name = entry.name().unwrap_or_default();
        let result = client.call_by_name(name, entry.definition(), arguments.as_bytes()).await?;

        let check = (!self.raw).then(|| entry.check_result(&result));
        let doubts = check.iter().filter(|it| it.is_misfit() || it.outcome() != Outcome::Unchecked);
        doubts.flat_map(|check| check.problems()).for_each(output::warning);
        let replacement = check.as_ref().and_then(|check| check.replacement());
        let shown = replacement.map_or_else(|| String::from_utf8_lossy(&result), Into::into);
        show(&shown)?;
        let misfit = check.as_ref().is_some_and(|check| check.is_misfit());
        Ok(Exit::found_if(misfit || is_error(&shown)))
    }

    /// The tool, or why it is withheld. An error if there is not exactly one by that name.
    fn find<'r>(
        &self,
        registry: &'r Registry,
        asked: &[Asked],
    ) -> Result<Result<&'r Entry, Refusal>> {
        let now = SystemTime::now();
        let qualified = registry.find(Audience::Person, &self.tool, now);
        let qualified = qualified.as_ref().map_or_else(Refusal::entry, |entry| Some(entry));
        let qualified = qualified.and_then(|entry| Some((entry.server(), entry.name()?)));
        let plain = asked.iter().map(|asked| &asked.server);
        let plain =
            plain.filter(|server| server.tools().iter().any(|it| it.name() == Some(&self.tool)));
        let plain: Vec<&str> = plain.map(|server| server.id.as_str()).collect();
        // A server must not capture another's tool by taking its qualified name.
        let (server, name) = match (qualified, plain.as_slice()) {
            (_, [server]) if asked.len() == 1 => (*server, self.tool.as_str()),
            (Some(qualified), _) => qualified,
            (None, [server]) => (*server, self.tool.as_str()),
            (None, []) => bail!("no server lists a tool `{}`", self.tool),
            (None, several) => {
                bail!("{} all have `{}`; choose with --server", several.join(", "), self.tool)
            }
        };
        let found = if self.raw {
            registry.raw_tool(server, name)
        } else {
            registry.tool(Audience::Person, server, name, now)
        };
        match found {
            Err(refusal) if refusal.reason() == Reason::ServerFailed => Err(anyhow!(refusal)),
            found => Ok(found),
        }
    }
}

/// Checks the arguments, and says what a person should know before the call.
fn fits(entry: &Entry, arguments: &str) -> bool {
    if entry.verdict() == Verdict::Degraded {
        let codes: Vec<_> = entry.tool().codes().map(|code| code.as_str()).collect();
        let codes = codes.join(", ");
        output::warning(format_args!(
            "the tool is degraded ({codes}), so the check may be too lax"
        ));
    }
    let check = entry.check_call(arguments.as_bytes());
    for problem in check.problems() {
        output::error(format_args!("the arguments do not fit: {problem}"));
    }
    check.outcome() == Outcome::Accepted
}

fn is_error(result: &str) -> bool {
    let members = serde_json::from_str::<std::collections::HashMap<String, &RawValue>>(result);
    members.map_or(true, |members| members.get("isError").is_some_and(|flag| flag.get() == "true"))
}

/// With `--raw`, a result that is not JSON is shown as one string.
fn show(result: &str) -> std::io::Result<()> {
    let line = result.replace(['\n', '\r', '\t'], " ");
    match serde_json::from_str::<&RawValue>(&line) {
        Ok(json) => output::stdout().json(&json),
        Err(_) => output::stdout().json(&result),
    }
}
