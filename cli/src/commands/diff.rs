//! `toolsieve diff`.

use std::io::Write;
use std::time::SystemTime;

use serde::Serialize;
use toolsieve_core::registry::{Change, Lock};
use toolsieve_core::{Status, inert};
use toolsieve_wire::lock_file;

use crate::args::{Format, LockArg};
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
    /// It is pinned, and has left the configuration.
    removed: bool,
    changes: Vec<Change>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let lock = lock_file::read(args.lock.existing()?)?;
    let mut exit = Exit::Clean;
    let mut servers = Vec::new();
    let (loaded, roster) = args.source.load_whole()?;
    for server in loaded {
        server.tell_error();
        let drift = args.compare(&lock, &server)?;
        exit =
            exit.max(server.exit()).max(Exit::found_if(!drift.pinned || !drift.changes.is_empty()));
        servers.push(drift);
    }
    for id in roster.missing(&lock) {
        let intake = args.source.intake_for(&id);
        let changes = lock.diff(&id, &intake.read(b"[]"), &intake);
        let (status, error, error_code) = (Status::Ok, None, None);
        servers.push(Drift { id, status, error, error_code, pinned: true, removed: true, changes });
        exit = exit.max(Exit::Found);
    }
    match args.format {
        Format::Json => output::stdout().json(&Report { format: 1, servers })?,
        Format::Human => print(&servers, &lock, args.pending)?,
    }
    Ok(exit)
}

impl Args {
    fn compare(&self, lock: &Lock, server: &Server) -> anyhow::Result<Drift> {
        let (id, status, pinned) = (&server.id, server.status(), lock.has_server(&server.id));
        let (error, error_code) = (server.error().map(str::to_owned), server.error_code());
        let drift = |changes| Drift {
            id: id.clone(),
            status,
            error,
            error_code,
            pinned,
            removed: false,
            changes,
        };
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

fn print(servers: &[Drift], lock: &Lock, pending: bool) -> std::io::Result<()> {
    let mut out = output::stdout();
    for Drift { id, removed, changes, .. } in servers {
        if *removed {
            writeln!(out, "{}: server removed", inert::terminal(id))?;
        }
        changes.iter().try_for_each(|change| writeln!(out, "{}: {change}", inert::terminal(id)))?;
    }
    out.flush()?;
    let changes = servers.iter().map(|it| it.changes.len() + usize::from(it.removed)).sum();
    let prune = if servers.iter().any(|drift| drift.removed) { " --prune" } else { "" };
    let singly = if pending {
        "one with `toolsieve approve`"
    } else {
        "single ones after `toolsieve diff --pending`"
    };
    if changes > 0 {
        output::note(format_args!(
            "{}; accept all with `toolsieve pin{prune}`, or {singly}",
            count(changes, "change")
        ));
    } else if servers.iter().all(|drift| drift.status == Status::Ok && drift.pinned) {
        let others = lock.servers().filter(|id| servers.iter().all(|drift| drift.id != *id));
        match others.count() {
            0 => output::note("no drift"),
            n => output::note(format_args!("no drift; {} not compared", count(n, "pinned server"))),
        }
    }
    Ok(())
}
