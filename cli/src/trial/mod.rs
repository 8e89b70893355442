//! Putting a client on trial: cases go to its adapter, outcomes come back, and the engine shrinks
//! and reports the failures.

pub(crate) mod baseline;
pub(crate) mod case;
mod client;
mod find;
mod list;
pub(crate) mod outcome;
mod page;
pub(crate) mod report;

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use toolsieve_engine::{Budget, Limits, Progress, Search, duration, interrupt, jobs};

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
            Ok(run)
        })?;
        drop(progress);
        let finds = self.search(&mut clients, &runs)?;
        Ok(Report::new(self, started, runs, finds))
    }

    /// Takes each run that failed to its find. Only the lists of new failures are shrunk.
    fn search(&self, clients: &mut [Client<'_>], runs: &[Run]) -> Result<Vec<Find>> {
        let search = Search::new(Limits::untimed(Budget::runs(self.shrink)));
        let mut failed = Vec::from_iter(runs.iter().filter_map(|run| Some((run, run.example()?))));
        failed.sort_by_key(|(_, example)| example.input.bytes.len());
        for (run, example) in failed.clone() {
            if run.is_new && run.list.is_some() && self.shrink > 0 {
                search.meet(&mut clients[0], example.input, vec![example.failure])?;
            }
        }
        jobs::each(clients, |client| search.catch_up(client))?;
        for (_, example) in &failed {
            if !search.finds().iter().any(|find| find.failure().is_like(&example.failure)) {
                search.record(&clients[0], example.clone())?;
            }
        }
        let (mut found, mut finds) = (search.finds(), Vec::new());
        // One list of a cause may be repeatable, though another is not.
        found.sort_by_key(|find| find.unrepeatable);
        for find in &found {
            let own = failed.extract_if(.., |(_, it)| it.failure.is_like(find.failure()));
            let runs = Vec::from_iter(own.map(|(run, _)| run));
            finds.extend((!runs.is_empty()).then(|| Find::save(self, find, &runs)).transpose()?);
        }
        finds.sort_by_key(|find| (!find.new, find.blame, find.outcome, find.cause.clone()));
        Ok(finds)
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
