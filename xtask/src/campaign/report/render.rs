//! From the report to its four forms. Every value passes through one formatter that makes it
//! inert, so a template cannot forget to.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;
use toolsieve_core::inert;

use super::chart::Chart;
use super::{FILE, Report, filters};
use crate::campaign::state::{Find, Night, State, Status, write_versioned};
use crate::fuzz::Folder;
use crate::support::files;
use crate::triage;

const TEMPLATES: [(&str, &str); 6] = [
    ("report.html", include_str!("templates/report.html")),
    ("charts.html", include_str!("templates/charts.html")),
    ("report.css", include_str!("templates/report.css")),
    ("report.md", include_str!("templates/report.md")),
    ("summary.txt", include_str!("templates/summary.txt")),
    ("words", include_str!("templates/words.jinja")),
];
const NIGHTS_SHOWN: usize = 90;

/// The report, with what the state adds to it.
#[derive(Serialize)]
struct Whole<'a> {
    #[serde(flatten)]
    report: &'a Report,
    finds: Vec<FindInFull<'a>>,
    nights: &'a [Night],
}

#[derive(Serialize)]
struct FindInFull<'a> {
    #[serde(flatten)]
    find: &'a Find,
    /// The start of the shrunk case.
    case: Option<String>,
    case_bytes: Option<usize>,
    reproduce: Option<String>,
    keep: Option<String>,
}

impl Report {
    pub(crate) fn write(&self, state: &State, folder: &Folder) -> Result<()> {
        let whole = self.whole(state, folder)?;
        write_versioned(&folder.join(FILE), &whole)?;
        for name in ["report.md", "report.html"] {
            files::write(&folder.join(name), whole.render(name, folder)?)?;
        }
        Ok(())
    }

    pub(crate) fn summary(&self, state: &State, folder: &Folder) -> Result<String> {
        self.whole(state, folder)?.render("summary.txt", folder)
    }

    fn whole<'a>(&'a self, state: &'a State, folder: &Folder) -> Result<Whole<'a>> {
        // A fixed find is told once; the state remembers it for ever.
        let is_told = |find: &&Find| find.status != Status::Fixed || find.changed >= self.started;
        let finds = state.finds.iter().filter(is_told).map(|find| FindInFull::new(find, folder));
        let nights = &state.nights[state.nights.len().saturating_sub(NIGHTS_SHOWN)..];
        Ok(Whole { report: self, finds: finds.collect::<Result<_>>()?, nights })
    }
}

impl<'a> FindInFull<'a> {
    fn new(find: &'a Find, folder: &Folder) -> Result<Self> {
        let files = find.case(folder);
        let case = files.readable().map(|path| files::read(path)).transpose()?;
        let input = find.inputs(folder).into_iter().next();
        Ok(Self {
            find,
            case_bytes: case.as_ref().map(Vec::len),
            case: case.as_deref().map(triage::excerpt),
            reproduce: input.map(|path| triage::reproduce_command(&find.target, &path)),
            keep: (files.list.exists() && !find.private).then(|| triage::keep_command(&files.list)),
        })
    }
}

impl Whole<'_> {
    fn render(&self, name: &str, folder: &Folder) -> Result<String> {
        let report = self.report;
        let trends = report.latency.iter().flat_map(|latency| &latency.trends);
        let charts = context! {
            coverage => Serde(report.targets.iter().map(Chart::of_coverage).collect::<Vec<_>>()),
            latency => Serde(trends.map(Chart::of_latency).collect::<Vec<_>>()),
            inputs => Serde(Chart::of_nights(self.nights, |night| night.corpus.inputs)),
            edges => Serde(Chart::of_nights(self.nights, |night| night.edges)),
            runs => Serde(Chart::of_nights(self.nights, |night| night.runs)),
        };
        let paths = context! {
            page => files::as_argument(&folder.join("report.html")),
            accept => accept_command(folder),
        };
        let context =
            context! { it => Serde(self), tonight => Serde(report.night()), charts, paths };
        Ok(templates(name.ends_with(".txt"))?.get_template(name)?.render(context)?)
    }
}

fn accept_command(folder: &Folder) -> String {
    let dir = format!(" --dir {}", files::as_argument(&folder.join("")));
    format!("cargo xtask corpus accept{}", if folder.is(&Folder::usual()) { "" } else { &dir })
}

fn templates(for_terminal: bool) -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    templates.set_syntax(
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
    );
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    // With escaping on, what a macro returns is marked safe, and so is not made inert twice.
    templates.set_auto_escape_callback(|_| minijinja::AutoEscape::Html);
    templates.set_formatter(move |out, _, value| {
        let text = value.to_string();
        Ok(match value.as_str() {
            Some(_) if value.is_safe() => out.write_str(&text),
            _ if for_terminal => out.write_str(&inert::terminal(&text)),
            _ if value.is_number() => out.write_str(&text),
            _ => out.write_str(&inert::markup(&text)),
        }?)
    });
    filters::add_to(&mut templates);
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    Ok(templates)
}
