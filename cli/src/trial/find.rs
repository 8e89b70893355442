//! Runs that fail for one cause, and the smallest list that shows it.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use toolsieve_core::Code;
use toolsieve_engine::{
    Budget, Example, Input, Limits, Mode, Probe, Search, Shrinker, Subject, excerpt, files,
};
use toolsieve_generators::shrink;
use toolsieve_oracles::keeps_the_point;

use super::Trial;
use super::case::{Case, Pages, Task};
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
    /// False if its list passes when it runs alone.
    pub(super) repeatable: bool,
    /// The finding that is dangerous, or else the worst that the list has.
    pub(super) finding: Option<&'static str>,
    pub(super) detail: String,
    /// The first is the one that the list comes from.
    pub(super) runs: Vec<String>,
    /// The start of the smallest list that fails, fit to be shown.
    pub(super) list: Option<String>,
    file: Option<String>,
    pub(super) replay: String,
    /// None if a fault on the wire is its cause.
    #[serde(skip)]
    example: Option<Example>,
}

impl Find {
    /// One for each cause. New failures are kept apart from known ones, and come first.
    pub(super) fn group<'a>(runs: impl Iterator<Item = (&'a Run, &'a Case)>) -> Vec<Find> {
        let list =
            |case: &Case| if let Task::List(list) = case.task() { Some(list.bytes) } else { None };
        let mut failed =
            Vec::from_iter(runs.filter(|it| it.0.cause.is_some()).map(|it| (it.0, list(it.1))));
        let key =
            |run: &'a Run| (!run.is_new, run.judgement.blame, run.judgement.outcome, &run.cause);
        failed.sort_by_key(|(run, list)| (key(run), list.as_ref().map(Vec::len)));
        let find = |group: &[(&Run, Option<Vec<u8>>)]| {
            let (run @ Run { judgement, .. }, list) = &group[0];
            let example =
                |list| Example { input: Input::new("", list), failure: judgement.failure() };
            Find {
                cause: run.cause.clone().unwrap_or_default(),
                outcome: judgement.outcome,
                blame: judgement.blame,
                new: run.is_new,
                repeatable: true,
                finding: judgement.code.map(Code::as_str),
                detail: judgement.detail.clone(),
                runs: group.iter().map(|(run, _)| run.name.clone()).collect(),
                list: None,
                file: None,
                replay: String::new(),
                example: list.clone().map(example),
            }
        };
        failed.chunk_by(|a, b| key(a.0) == key(b.0)).map(find).collect()
    }

    /// Has the search repeat, shrink and confirm its list, unless the find is known.
    pub(super) fn settle(&mut self, client: &mut Client) -> Result<()> {
        let runs = client.trial.shrink;
        if let Some(example) = self.example.as_mut().filter(|_| self.new && runs > 0) {
            let search = Search::new(Limits::untimed(Budget::runs(runs)));
            search.settle(client, example.clone())?;
            let found = search.finds().pop().filter(|find| find.unrepeatable.is_none());
            self.repeatable = found.map(|find| *example = find.lead().example.clone()).is_some();
        }
        Ok(())
    }

    /// Writes the list, and completes the entry.
    pub(super) fn save(&mut self, trial: &Trial) -> Result<()> {
        let Some(Example { input: Input { bytes, .. }, failure }) = self.example.take() else {
            self.replay = trial.replay(&["--case", &self.runs[0]])?;
            return Ok(());
        };
        let name = format!("{}-{}.json", self.outcome, file_stem(&self.runs[0]));
        let path = trial.out.join("lists").join(name);
        files::write(&path, &bytes)?;
        let path = path.display().to_string();
        self.replay = trial.replay(&["--list", &path])?;
        (self.file, self.list) = (Some(path), Some(excerpt(bytes.trim_ascii())));
        self.finding = self.finding.or(List::new(bytes).codes().first().map(|code| code.as_str()));
        self.detail = failure.detail;
        Ok(())
    }
}

impl Subject for Client<'_> {
    fn run(&mut self, input: &Input, mode: Mode) -> Result<toolsieve_engine::Outcome> {
        let timeout =
            if mode == Mode::ShrinkHang { self.timeout.min(BRIEFLY) } else { self.timeout };
        let all = self.list(&List::new(input.bytes.clone()), Pages::One, timeout)?;
        Ok(toolsieve_engine::Outcome::of(all.iter().map(Judgement::failure)))
    }

    fn shrinker(&self) -> Shrinker {
        Box::new(shrink_list)
    }

    fn restart(&mut self) {
        self.adapter.restart();
    }
}

fn shrink_list(probe: &mut Probe<'_>) {
    let Example { input: Input { bytes, .. }, failure } = probe.smallest().clone();
    let (original, kind) = (List::new(bytes.clone()), failure.kind());
    let (codes, had_healthy_tool) = (original.codes(), original.has_healthy_tool());
    let danger = codes.iter().find(|code| kind == "dangerous" && failure.evidence == code.as_str());
    let was_beyond_reproach = original.is_beyond_reproach();
    // Whether a list could still fail as the original did, and for the same reason. This stops
    // every failure from shrinking to `[null]`.
    let is_akin = |list: &List| {
        let own = list.codes();
        own.iter().all(|code| codes.contains(code))
            && danger.is_none_or(|code| own.contains(code))
            && match kind {
                "lost" | "unfaithful" if had_healthy_tool => list.has_healthy_tool(),
                "lost" => list.has_usable_tool(),
                _ => true,
            }
            && (kind == "unfaithful" || list.is_beyond_reproach() == was_beyond_reproach)
            && keeps_the_point(&bytes, &list.bytes)
    };
    let mut attempt = |candidate: &[u8]| {
        let mut failures = probe.peek(candidate).into_iter();
        let alike = failures.find(|it| it.is_like(&failure) && it.evidence == failure.evidence);
        alike.map(|it| probe.take(candidate, it)).is_some()
    };
    // A client mostly trips over what intake finds. Intake is a thousand times quicker to ask,
    // so the smallest list with the worst finding often spares the client all other runs.
    let guess = shrink(&bytes, FREE_CANDIDATES, |candidate| {
        let list = List::new(candidate.to_vec());
        (danger.is_some() || list.codes().first() == codes.first()) && is_akin(&list)
    });
    let from = if guess != bytes && attempt(&guess) { &guess } else { &bytes };
    shrink(from, FREE_CANDIDATES, |it| is_akin(&List::new(it.to_vec())) && attempt(it));
}

/// The end of a run's name, in characters that every file system and shell takes.
fn file_stem(name: &str) -> String {
    let name = name.strip_suffix(".json").unwrap_or(name);
    let plain: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    plain[plain.len().saturating_sub(120)..].to_owned()
}
