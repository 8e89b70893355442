//! The report in its forms: the engine's page with the campaign's own sections, and JSON.

use anyhow::Result;
use indicatif::{DecimalBytes, HumanCount};
use serde::Serialize;
use serde_json::{Map, Value, json};
use toolsieve_engine::report::{Card, Page, Tone, count};
use toolsieve_engine::{
    Example, Find, Folder, Form, Memory, Night, Status, excerpt, files, versioned,
};

use super::{Chart, FILE, FORMAT, Report, Verdicts};
use crate::project::Project;

const TEMPLATES: [(&str, &str); 5] = [
    ("report.html", include_str!("templates/report.html")),
    ("report.md", include_str!("templates/report.md")),
    ("report.txt", include_str!("templates/summary.txt")),
    ("words", include_str!("templates/words.jinja")),
    Chart::TEMPLATE,
];
const NIGHTS_SHOWN: usize = 90;

/// Its members are those of `report.json`.
#[derive(Serialize)]
pub(crate) struct View<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(flatten)]
    pub(crate) extra: Map<String, Value>,
    finds: Vec<FindInFull>,
    nights: Vec<Night>,
    #[serde(skip)]
    pub(crate) page: Page,
    /// The finds that derive from `--lists`, in full.
    #[serde(skip)]
    private: Option<Page>,
}

#[derive(Serialize)]
struct FindInFull {
    id: String,
    cause: String,
    detail: String,
    status: Status,
    reason: Option<String>,
    repeatable: bool,
    target: String,
    private: bool,
    first_seen: u64,
    changed: u64,
    /// The start of the shrunk case.
    case: Option<String>,
    case_bytes: Option<usize>,
    reproduce: String,
    keep: Option<String>,
    #[serde(skip)]
    card: Card,
}

impl<'a> View<'a> {
    /// `accept` is the command that accepts the find whose id follows it.
    pub(crate) fn new(
        report: &'a Report,
        memory: &Memory,
        project: &Project,
        accept: &str,
    ) -> Result<Self> {
        let (all, in_full) =
            (memory.search.finds(), |find: &Find| FindInFull::new(find, memory.folder(), project));
        let finds = all.iter().map(|find| in_full(&find.shared())).collect::<Result<Vec<_>>>()?;
        let private = all.iter().filter(|find| find.lead().example.input.private);
        let private = private.map(in_full).collect::<Result<Vec<_>>>()?;
        let private = (!private.is_empty()).then(|| report.page(&private));
        let mut page = report.page(&finds);
        page.tell_loose_ends(&memory.search);
        for FindInFull { status, cause, reproduce, keep, .. } in &finds {
            match (status, keep) {
                _ if status.is_news() => {
                    page.todo(format!("Fix {cause}, which is {status}."), reproduce)
                }
                (Status::Fixed, Some(keep)) => {
                    page.todo(format!("Keep the case of {cause}, which is fixed."), keep)
                }
                _ => {}
            }
        }
        if let Some(FindInFull { id, .. }) = finds.iter().find(|find| find.status.is_news()) {
            page.todo("If a find is to stay, record why.", format!("{accept} {id} --reason WHY"));
        }
        for problem in &report.problems {
            page.todo(format!("See to what could not be done: {problem}"), "");
        }
        let mut nights = memory.nights();
        nights.retain(|night| night.started != report.started);
        nights.push(report.night());
        nights.drain(..nights.len().saturating_sub(NIGHTS_SHOWN));
        Ok(Self { page, private, report, extra: Map::new(), finds, nights })
    }

    /// Writes every file, each with what `more` gives for its form. Gives the terminal's summary.
    pub(crate) fn write(
        &self,
        folder: &Folder,
        more: impl Fn(&Page, &str) -> Result<String>,
    ) -> Result<String> {
        let charts = json!({
            "coverage": self.report.targets.iter().map(Chart::of_coverage).collect::<Vec<_>>(),
            "inputs": Chart::of_nights(&self.nights, |night| night.corpus.inputs),
            "edges": Chart::of_nights(&self.nights, |night| night.edges),
            "runs": Chart::of_nights(&self.nights, |night| night.runs),
        });
        let path = files::as_argument(&folder.join("report.html"));
        let mut data = serde_json::to_value(self)?;
        (data["charts"], data["path"]) = (charts, path.into());
        let mut render = |form: &str| {
            data["more"] = more(&self.page, form)?.into();
            self.page.render(&format!("report.{form}"), &TEMPLATES, &data)
        };
        versioned::write(&folder.join(FILE), FORMAT, self)?;
        files::write(&folder.join("report.md"), render("md")?)?;
        files::write(&folder.join("report.html"), render("html")?)?;
        files::write(&folder.join("junit.xml"), self.page.junit()?)?;
        if let Some(page) = &self.private {
            page.save(folder.writable(true)?.path())?;
        }
        render("txt")
    }
}

impl Report {
    fn page(&self, finds: &[FindInFull]) -> Page {
        let mut page = Page::new("campaign", "", self.started);
        (page.seconds, page.finished) = (self.seconds, self.finished);
        page.facts.push(count(self.jobs as u64, "job"));
        page.facts.extend(match &self.shards[..] {
            [] => None,
            [shard] => Some(format!("shard {shard}")),
            many => Some(count(many.len() as u64, "shard")),
        });
        page.facts.extend(self.commit.iter().map(|commit| format!("commit {commit}")));
        page.facts.extend([self.toolchain.clone(), format!("sanitizer: {}", self.sanitizer)]);
        page.is_untested = self.is_untested();
        page.finds = finds.iter().map(|find| find.card.clone()).collect();
        self.add_tiles(&mut page, finds);
        if !self.problems.is_empty() {
            page.alarms.push(count(self.problems.len() as u64, "problem"));
        }
        self.problems.iter().for_each(|line| page.notice(Tone::Unsure, "Problem", line));
        self.notes.iter().for_each(|line| page.notice(Tone::Plain, "Note", line));
        if let Some(Verdicts { lists, usable, degraded, unusable }) = self.lists {
            let (lists, usable) = (count(lists, "list"), count(usable, "tool"));
            let line = format!(
                "{lists} judged: {usable} usable, {degraded} degraded, {unusable} unusable"
            );
            page.notice(Tone::Plain, "Your lists", line);
        }
        page
    }

    fn add_tiles(&self, page: &mut Page, finds: &[FindInFull]) {
        let (runs, seconds) =
            (self.night().runs, self.targets.iter().map(|it| it.seconds).sum::<f64>());
        let judged = runs.saturating_sub(self.targets.iter().map(|it| it.glanced).sum());
        let rate = HumanCount((judged as f64 / seconds.max(1.0)) as u64);
        page.tile("Runs", HumanCount(runs), format_args!("{rate} fully judged in a CPU second"));
        let checks = self.oracles.oracles.values().map(|tally| tally.checked).sum();
        let oracles = count(self.oracles.oracles.len() as u64, "oracle");
        page.tile("Oracle checks", HumanCount(checks), format_args!("by {oracles}"));
        let gain = self.corpus.inputs.cast_signed() - self.corpus_before.inputs.cast_signed();
        let remark = format!("{gain:+} tonight, {} in all", DecimalBytes(self.corpus.bytes));
        page.tile("Inputs kept", HumanCount(self.corpus.inputs), remark);
        let fixed = finds.iter().filter(|it| it.status == Status::Fixed).count();
        page.tile("Open finds", finds.len() - fixed, format_args!("{fixed} fixed tonight"));
    }
}

impl FindInFull {
    fn new(find: &Find, folder: &Folder, project: &Project) -> Result<Self> {
        let (lead, Example { input, failure }) = (find.lead(), &find.lead().example);
        let path = folder.file_of(&find.id, lead);
        // Beside an input in bytes lies the list that it stands for, if there is one.
        let list =
            Some(path.with_extension("json")).filter(|list| !lead.is_missing && list.exists());
        let case = match &list {
            Some(list) if input.form == Form::Bytes => Some(files::read(list)?),
            _ => {
                (!lead.is_missing).then(|| toolsieve_engine::sealed::split(&input.bytes).0.to_vec())
            }
        };
        let reproduce = project.reproduce_command(&input.target, &path);
        let mut card = Card::of(find).remark(format_args!("in {}", input.target));
        if let Some(case) = &case {
            card = card.field(count(case.len() as u64, "byte"), excerpt(case));
        }
        card = if find.is_open() { card.field("Reproduce", &reproduce) } else { card };
        Ok(Self {
            id: find.id.clone(),
            cause: failure.cause.clone(),
            detail: failure.detail.clone(),
            status: find.status,
            reason: find.reason.clone(),
            repeatable: find.unrepeatable.is_none(),
            target: input.target.clone(),
            private: input.private,
            first_seen: find.first_seen,
            changed: find.changed,
            case_bytes: case.as_ref().map(Vec::len),
            case: case.as_deref().map(excerpt),
            reproduce,
            keep: list.filter(|_| !input.private).and_then(|list| project.keep_command(&list)),
            card: if find.status.is_news() { card } else { card.folded() },
        })
    }
}
