//! Putting a client on trial: cases go to its adapter, outcomes come back, and the engine shrinks
//! and reports the failures.

pub(crate) mod baseline;
pub(crate) mod case;
mod client;
mod find;
mod list;
pub(crate) mod outcome;
pub(crate) mod report;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use toolsieve_engine::{Progress, duration, interrupt, jobs};

use self::baseline::Baseline;
use self::case::Case;
use self::client::Client;
use self::find::Find;
use self::outcome::{Judgement, Outcome};
use self::report::{Report, Run};
use crate::commands::trial::Args as Trial;

pub(crate) const DEFAULT_TIMEOUT_SECONDS: u64 = 10;

impl Trial {
    /// After an interrupt, the report has the runs that were done.
    pub(crate) fn hold(&self, cases: &[Case], baseline: &Baseline) -> Result<Report> {
        interrupt::watch()?;
        let started = duration::now();
        // Much of a trial goes on waiting for clients that hang.
        let jobs = self.jobs.map_or_else(|| 2 * jobs::cores(), usize::from);
        let mut clients = (0..jobs).map(|_| Client::new(self)).collect::<Result<Vec<_>>>()?;
        // An adapter that is simply broken would otherwise fail every run, slowly.
        let Judgement { outcome, detail, .. } = clients[0].meet(&Case::control().task())?;
        ensure!(
            matches!(outcome, Outcome::Kept | Outcome::Unfaithful | Outcome::Invalid),
            "the client must pass on a healthy list first, but the outcome is `{outcome}`: {detail}"
        );
        let (progress, failed) = (Progress::new("Trying", cases.len() as u64), AtomicU64::new(0));
        let runs = jobs::map(&mut clients, cases, |client, case| {
            let run = Run::new(self, case, client.meet(&case.task())?, baseline);
            let more = u64::from(run.cause.is_some());
            let failed = failed.fetch_add(more, Ordering::Relaxed) + more;
            progress.add(1, format_args!("runs, {failed} failed"));
            Ok((run, case))
        })?;
        drop(progress);
        let mut finds = Find::group(runs.iter().map(|(run, case)| (run, *case)));
        let progress = Progress::new("Shrinking", finds.len() as u64);
        jobs::map(
            &mut clients,
            &Vec::from_iter(finds.iter_mut().map(Mutex::new)),
            |client, find| {
                find.lock().expect("only one job has it").settle(client)?;
                progress.add(1, "causes");
                Ok(())
            },
        )?;
        finds.iter_mut().try_for_each(|find| find.save(self))?;
        Ok(Report::new(self, started, runs.into_iter().map(|it| it.0).collect(), finds))
    }

    fn fails(&self, judgement: &Judgement) -> bool {
        self.fail_on.contains(&judgement.outcome)
            && self.blame.is_none_or(|blame| judgement.blame == Some(blame))
    }

    /// The command that holds this trial again, on the cases that `selection` picks.
    fn replay(&self, selection: &[&str]) -> Result<String> {
        let (out, timeout) = (self.out.join("replay"), self.timeout.to_string());
        let out = out.to_string_lossy();
        let fail_on = self.fail_on.iter().map(Outcome::to_string).collect::<Vec<_>>().join(",");
        let mut words = [&["toolsieve", "trial"], selection, &["--out", &out]].concat();
        if self.guard {
            words.push("--guard");
        }
        if self.timeout != DEFAULT_TIMEOUT_SECONDS {
            words.extend(["--timeout", &timeout]);
        }
        if self.fail_on != Outcome::FAILING {
            words.extend(["--fail-on", &fail_on]);
        }
        words.push("--");
        words.extend(self.client.iter().map(String::as_str));
        Ok(shlex::try_join(words)?)
    }
}
