//! One page that says what a run found, as HTML, Markdown and JUnit, and for a terminal.

mod filters;
mod parts;
mod render;

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::parts::{Card, Table, Test, Tone};
use crate::{Search, Status, files};

/// A figure with its noun, such as `1 job` or `2,048 bytes`.
pub fn count(figure: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(figure), if figure == 1 { "" } else { "s" })
}

/// A report. All text is given as it is, and is made inert when the page is written.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Page {
    command: String,
    subject: String,
    started: u64,
    version: &'static str,
    /// What the inputs were drawn from.
    pub seed: Option<u64>,
    /// How long the run took.
    pub seconds: u64,
    /// False while the run goes on, and for good if it was interrupted.
    pub finished: bool,
    /// Whether no input got past every oracle, so that finding nothing says nothing.
    pub is_untested: bool,
    /// More about the setting, a few words each.
    pub facts: Vec<String>,
    /// What the headline names beside the finds, such as `1 problem`.
    pub alarms: Vec<String>,
    /// One for each bug. Those with one heading are shown together.
    pub finds: Vec<Card>,
    /// They follow the finds.
    pub tables: Vec<Table>,
    /// JUnit's test cases. If there are none, each find is one.
    pub tests: Vec<Test>,
    today: Vec<Value>,
    tiles: Vec<Value>,
    notices: Vec<Value>,
    /// The worst tone of the notices.
    worst: Option<Tone>,
}

impl Page {
    /// The page of a `command`, such as `trial`, that began at `started` seconds since 1970.
    pub fn new(command: impl Into<String>, subject: impl Into<String>, started: u64) -> Self {
        let (command, subject) = (command.into(), subject.into());
        Self { command, subject, started, version: env!("CARGO_PKG_VERSION"), ..Self::default() }
    }

    /// Adds to what the reader should do today, with which the page starts. `command` may be empty.
    pub fn todo(&mut self, text: impl ToString, command: impl ToString) {
        self.today.push(json!({"text": text.to_string(), "command": command.to_string()}));
    }

    /// Says which failures a search could not take to a find.
    pub fn tell_loose_ends(&mut self, search: &Search) {
        let waiting = search.unexplained().len() as u64;
        if waiting > 0 {
            let failures = count(waiting, "failure");
            let text =
                format!("There was no time to shrink {failures}. The next run starts there.");
            self.notice(Tone::Unsure, "Unidentified", text);
        }
        for (cause, times) in search.tally().set_aside {
            let text = format!("{cause} came {}, and not when it ran again", count(times, "time"));
            self.notice(Tone::Plain, "Set aside", text);
        }
    }

    /// Adds a figure to the row at the top.
    pub fn tile(&mut self, label: impl ToString, figure: impl ToString, remark: impl ToString) {
        let (label, figure, remark) = (label.to_string(), figure.to_string(), remark.to_string());
        self.tiles.push(json!({"label": label, "figure": figure, "remark": remark}));
    }

    /// Adds a line above the finds. The worst tone of all colours the headline.
    pub fn notice(&mut self, tone: Tone, label: impl ToString, text: impl ToString) {
        let (label, text) = (label.to_string(), text.to_string());
        self.notices.push(json!({"tone": tone, "label": label, "text": text}));
        self.worst = self.worst.max(Some(tone));
    }

    /// What there is to act on, in a few words.
    pub fn headline(&self) -> String {
        let count = |status| match self.finds.iter().filter(|it| it.status == status).count() {
            0 => None,
            1 => Some(format!("1 {status} find")),
            many => Some(format!("{many} {status} finds")),
        };
        let news = [Status::Regressed, Status::New].into_iter().filter_map(count);
        let line = news.chain(self.alarms.iter().cloned()).collect::<Vec<_>>().join(", ");
        match line.chars().next() {
            Some(first) => first.to_uppercase().chain(line.chars().skip(1)).collect(),
            None if self.is_untested => "Nothing was tested".to_owned(),
            None if self.finished => "Nothing new".to_owned(),
            None => "Nothing new so far".to_owned(),
        }
    }

    /// Whether a find is news, or a notice has a bad tone.
    pub fn has_news(&self) -> bool {
        self.tone() == Tone::Bad
    }

    fn tone(&self) -> Tone {
        let own = match self.finds.iter().any(|find| find.status.is_news()) {
            true => Tone::Bad,
            false if self.finished && !self.is_untested => Tone::Good,
            false => Tone::Unsure,
        };
        own.max(self.worst.unwrap_or(own))
    }

    /// The page as JUnit's XML. News fails, and what is known is skipped.
    pub fn junit(&self) -> Result<String> {
        self.render("junit.xml", &[], &())
    }

    /// The finds, the notices and the headline, for a terminal.
    pub fn text(&self) -> Result<String> {
        self.render("page.txt", &[], &())
    }

    /// Writes `report.html`, which is one file with no script, `report.md` and `junit.xml`.
    pub fn save(&self, dir: impl AsRef<Path>) -> Result<()> {
        files::write(&dir.as_ref().join("report.html"), self.render("page.html", &[], &())?)?;
        files::write(&dir.as_ref().join("report.md"), self.render("page.md", &[], &())?)?;
        files::write(&dir.as_ref().join("junit.xml"), self.junit()?)
    }
}
