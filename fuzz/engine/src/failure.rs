//! What comes of one input.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolsieve_text::inert;

const LONGEST_DETAIL: usize = 1_500;
const LONGEST_EXCERPT: usize = 1_200;
/// serde_json reads 128 levels, and a stored find must be read again.
const DEEPEST_EVIDENCE: usize = 100;
const GIST_WORDS: usize = 12;

/// One way in which an input fails.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// A label for people. It decides something only for a find whose input is missing.
    pub cause: String,
    /// What happened, as one line that is safe to print.
    pub detail: String,
    /// The way in which it fails, wherever the code moves. Its first word is its kind.
    pub symptom: String,
    /// Where in the code, if that is known. Places are compared only within one run.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub place: String,
    /// What it takes to meet it.
    pub cost: Cost,
    /// Whatever else the front wants to keep with the find.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub evidence: Value,
}

/// What meeting a failure takes, beside the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cost {
    /// Nothing.
    #[default]
    Run,
    /// The subject's process, which is slow to start again.
    Process,
    /// The whole deadline, which a busy machine can also use up.
    Deadline,
}

impl Failure {
    /// A failure whose cause is `SYMPTOM` or `SYMPTOM@PLACE`.
    pub fn new(cause: impl AsRef<str>, detail: impl AsRef<str>) -> Self {
        let cause = inert::terminal(cause.as_ref()).into_owned();
        let detail: String = detail.as_ref().chars().take(LONGEST_DETAIL).collect();
        let (symptom, place) = cause.split_once('@').unwrap_or((&cause, ""));
        let (symptom, place) = (symptom.to_owned(), place.to_owned());
        Self { cause, detail: inert::terminal(&detail).into(), symptom, place, ..Self::default() }
    }

    /// For a cause that says more than the symptom, such as what the input has.
    #[must_use]
    pub fn with_symptom(self, symptom: impl Into<String>) -> Self {
        Self { symptom: symptom.into(), ..self }
    }

    /// Adds evidence. What lies more than 100 levels deep in it is replaced by `"…"`.
    #[must_use]
    pub fn with_evidence(self, mut evidence: Value) -> Self {
        cut_below(&mut evidence, DEEPEST_EVIDENCE);
        Self { evidence, ..self }
    }

    /// Sets what it takes to meet it.
    #[must_use]
    pub fn costing(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    /// The first word of its symptom, such as `raised`.
    pub fn kind(&self) -> &str {
        self.symptom.split(['/', ' ']).next().unwrap_or_default()
    }

    /// Whether the two have one symptom and one place.
    pub fn is_like(&self, other: &Failure) -> bool {
        self.symptom == other.symptom && self.place == other.place
    }

    /// Whether it has the symptom of a `saved` one. The first format of a find knew only the kind.
    pub(crate) fn has_symptom_of(&self, saved: &Failure) -> bool {
        self.symptom == saved.symptom || self.kind() == saved.symptom
    }

    /// What its message says, less the numbers and the words that it quotes from `input`.
    pub fn gist(&self, input: &[u8]) -> String {
        let input = String::from_utf8_lossy(input).to_lowercase();
        let given: HashSet<_> = words(&input).collect();
        let detail = self.detail.to_lowercase();
        let own = detail.split_whitespace().flat_map(|token| {
            let is_prose = token.trim_end_matches([':', ',', '.']).chars().all(char::is_alphabetic);
            let given = &given;
            words(token).filter(move |word| is_prose || !given.contains(word))
        });
        let own = own.filter(|word| word.len() > 1 && word.chars().all(char::is_alphabetic));
        own.take(GIST_WORDS).collect::<Vec<_>>().join(" ")
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

fn cut_below(value: &mut Value, levels: usize) {
    match value {
        Value::Array(_) | Value::Object(_) if levels == 0 => *value = "…".into(),
        Value::Array(items) => items.iter_mut().for_each(|item| cut_below(item, levels - 1)),
        Value::Object(members) => members.values_mut().for_each(|it| cut_below(it, levels - 1)),
        _ => {}
    }
}

/// All that came of one input.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Every way in which it fails.
    pub failures: Vec<Failure>,
    /// How the symptoms start that could not be looked for. `""` stands for all.
    pub unjudged: Vec<String>,
    /// The subject declined the input on purpose. That is no failure, and no test either.
    pub refused: bool,
    /// Whatever else the front wants counted, over the inputs that are drawn.
    pub labels: Vec<String>,
}

impl Outcome {
    /// Every oracle got to its end, and found these.
    pub fn of(failures: impl IntoIterator<Item = Failure>) -> Self {
        Self { failures: failures.into_iter().collect(), ..Self::default() }
    }

    /// Nothing could be judged, because of this failure if there is one.
    pub fn stopped(failure: impl Into<Option<Failure>>) -> Self {
        Self { unjudged: vec![String::new()], ..Self::of(failure.into()) }
    }

    /// Keeps the failures that a change has brought: of each kind that is ruled out on the code
    /// `before` it. What was not judged there is not judged here.
    #[must_use]
    pub fn since(mut self, before: &Outcome) -> Self {
        self.failures.retain(|failure| {
            before.has_judged(&failure.symptom)
                && before.failures.iter().all(|old| old.kind() != failure.kind())
        });
        self.unjudged.extend(before.unjudged.iter().cloned());
        self
    }

    /// Whether every oracle has had its say.
    pub fn is_a_test(&self) -> bool {
        !self.refused && self.unjudged.is_empty()
    }

    /// Whether a failure with this symptom would have been seen.
    pub fn has_judged(&self, symptom: &str) -> bool {
        !self.unjudged.iter().any(|start| symptom.starts_with(start))
    }
}

/// The error with which work stops when the user asks for it.
#[derive(Clone, Copy, Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// The start of an input as one line that is safe to print. Bytes that are not UTF-8 show as `\xNN`.
pub fn excerpt(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes[..bytes.len().min(LONGEST_EXCERPT)].utf8_chunks() {
        text += &inert::terminal(chunk.valid());
        text += &chunk.invalid().escape_ascii().to_string();
    }
    if bytes.len() > LONGEST_EXCERPT { text + " …" } else { text }
}
