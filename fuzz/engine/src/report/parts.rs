//! What a page is made of.

use std::fmt;

use serde::Serialize;
use toolsieve_text::inert;

use crate::{Find, Role, Status};

/// How much something should worry the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// It is only worth knowing.
    Plain,
    /// All is well.
    Good,
    /// Part of the job was not done.
    Unsure,
    /// Someone has to act.
    Bad,
}

/// A find, as the page shows it.
#[derive(Clone, Debug, Serialize)]
pub struct Card {
    /// Where its find stands.
    pub status: Status,
    pub(super) cause: String,
    pub(super) detail: String,
    /// With what the finds under it have in common.
    pub(super) heading: (String, String),
    first_seen: Option<u64>,
    remarks: Vec<String>,
    pub(super) fields: Vec<(String, String)>,
    folded: bool,
}

impl Card {
    /// A card for a find that no [`Memory`](crate::Memory) holds.
    pub fn new(status: Status, cause: impl ToString, detail: impl ToString) -> Self {
        Self {
            status,
            cause: cause.to_string(),
            detail: detail.to_string(),
            heading: ("Finds".to_owned(), String::new()),
            first_seen: None,
            remarks: Vec::new(),
            fields: Vec::new(),
            folded: false,
        }
    }

    /// A card with all that the engine knows of a find, but for its input.
    pub fn of(find: &Find) -> Self {
        let mut card = Self::new(find.status, &find.failure().cause, &find.failure().detail);
        card.first_seen = Some(find.first_seen);
        card.remarks.push(find.id.clone());
        card.remarks.extend(match (find.unrepeatable, find.lead().role) {
            (Some(_), _) => Some("not repeatable from its input alone".to_owned()),
            (_, Role::Unshrunk) => Some("not shrunk yet".to_owned()),
            _ => None,
        });
        card.remarks.extend(find.lead().example.input.private.then(|| "from --lists".to_owned()));
        card.remarks.extend(find.reason.iter().map(|reason| format!("stays because: {reason}")));
        let others = find.others().into_iter().map(|it| &*it.example.failure.cause);
        let others = others.collect::<Vec<_>>().join(", ");
        if others.is_empty() { card } else { card.field("Also", others) }
    }

    /// Puts it under another heading than `Finds`, and says what all those have in common.
    #[must_use]
    pub fn under(self, heading: &str, about: &str) -> Self {
        Self { heading: (heading.into(), about.into()), ..self }
    }

    /// Adds a few words beside the cause.
    #[must_use]
    pub fn remark(mut self, remark: impl ToString) -> Self {
        self.remarks.push(remark.to_string());
        self
    }

    /// Adds code or data, which keeps its line ends.
    #[must_use]
    pub fn field(mut self, label: impl ToString, text: impl ToString) -> Self {
        self.fields.push((label.to_string(), text.to_string()));
        self
    }

    /// Shows only one line of it, until the reader asks for more.
    #[must_use]
    pub fn folded(self) -> Self {
        Self { folded: true, ..self }
    }
}

/// Rows of text under a title.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    title: String,
    about: String,
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    folded: bool,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(
        title: impl ToString,
        about: impl ToString,
        columns: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let (title, about) = (title.to_string(), about.to_string());
        Self { title, about, columns: texts(columns), rows: Vec::new(), folded: false }
    }

    /// Adds a row.
    #[must_use]
    pub fn row(mut self, cells: impl IntoIterator<Item = impl ToString>) -> Self {
        self.rows.push(texts(cells));
        self
    }

    /// Shows only its title, until the reader asks for more.
    #[must_use]
    pub fn folded(self) -> Self {
        Self { folded: true, ..self }
    }
}

/// Its columns, for a terminal.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = || [&self.columns].into_iter().chain(&self.rows);
        let width = |at| rows().filter_map(|row| row.get(at)).map(String::len).max().unwrap_or(0);
        rows().try_for_each(|row| {
            let cells = row.iter().enumerate().map(|(at, it)| format!("{it:0$}", width(at) + 2));
            writeln!(f, "{}", inert::terminal(String::from_iter(cells).trim_end()))
        })
    }
}

fn texts(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// A test case of JUnit.
#[derive(Clone, Debug, Serialize)]
pub struct Test {
    suite: String,
    name: String,
    status: Status,
    kind: String,
    message: String,
    body: String,
}

impl Test {
    /// One that passes.
    pub fn new(suite: impl ToString, name: impl ToString) -> Self {
        let [kind, message, body] = <[String; 3]>::default();
        let (suite, name) = (suite.to_string(), name.to_string());
        Self { suite, name, status: Status::Fixed, kind, message, body }
    }

    /// Makes it fail if `status` is news, and be skipped if it is known.
    #[must_use]
    pub fn failing(self, status: Status, kind: &str, message: &str, body: &str) -> Self {
        Self { status, kind: kind.into(), message: message.into(), body: body.into(), ..self }
    }
}
