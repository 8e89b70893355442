//! Runs that fail for one cause, and the smallest list that shows it.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use toolsieve_core::Code;
use toolsieve_engine::{Budget, Example, Failure, Subject, excerpt, files, shrink};
use toolsieve_oracles::keeps_the_point;

use super::Trial;
use super::case::Task;
use super::client::Client;
use super::list::List;
use super::outcome::{Blame, Judgement, Outcome};
use super::report::Run;

/// The deadline while a hang is shrunk. The result is confirmed with the full one.
const BRIEFLY: Duration = Duration::from_secs(2);
/// How many candidates intake alone may weigh, before the client sees the first.
const FREE_CANDIDATES: usize = 3_000;

/// One entry of `failures` in the JSON report.
#[derive(Serialize)]
pub(super) struct Find {
    pub(super) cause: String,
    pub(super) outcome: Outcome,
    pub(super) blame: Option<Blame>,
    pub(super) new: bool,
    /// The finding that is dangerous, or else the worst that the list has.
    pub(super) finding: Option<&'static str>,
    pub(super) detail: String,
    /// The first is the one that the list comes from.
    pub(super) runs: Vec<String>,
    /// The start of the smallest list that fails, fit to be shown.
    pub(super) list: Option<String>,
    file: Option<String>,
    pub(super) replay: String,
    #[serde(skip)]
    example: Option<Example>,
}

impl Find {
    /// One for each cause. New failures are kept apart from known ones, and come first.
    pub(super) fn group<'a>(failed: impl Iterator<Item = (&'a Run, Task)>) -> Vec<Find> {
        let failed = failed.map(|(run, task)| match task {
            Task::List(list) => (run, Some(list)),
            Task::Paging(..) | Task::Call(_) => (run, None),
        });
        let groups = toolsieve_engine::group(
            failed,
            |(run, _)| (!run.is_new, run.judgement.blame, run.judgement.outcome, run.cause.clone()),
            |(_, list)| list.as_ref().map(|list| list.bytes.len()),
        );
        let find = |group: &Vec<(&Run, Option<List>)>| {
            let (run @ Run { judgement, .. }, list) = &group[0];
            let failure = judgement.failure();
            Find {
                cause: run.cause.clone().unwrap_or_default(),
                outcome: judgement.outcome,
                blame: judgement.blame,
                new: run.is_new,
                finding: judgement.code.map(Code::as_str),
                detail: judgement.detail.clone(),
                runs: group.iter().map(|(run, _)| run.name.clone()).collect(),
                list: None,
                file: None,
                replay: String::new(),
                example: list.as_ref().map(|list| Example { input: list.bytes.clone(), failure }),
            }
        };
        groups.iter().map(find).collect()
    }

    /// A smaller example, unless the find is known or a fault is its cause.
    pub(super) fn shrink(&self, client: &mut Client) -> Result<Option<Example>> {
        let Some(example) = self.example.clone().filter(|_| self.new) else { return Ok(None) };
        let budget = Budget::runs(client.trial.shrink_runs);
        let original = List::new(example.input.clone());
        let (codes, had_healthy_tool) = (original.codes(), original.has_healthy_tool());
        let mut subject = Shrinking { client, find: self, codes, had_healthy_tool };
        shrink(&mut subject, example, budget).map(Some)
    }

    /// Writes the list, and completes the entry.
    pub(super) fn save(&mut self, shrunk: Option<Example>, trial: &Trial) -> Result<()> {
        let Some(Example { input, failure }) = shrunk.or(self.example.take()) else {
            self.replay = trial.replay(&["--case", &self.runs[0]])?;
            return Ok(());
        };
        let name = format!("{}-{}.json", self.outcome, file_stem(&self.runs[0]));
        let path = trial.out.join("lists").join(name);
        files::write(&path, &input)?;
        let path = path.display().to_string();
        self.replay = trial.replay(&["--list", &path])?;
        (self.file, self.list) = (Some(path), Some(excerpt(input.trim_ascii())));
        self.finding = self.finding.or(List::new(input).codes().first().map(|code| code.as_str()));
        self.detail = failure.detail;
        Ok(())
    }
}

/// A client, as the subject of one find.
struct Shrinking<'a, 'b> {
    client: &'a mut Client<'b>,
    find: &'a Find,
    /// All that intake finds in the original.
    codes: Vec<Code>,
    had_healthy_tool: bool,
}

impl Shrinking<'_, '_> {
    fn run_within(&mut self, input: &[u8], timeout: Duration) -> Result<Vec<Failure>> {
        let all = self.client.list(&List::new(input.to_vec()), None, timeout)?;
        Ok(all.iter().map(Judgement::failure).collect())
    }

    /// Whether the list could still fail as the original did, and for the same reason. This stops
    /// every failure from shrinking to `[null]`.
    fn has_its_point(&self, list: &List, original: &[u8]) -> bool {
        let (Find { outcome, finding, blame, .. }, codes) = (self.find, list.codes());
        codes.iter().all(|code| self.codes.contains(code))
            && finding.is_none_or(|finding| codes.iter().any(|code| code.as_str() == finding))
            && match outcome {
                Outcome::Lost | Outcome::Unfaithful if self.had_healthy_tool => {
                    list.has_healthy_tool()
                }
                Outcome::Lost => list.has_usable_tool(),
                _ => true,
            }
            && Some(list.blame(*outcome)) == *blame
            && keeps_the_point(original, &list.bytes)
    }
}

impl Subject for Shrinking<'_, '_> {
    fn run(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
        self.run_within(input, self.client.trial.timeout)
    }

    fn run_briefly(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
        self.run_within(input, self.client.trial.timeout.min(BRIEFLY))
    }

    fn admits(&mut self, original: &Example, candidate: &[u8]) -> bool {
        self.has_its_point(&List::new(candidate.to_vec()), &original.input)
    }

    /// A client mostly trips over what intake finds. Intake is a thousand times quicker to ask, so
    /// the smallest list with the worst finding often spares the client all other runs.
    fn simpler(&mut self, input: &[u8]) -> Box<dyn Iterator<Item = Vec<u8>>> {
        let worst = List::new(input.to_vec()).codes().first().copied();
        Box::new(std::iter::once(toolsieve_generators::shrink(
            input,
            FREE_CANDIDATES,
            |candidate| {
                let list = List::new(candidate.to_vec());
                let has_worst =
                    self.find.finding.is_some() || list.codes().first().copied() == worst;
                has_worst && self.has_its_point(&list, input)
            },
        )))
    }

    fn restart(&mut self) {
        self.client.adapter.restart();
    }
}

/// The end of a run's name, in characters that every file system and shell takes.
fn file_stem(name: &str) -> String {
    let name = name.strip_suffix(".json").unwrap_or(name);
    let plain: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    plain[plain.len().saturating_sub(120)..].to_owned()
}
