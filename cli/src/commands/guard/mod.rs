//! `toolsieve guard`.

mod log;
mod stdio;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolsieve_core::export::Provider;
use toolsieve_core::policy::{Confirm, Policy};
use toolsieve_wire::guard::Guard;

use self::log::Log;
use crate::exit::Exit;
use crate::source::SourceArgs;
use crate::{args, live};

const EXAMPLES: &str = r#"Examples:
  toolsieve guard --confirm host -- npx -y @modelcontextprotocol/server-everything
  toolsieve guard --config servers.json --lock toolsieve.lock --for gemini
  toolsieve guard --observe --url https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'

In a host's configuration, put the guard in front of the server's own command:
  "command": "toolsieve", "args": ["guard", "--confirm", "host", "--", "npx", "-y", "some-server"]"#;

/// Be an MCP server on stdio that fronts others, and lets through only what policy allows
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args(SourceArgs::without_files))]
#[command(override_usage = "toolsieve guard [OPTIONS] <--url <URL>|--config <FILE>|-- COMMAND>")]
pub(crate) struct Args {
    /// Pin each server at first sight, and hold back what changes until it is approved
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,

    /// Fit tools and media to what this provider accepts
    #[arg(long = "for", value_name = "PROVIDER", value_parser = args::provider())]
    provider: Option<Provider>,

    /// Which calls a person must confirm; with `host`, the host's own prompts are relied on [default: high-risk]
    #[arg(long, value_name = "WHICH", value_parser = confirm())]
    confirm: Option<Confirm>,

    /// A tool whose calls are confirmed in any case; `*` is any text. May be repeated
    #[arg(long, value_name = "TOOL")]
    always_confirm: Vec<String>,

    /// A tool whose calls are not confirmed, whatever its risk; `*` is any text. May be repeated
    #[arg(long, value_name = "TOOL")]
    never_confirm: Vec<String>,

    /// Change nothing, and only log what would have been done
    #[arg(long)]
    observe: bool,

    /// Where to add the log's JSON lines [default: toolsieve/guard.jsonl in $XDG_STATE_HOME]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    #[command(flatten)]
    call: live::CallArgs,

    /// Seconds that the first list waits for slow servers, once another is ready [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = live::seconds_or_none)]
    wait: Option<Duration>,

    #[command(flatten)]
    source: SourceArgs,
}

fn confirm() -> impl TypedValueParser<Value = Confirm> {
    PossibleValuesParser::new(["high-risk", "host"])
        .map(|which| if which == "host" { Confirm::Host } else { Confirm::HighRisk })
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let servers = args.source.running_servers()?;
    let options = args.call.apply(args.source.live().options());
    let policy = args.confirm.into_iter().fold(args.source.policy(), Policy::with_confirm);
    let policy = policy.always_confirming(args.always_confirm).never_confirming(args.never_confirm);
    let mut guard = Guard::new(policy).options(options).observe(args.observe);
    guard = args.lock.into_iter().fold(guard, Guard::lock);
    guard = args.provider.into_iter().fold(guard, Guard::provider);
    guard = args.wait.into_iter().fold(guard, Guard::wait);
    for named in servers {
        guard = match named.server {
            Ok(server) => guard.server(server),
            Err(cause) => guard.unavailable(&named.id, &cause),
        };
    }
    let log = Arc::new(Log::open(args.log)?);
    let writer = Arc::clone(&log);
    let guard = guard.on_report(move |report| writer.write(report));
    let served = live::run_until_done(stdio::serve(async |input, output| {
        guard.serve(input, output, live::interrupted()).await
    }));
    log.flush();
    served??;
    Ok(Exit::Clean)
}
