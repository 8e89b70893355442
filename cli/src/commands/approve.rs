//! `toolsieve approve`.

use toolsieve_core::Fingerprint;
use toolsieve_core::registry::Approval;
use toolsieve_wire::lock_file;

use crate::args::LockArg;
use crate::exit::Exit;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  toolsieve approve docs search --lock toolsieve.lock
  toolsieve approve files delete_file --always

Read the definition in the lock file first. A running guard takes the approval up by itself.
Exit status: 0 approved, 2 the lock has no such tool, or it is unusable.";

/// Approve one definition of a tool that has drifted, is new, quarantined or flagged
///
/// This approves the definition that the guard or `diff --pending` has noted as pending, or else
/// the pinned one. The approval ends when the tool changes.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The server's id
    server: String,

    /// The tool's name, as its server sends it
    tool: String,

    /// Approve only the definition with this fingerprint, whatever has come since
    #[arg(long, value_name = "sha256:...")]
    fingerprint: Option<Fingerprint>,

    /// Also let its calls through without confirmation, whatever their risk
    #[arg(long)]
    always: bool,

    #[command(flatten)]
    lock: LockArg,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let Args { server, tool, fingerprint, always, lock } = args;
    let approval = if always { Approval::Always } else { Approval::Reviewed };
    let (_, (was_pending, approved)) = lock_file::update(lock.existing()?, |lock| {
        (lock.is_pending(&server, &tool), lock.approve(&server, &tool, fingerprint, approval))
    })?;
    let extent = if always { ", with no confirmation for its calls" } else { "" };
    output::note(format_args!("{server}: approved {tool:?} at {}{extent}", approved?));
    if !was_pending && fingerprint.is_none() {
        output::note(
            "that is the pinned definition, since none was pending; \
             if the tool has changed, run `toolsieve diff --pending` and approve again",
        );
    }
    Ok(Exit::Clean)
}
