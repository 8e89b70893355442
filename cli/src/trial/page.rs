//! The report as the engine's page: what the client owes first, then what it could do better.

use toolsieve_engine::Status;
use toolsieve_engine::report::{Card, Page, Table, Test, Tone, count};

use super::case::Suite;
use super::find::Find;
use super::outcome::{Blame, Outcome};
use super::report::{Report, Run};

/// Under one heading, this many finds that the server is to blame for are shown in full.
const SHOWN: usize = 3;
const NAMED_RUNS: usize = 12;

const BROKE: (&str, &str) =
    ("The client broke the specification", "what it failed on is valid in every revision of MCP");
const COST: (&str, &str) = (
    "The server sent rubbish, and the client gave way",
    "MCP allows that, but users lose sound tools",
);
const PASSED: (&str, &str) = (
    "The server sent rubbish, and the client passed it on",
    "MCP allows that, but the host is left to cope",
);

fn heading(find: &Find) -> (&'static str, &'static str) {
    match find.outcome {
        _ if find.blame == Some(Blame::Client) => BROKE,
        Outcome::Crashed | Outcome::Hung | Outcome::Lost | Outcome::Refused => COST,
        _ => PASSED,
    }
}

impl Report {
    pub(super) fn page(&self) -> Page {
        let mut page = Page::new("trial", self.client.join(" "), self.started);
        (page.seed, page.seconds, page.finished) = (Some(self.seed), self.seconds, self.finished);
        page.facts.extend(self.guard.then(|| "behind the guard".to_owned()));
        let failed = self.runs.iter().filter(|run| run.cause.is_some()).count();
        page.tile("Runs", self.runs.len(), format_args!("{failed} failed"));
        for (section, label) in
            [(BROKE, "Against the specification"), (COST, "Gave way"), (PASSED, "Passed on")]
        {
            let mut finds: Vec<_> =
                self.failures.iter().filter(|it| heading(it) == section).collect();
            finds.sort_by_key(|find| (!find.new, std::cmp::Reverse(find.runs.len())));
            let runs: usize = finds.iter().map(|find| find.runs.len()).sum();
            page.tile(label, finds.len(), format_args!("causes, in {runs} runs"));
            for (place, find) in finds.into_iter().enumerate() {
                let card = card(find).under(section.0, section.1);
                let is_shown = find.new && (section == BROKE || place < SHOWN);
                page.finds.push(if is_shown { card } else { card.folded() });
            }
        }
        let mended: Vec<_> =
            self.runs.iter().filter(|run| run.is_mended).map(|it| it.name.clone()).collect();
        if !mended.is_empty() {
            page.notice(Tone::Good, "Fixed", names(&mended));
        }
        let suites = self.totals.keys().map(|&suite| {
            let table = Table::new(suite, "every run", ["Run", "Outcome", "Detail"]).folded();
            self.runs.iter().filter(|run| run.suite == suite).fold(table, |table, run| {
                table.row([&run.name, &run.judgement.outcome.to_string(), &run.judgement.detail])
            })
        });
        page.tables = self.overview().chain(suites).collect();
        page.tests = self.runs.iter().map(|run| self.test(run)).collect();
        page
    }

    /// What came of each result fault, which is mostly no failure but worth knowing, and the totals.
    pub(super) fn overview(&self) -> impl Iterator<Item = Table> {
        let columns = ["Fault", "Schema hidden", "Schema published"];
        let mut results = Table::new("Results", "what the client made of each", columns);
        let outcome = |name: String| {
            self.runs.iter().find(|it| it.name == name).map(|it| it.judgement.outcome)
        };
        let spoilt = self.runs.iter().filter(|run| run.suite == Suite::Results);
        let mut faults = Vec::from_iter(spoilt.filter_map(|run| run.name.split('/').nth(1)));
        faults.dedup();
        for &fault in &faults {
            let [hidden, published] = ["hidden", "published"].map(|it| {
                outcome(format!("fault/{fault}/{it}")).map_or("-".into(), |it| it.to_string())
            });
            results = results.row([fault, &hidden, &published]);
        }
        let suites = self.totals.keys().map(ToString::to_string);
        let columns = ["Outcome".into()].into_iter().chain(suites).chain(["The client".into()]);
        let mut totals = Table::new("Outcomes", "runs of each suite", columns);
        for (outcome, meaning) in Outcome::TABLE {
            if self.totals.values().any(|counts| counts.contains_key(&outcome)) {
                let counts =
                    self.totals.values().map(|it| it.get(&outcome).unwrap_or(&0).to_string());
                totals = totals
                    .row([outcome.to_string()].into_iter().chain(counts).chain([meaning.into()]));
            }
        }
        (!faults.is_empty()).then_some(results).into_iter().chain([totals])
    }

    fn test(&self, run: &Run) -> Test {
        let test = Test::new(run.suite, &run.name);
        let Some(find) = self.failures.iter().find(|find| find.runs.contains(&run.name)) else {
            return test;
        };
        test.failing(status(find), &find.outcome.to_string(), &run.judgement.detail, &find.replay)
    }
}

fn status(find: &Find) -> Status {
    if find.new { Status::New } else { Status::Known }
}

fn card(find: &Find) -> Card {
    let card = Card::new(status(find), &find.cause, &find.detail);
    let card = card.remark(count(find.runs.len() as u64, "run"));
    let card =
        if find.repeatable { card } else { card.remark("not repeatable from its list alone") };
    let card = match find.list.as_deref() {
        Some("") => card.field("List", "(no bytes at all)"),
        Some(list) => card.field("List", list),
        None => card,
    };
    card.field("Runs", names(&find.runs)).field("Replay", &find.replay)
}

fn names(runs: &[String]) -> String {
    match runs.split_at_checked(NAMED_RUNS) {
        Some((named, others @ [_, ..])) => {
            format!("{} and {} more", named.join(", "), others.len())
        }
        _ => runs.join(", "),
    }
}
