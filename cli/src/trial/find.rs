//! The client as the engine's subject, and the engine's finds as the report has them.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use toolsieve_core::Code;
use toolsieve_engine::{Example, Input, Mode, Probe, Shrinker, Subject, excerpt, files};
use toolsieve_generators::shrink;
use toolsieve_oracles::keeps_the_point;

use super::Trial;
use super::case::Pages;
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
}

impl Find {
    /// Writes the list of `found`, unless a fault on the wire is the cause of these `runs`.
    pub(super) fn save(
        trial: &Trial,
        found: &toolsieve_engine::Find,
        runs: &[&Run],
    ) -> Result<Find> {
        let (first @ Run { judgement, name, .. }, Example { input, failure }) =
            (runs[0], &found.lead().example);
        let path =
            trial.out.join("lists").join(format!("{}-{}.json", judgement.outcome, file_stem(name)));
        let file = first.list.as_ref().map(|_| path.display().to_string());
        file.iter().try_for_each(|_| files::write(&path, &input.bytes))?;
        let worst =
            || file.as_ref().and_then(|_| List::new(input.bytes.clone()).codes().first().copied());
        Ok(Find {
            cause: first.cause.clone().unwrap_or_default(),
            outcome: judgement.outcome,
            blame: judgement.blame,
            new: first.is_new,
            repeatable: found.unrepeatable.is_none(),
            finding: judgement.code.or_else(worst).map(Code::as_str),
            detail: failure.detail.clone(),
            runs: runs.iter().map(|run| run.name.clone()).collect(),
            list: file.as_ref().map(|_| excerpt(input.bytes.trim_ascii())),
            replay: trial.replay(&file.as_ref().map_or(["--case", name], |it| ["--list", it]))?,
            file,
        })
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

    /// The run has failed, and the report says whether it did so again.
    fn may_be_noise(&self, _: &toolsieve_engine::Failure) -> bool {
        false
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
