//! `toolsieve diff`.

use std::io::Write;
use std::time::SystemTime;

use serde::Serialize;
use toolsieve_core::registry::{Change, Lock};
use toolsieve_core::{Status, inert};
use toolsieve_wire::lock_file;

use crate::args::LockArg;
use crate::exit::Exit;
use crate::output;
use crate::report::count;
use crate::source::{Server, SourceArgs};

const EXAMPLES: &str = "\
Examples:
  toolsieve diff docs.json --lock toolsieve.lock
  toolsieve diff docs.json --pending; toolsieve approve docs search

Exit status: 0 no drift, 1 something has changed, 2 the lock or a list could not be read.";

/// Show how each server's tools differ from those in a lock file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    lock: LockArg,

    /// Note new and changed tools in the lock as pending, so that they can be approved one by one
    #[arg(long)]
    pending: bool,

    /// The form of the report
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,

    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

#[derive(Serialize)]
struct Report {
    format: u32,
    servers: Vec<Drift>,
}

#[derive(Serialize)]
struct Drift {
    id: String,
    status: Status,
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'static str>,
    pinned: bool,
    changes: Vec<Change>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let lock = lock_file::read(args.lock.existing()?)?;
    let mut exit = Exit::Clean;
    let mut servers = Vec::new();
    for server in args.source.load_whole()? {
        server.tell_error();
        let drift = args.compare(&lock, &server)?;
        exit =
            exit.max(server.exit()).max(Exit::found_if(!drift.pinned || !drift.changes.is_empty()));
        servers.push(drift);
    }
    match args.format {
        Format::Json => output::stdout().json(&Report { format: 1, servers })?,
        Format::Human => print(&servers, args.pending)?,
    }
    Ok(exit)
}

impl Args {
    fn compare(&self, lock: &Lock, server: &Server) -> anyhow::Result<Drift> {
        let (id, status, pinned) = (&server.id, server.status(), lock.has_server(&server.id));
        let (error, error_code) = (server.error().map(str::to_owned), server.error_code());
        let drift = |changes| Drift { id: id.clone(), status, error, error_code, pinned, changes };
        let Some(list) = server.list.as_ref().ok().filter(|_| status != Status::Failed) else {
            return Ok(drift(Vec::new()));
        };
        if !pinned {
            let known: Vec<_> = lock.servers().collect();
            output::warning(format_args!("{id} is not pinned; the lock has: {}", known.join(", ")));
        } else if self.pending {
            lock_file::update(&self.lock.path, |lock| lock.observe(id, list, SystemTime::now()))?;
        }
        if !lock.uncompared(id, list).is_empty() {
            output::warning(format_args!(
                "{id} has entries without a name of their own, and its pins are too old to say \
                 whether they are new; review them with `toolsieve check`, then pin it again"
            ));
        }
        Ok(drift(lock.diff(id, list, &self.source.intake_for(id))))
    }
}

fn print(servers: &[Drift], pending: bool) -> std::io::Result<()> {
    let mut out = output::stdout();
    for Drift { id, changes, .. } in servers {
        changes.iter().try_for_each(|change| writeln!(out, "{}: {change}", inert::terminal(id)))?;
    }
    out.flush()?;
    let changes = servers.iter().map(|drift| drift.changes.len()).sum();
    let singly = if pending {
        "one with `toolsieve approve`"
    } else {
        "single ones after `toolsieve diff --pending`"
    };
    if changes > 0 {
        output::note(format_args!(
            "{}; accept all with `toolsieve pin`, or {singly}",
            count(changes, "change")
        ));
    } else if servers.iter().all(|drift| drift.status == Status::Ok && drift.pinned) {
        output::note("no drift");
    }
    Ok(())
}
