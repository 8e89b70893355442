//! What a run found: as JSON, and as the engine's page.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};
use toolsieve_engine::report::{Card, Page, Table, Tone, count};
use toolsieve_engine::{Find, Folder, Tally, excerpt, files};
use toolsieve_oracles::converter::{Kind, Shape};

use super::Setup;
use super::case::schema_of;
use super::converter::{COMPARED, Converter};
use super::growth::Scaled;
use super::night::Night;
use super::roles::Role;
use super::snippet::Snippet;

/// Real tools that a page names for one find.
const NAMED: usize = 10;

pub(super) struct Report {
    pub(super) json: Value,
    pub(super) page: Page,
    /// One for each find that is public and can be repeated.
    pub(super) tests: Vec<String>,
}

impl Report {
    /// With the text of the finds from private lists, and the names of real tools, only if `in_full`.
    pub(super) fn of(
        night: &Night<'_>,
        jobs: &[Converter<'_>],
        finished: bool,
        in_full: bool,
    ) -> Report {
        let Night { setup: setup @ Setup { args, .. }, memory, seed, only, extra } = night;
        let (search, subject) = (&memory.search, setup.program.to_string());
        let (tally, seconds) = (search.tally(), search.elapsed().as_secs_f64());
        let (tried, mut untried) = (labelled(&tally, "tried "), labelled(&tally, "untried "));
        untried.retain(|keyword, _| !tried.contains_key(keyword));
        let [tried, untried] = [tried, untried].map(|it| Vec::from_iter(it.into_keys()));
        let (compared, failed) =
            (tally.labels.get(COMPARED).unwrap_or(&0), labelled(&tally, "failed "));
        let json = json!({
            "format": 1, "version": env!("CARGO_PKG_VERSION"), "subject": subject, "seed": seed,
            "seconds": seconds, "finished": finished, "runs": tally.runs, "refused": tally.refused,
            "compared": compared, "failed": failed, "keywords": {"tried": tried, "untried": untried},
            "spent": {"growth": extra.scaling.as_secs_f64(), "shrinking": tally.shrinking.as_secs_f64()},
            "unexplained": search.unexplained().len(), "real_tools": extra.real_tools, "finds": [],
        });
        let page = Page::new("fuzz", subject, memory.started());
        let mut report = Report { json, page, tests: Vec::new() };

        let mut finds = search.finds();
        // News counts as told once this run has ended, whatever it looks for.
        finds.retain(|find| {
            find.status.is_news()
                || (setup.counts(find.failure()) && only.iter().all(|id| *id == find.id))
        });
        // The one place where the order of finds is decided: by harm, then by real use.
        finds.sort_by_cached_key(|find| {
            let (kind, hits) = (Kind::of(find.failure().kind()), extra.hits.get(&find.id));
            let oddness = Shape::of(&schema_of(&find.lead().example.input)).oddness();
            // The worst make a valid tool or call fail. What only lets more through is milder.
            let mildness = [Kind::Grew, Kind::Loosened, Kind::Lost]
                .map(Some)
                .iter()
                .position(|it| *it == kind);
            (find.status, mildness, Reverse(hits.map(Vec::len)), oddness, kind)
        });
        for find in &finds {
            let shown = if in_full { find } else { &find.shared() };
            report.add(night, &jobs[0].greeting.call, shown, in_full);
        }

        let page = &mut report.page;
        (page.seed, page.seconds, page.finished) = (Some(*seed), seconds as u64, finished);
        page.facts.push(count(jobs.len() as u64, "job"));
        page.facts.extend((args.role != Role::Converter).then(|| format!("as a {}", args.role)));
        page.facts.extend(args.provider.map(|provider| format!("for {provider}")));
        page.facts.extend(args.hostile.then(|| "hostile".to_owned()));
        if let Some(first) = finds.first().filter(|it| it.status.is_news() && args.base.is_none()) {
            let (id, cause) = (&first.id, &first.failure().cause);
            let [replay, accept] =
                [format!("--replay {id}"), format!("--accept {id} --reason WHY")];
            page.todo(format!("Fix {cause}, and see it pass."), setup.command(&replay));
            page.todo("Or record why it stays.", setup.command(&accept));
        }
        page.is_untested = if args.replay.is_some() { tally.replayed } else { tally.tested } == 0;
        if args.replay.is_some() {
            return report;
        }

        let Tally { runs, refused, .. } = tally;
        let share = |some: u64| format!("{}% of the runs", 100 * some / runs.max(1));
        page.tile("Runs", runs, format!("{:.0} a second", runs as f64 / seconds));
        page.tile("Meanings compared", compared, share(*compared));
        page.tile("Refused on purpose", refused, share(refused));
        extra.real_tools.iter().for_each(|it| page.tile("Real tools", it, "with a valid schema"));
        let mut counts = vec![format!("{runs} with seed {seed}")];
        counts.extend((!args.hostile).then(|| format!("{compared} compared in meaning")));
        counts.extend((refused > 0).then(|| format!("{refused} refused on purpose")));
        let allowed = failed.iter().filter(|it| Kind::of(it.0).is_some_and(|it| !setup.wants(it)));
        counts.extend(allowed.map(|(kind, runs)| format!("{runs} {kind}, which is allowed")));
        page.notice(Tone::Plain, "Runs", counts.join("; "));
        let sides = [("Tried on both sides", tried), ("Not tried on both sides", untried)];
        for (label, keywords) in sides.into_iter().filter(|it| !it.1.is_empty()) {
            page.notice(Tone::Plain, label, keywords.join(", "));
        }
        page.tell_loose_ends(search);
        if extra.scaling_is_unfinished && finished {
            let text = "The time was up before every costly shape had been tried for growth.";
            page.notice(Tone::Unsure, "Note", text);
        }
        if !extra.scaled.is_empty() {
            let about =
                "The largest schema of each family that was tried, or the smallest that fails.";
            let table = Table::new("Growth", about, ["Family", "Bytes", "Outcome"]).folded();
            page.tables.push(extra.scaled.iter().map(growth_row).fold(table, Table::row));
        }
        report
    }

    fn add(&mut self, night: &Night<'_>, call: &str, find: &Find, in_full: bool) {
        let Night { setup, memory, extra, .. } = night;
        let (Find { id, status, .. }, lead, failure) = (find, find.lead(), find.failure());
        let (schema, value) = (&schema_of(&lead.example.input), &failure.evidence["value"]);
        let output = failure.evidence.get("arguments").unwrap_or(&failure.evidence["output"]);
        let kind = Kind::of(failure.kind()).filter(|_| !schema.is_null());
        let snippet = kind.map(|kind| Snippet { setup, call, kind, schema, output, failure });
        let reproduce =
            snippet.as_ref().map(|it| it.reproducer(&memory.folder().file_of(id, lead)));
        let is_testable = find.unrepeatable.is_none() && !lead.example.input.private;
        self.tests.extend(snippet.filter(|_| is_testable).map(|it| it.test(id, *status)));

        let hits = extra.hits.get(id).map_or(&[][..], Vec::as_slice);
        let real_tools = extra.real_tools.map(|_| hits.len() as u64);
        let hits = if in_full { hits } else { &[] };
        let also = Vec::from_iter(find.others().iter().map(|it| &it.example.failure.cause));
        self.json["finds"].as_array_mut().expect("it is a list").push(json!({
            "id": id, "kind": failure.kind(), "cause": failure.cause, "also": also, "status": status,
            "reason": find.reason, "repeatable": find.unrepeatable.is_none(), "message": failure.detail,
            "schema": schema, "output": output, "value": value,
            "reproduce": reproduce.as_deref().unwrap_or_default(), "real_tools": real_tools, "hits": hits,
        }));

        let remark = real_tools.map(|tools| format!("hits {}", count(tools, "real tool")));
        let mut card = remark.into_iter().fold(Card::of(find), Card::remark);
        if !hits.is_empty() {
            let more = if hits.len() > NAMED { ", and more in report.json" } else { "" };
            let names = hits[..hits.len().min(NAMED)].join(", ") + more;
            card = card.field("Hits", toolsieve_core::inert::terminal(&names));
        }
        for (label, json) in [("Schema", schema), ("Output", output), ("Value", value)] {
            if !json.is_null() || (label == "Value" && kind == Some(Kind::Loosened)) {
                card = card.field(label, excerpt(json.to_string().as_bytes()));
            }
        }
        let card = reproduce.into_iter().fold(card, |card, lines| card.field("Reproduce", lines));
        let is_shown = status.is_news() || (setup.args.replay.is_some() && find.is_open());
        self.page.finds.push(if is_shown { card } else { card.folded() });
    }

    pub(super) fn save(&self, folder: &Folder) -> Result<()> {
        files::write(&folder.join("report.json"), format!("{:#}\n", self.json))?;
        self.page.save(folder.path())
    }
}

/// How many runs had each label that starts so, by the rest of it.
fn labelled<'a>(tally: &'a Tally, start: &str) -> BTreeMap<&'a str, u64> {
    let labels = tally.labels.iter();
    labels.filter_map(|(label, runs)| Some((label.strip_prefix(start)?, *runs))).collect()
}

fn growth_row(Scaled { family, schema, outcome }: &Scaled) -> [String; 3] {
    let passed = if outcome.refused { "refused" } else { "in proportion" };
    let outcome = outcome.failures.first().map_or(passed, |failure| &failure.cause);
    [family.about.into(), schema.to_string().len().to_string(), outcome.into()]
}
