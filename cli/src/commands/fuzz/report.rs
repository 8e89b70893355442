//! What a run found: as JSON, and as the engine's page.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use toolsieve_engine::report::{Card, Page, Table, Tone};
use toolsieve_engine::{Find, Status, excerpt, files};
use toolsieve_oracles::converter::Shape;

use super::case::Case;
use super::converter::Converter;
use super::growth::Scaled;
use super::kind::Kind;
use super::night::Night;
use super::program::Reproducer;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    format: u64,
    version: &'static str,
    subject: String,
    seed: u64,
    seconds: f64,
    /// False after an interrupt or an error.
    finished: bool,
    pub(super) runs: u64,
    refused: u64,
    compared: u64,
    failed: BTreeMap<String, u64>,
    real_tools: Option<u64>,
    finds: Vec<Entry>,
    #[serde(skip)]
    night: &'a Night<'a>,
    #[serde(skip)]
    jobs: usize,
}

#[derive(Serialize)]
struct Entry {
    kind: String,
    cause: String,
    status: Status,
    message: String,
    schema: Value,
    output: Value,
    value: Value,
    reproduce: String,
    real_tools: Option<u64>,
    #[serde(skip)]
    find: Find,
}

impl<'a> Report<'a> {
    pub(super) fn of(
        night: &'a Night<'a>,
        converters: &[Converter<'_>],
        finished: bool,
    ) -> Result<Self> {
        let (tally, setup) = (night.tally(), night.setup);
        let mut finds = Vec::new();
        for find in night.memory.finds() {
            let kind = Kind::of(&find.cause).filter(|kind| setup.kinds.contains(kind));
            let (Some(kind), Some(file)) =
                (kind, find.inputs(night.memory.folder()).into_iter().next())
            else {
                continue;
            };
            let schema = Case::open(&file)?.schema;
            let (value, call) = (find.evidence["value"].clone(), &converters[0].call);
            let whole_tool = setup.whole_tool;
            let parts =
                Reproducer { call, whole_tool, kind, schema: &schema, value: &value, file: &file };
            finds.push(Entry {
                kind: kind.to_string(),
                cause: find.cause.clone(),
                status: find.status,
                message: find.detail.clone(),
                reproduce: setup.program.reproduce(&parts),
                output: find.evidence["output"].clone(),
                real_tools: tally.real_tools.map(|_| *tally.hits.get(&find.cause).unwrap_or(&0)),
                schema,
                value,
                find,
            });
        }
        finds.sort_by_cached_key(|it| {
            let fewer_hits = std::cmp::Reverse(it.real_tools);
            (it.status, fewer_hits, Shape::of(&it.schema).oddness(), it.cause.clone())
        });
        Ok(Report {
            format: 1,
            version: env!("CARGO_PKG_VERSION"),
            subject: setup.program.to_string(),
            seed: night.seed,
            seconds: night.started.elapsed().as_millis() as f64 / 1000.0,
            finished,
            runs: tally.runs,
            refused: tally.refused,
            compared: tally.compared,
            failed: tally.failed.iter().map(|(kind, runs)| (kind.to_string(), *runs)).collect(),
            real_tools: tally.real_tools,
            finds,
            night,
            jobs: converters.len(),
        })
    }

    pub(super) fn is_all_refused(&self) -> bool {
        self.runs > 0 && self.refused == self.runs
    }

    pub(super) fn save(&self) -> Result<()> {
        let folder = self.night.memory.folder();
        files::write(&folder.join("report.json"), serde_json::to_string_pretty(self)? + "\n")?;
        self.page().save(folder.path())
    }

    pub(super) fn page(&self) -> Page {
        let (setup, tally) = (self.night.setup, self.night.tally());
        let mut page = Page::new("fuzz", &self.subject, self.night.memory.started());
        (page.seed, page.seconds, page.finished) =
            (Some(self.seed), self.seconds as u64, self.finished);
        page.facts.push(format!("{} job{}", self.jobs, if self.jobs == 1 { "" } else { "s" }));
        page.facts.extend(setup.provider.map(|provider| format!("for {provider}")));
        page.facts.extend(setup.hostile.then(|| "hostile".to_owned()));

        let share = |runs: u64| format!("{}% of the runs", 100 * runs / self.runs.max(1));
        page.tile("Runs", self.runs, format!("{:.0} a second", self.runs as f64 / self.seconds));
        page.tile("Meanings compared", self.compared, share(self.compared));
        page.tile("Refused on purpose", self.refused, share(self.refused));
        if let Some(tools) = self.real_tools {
            page.tile("Real tools", tools, "with a valid schema");
        }
        let mut counts = vec![format!("{} with seed {}", self.runs, self.seed)];
        counts.extend((!setup.hostile).then(|| format!("{} compared in meaning", self.compared)));
        counts.extend((self.refused > 0).then(|| format!("{} refused on purpose", self.refused)));
        let allowed = tally.failed.iter().filter(|(kind, _)| !setup.kinds.contains(kind));
        counts.extend(allowed.map(|(kind, runs)| format!("{runs} {kind}, which is allowed")));
        page.notice(Tone::Plain, "Runs", counts.join("; "));
        if tally.scaling_is_unfinished && self.finished {
            page.notice(
                Tone::Unsure,
                "Note",
                "The time was up before every family had been scaled.",
            );
        }
        page.finds = self.finds.iter().map(Entry::card).collect();
        if !tally.scaled.is_empty() {
            let about =
                "The largest schema of each family that was tried, or the smallest that fails.";
            let table = Table::new("Growth", about, ["Family", "Bytes", "Outcome"]).folded();
            page.tables.push(tally.scaled.iter().map(growth_row).fold(table, Table::row));
        }
        page
    }
}

impl Entry {
    fn card(&self) -> Card {
        let mut card = Card::of(&self.find);
        if let Some(tools) = self.real_tools {
            card =
                card.remark(format!("hits {tools} real tool{}", if tools == 1 { "" } else { "s" }));
        }
        for (label, json) in
            [("Schema", &self.schema), ("Output", &self.output), ("Value", &self.value)]
        {
            let has_witness =
                label == "Value" && Kind::of(&self.cause).is_some_and(Kind::is_of_meaning);
            if !json.is_null() || has_witness {
                card = card.field(label, excerpt(json.to_string().as_bytes()));
            }
        }
        card = card.field("Reproduce", &self.reproduce);
        if self.status.is_news() { card } else { card.folded() }
    }
}

fn growth_row(scaled: &Scaled) -> [String; 3] {
    let outcome = match &scaled.failure {
        Some(failure) => &failure.cause,
        None if scaled.refused => "refused",
        None => "in proportion",
    };
    [scaled.family.about.into(), scaled.schema.to_string().len().to_string(), outcome.into()]
}
