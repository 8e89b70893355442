//! A server's process, and whatever that starts.

use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::error::Cause;
use super::server::Launch;

/// How long a server gets to leave after its input is closed, and again after `SIGTERM`.
/// Both together are less than the two seconds that hosts allow the guard.
const GRACE: Duration = Duration::from_millis(700);

/// Dropping it kills the process and its descendants.
pub(super) struct Process {
    // Declared first, so that the descendants are found while their ancestor lives.
    family: Family,
    child: Child,
}

impl Process {
    pub(super) fn start(
        launch: &Launch,
    ) -> Result<(Process, ChildStdin, ChildStdout, ChildStderr), Cause> {
        let failed = |why: &dyn std::fmt::Display| {
            Cause::NotStarted(format!("{}: {why}", launch.program.display()))
        };
        let mut command = Command::new(&launch.program);
        command.args(&launch.args).envs(launch.env.iter().cloned()).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(dir) = &launch.dir {
            if !dir.is_dir() {
                return Err(failed(&format_args!("there is no folder {}", dir.display())));
            }
            command.current_dir(dir);
        }
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().map_err(|error| failed(&error))?;
        match (child.stdin.take(), child.stdout.take(), child.stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => {
                Ok((Process { family: Family::of(&child), child }, stdin, stdout, stderr))
            }
            _ => Err(failed(&"it has no pipes")),
        }
    }

    pub(super) async fn exit(&mut self) -> Cause {
        Cause::Gone(match self.child.wait().await {
            Ok(status) => format!("exited ({status})"),
            Err(error) => format!("could not be waited for: {error}"),
        })
    }

    pub(super) async fn exit_within(&mut self, time: Duration) -> Option<Cause> {
        self.family.count();
        timeout(time, self.exit()).await.ok()
    }

    /// Waits for the process to leave, then asks it to, then kills all that is left.
    pub(super) async fn stop(mut self) {
        if self.exit_within(GRACE).await.is_none() {
            self.family.terminate();
            self.exit_within(GRACE).await;
        }
        drop(self.family);
        let _ = self.child.kill().await;
    }
}

#[cfg(unix)]
use unix::Family;

#[cfg(unix)]
mod unix {
    use std::fs;

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    /// A child's process group, and the descendants that may have left it.
    pub(super) struct Family {
        leader: Option<Pid>,
        descendants: Vec<Pid>,
    }

    impl Family {
        pub(super) fn of(child: &tokio::process::Child) -> Family {
            let leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
            Family { leader, descendants: Vec::new() }
        }

        /// Notes the descendants, which cannot be traced once their parents have gone.
        pub(super) fn count(&mut self) {
            let mut parents = Vec::from_iter(self.leader);
            while let Some(parent) = parents.pop() {
                let children = children(parent);
                self.descendants.extend(&children);
                parents.extend(children);
            }
        }

        pub(super) fn terminate(&self) {
            let _ = self.leader.map(|leader| kill_process_group(leader, Signal::TERM));
        }
    }

    impl Drop for Family {
        fn drop(&mut self) {
            self.count();
            let _ = self.leader.map(|leader| kill_process_group(leader, Signal::KILL));
            for descendant in &self.descendants {
                let _ = kill_process(*descendant, Signal::KILL);
            }
        }
    }

    /// Empty where there is no `/proc`; the process group is then all there is to go by.
    fn children(parent: Pid) -> Vec<Pid> {
        let threads = fs::read_dir(format!("/proc/{}/task", parent.as_raw_nonzero()));
        let lists = threads.into_iter().flatten().flatten();
        let lists: String = lists
            .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
            .collect();
        lists.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
    }
}

/// Without process groups, only the child itself is killed.
#[cfg(not(unix))]
struct Family;

#[cfg(not(unix))]
impl Family {
    fn of(_: &Child) -> Family {
        Family
    }

    fn count(&mut self) {}

    fn terminate(&self) {}
}
