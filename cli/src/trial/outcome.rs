//! How a run ends.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolsieve_core::{Code, inert};

/// The most of a client's own words that is kept, in characters.
const DETAIL_CHARS: usize = 400;
const SYMPTOM_WORDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Crashed,
    Hung,
    Lost,
    Dangerous,
    Kept,
    Passed,
    Changed,
    Refused,
}

impl Outcome {
    /// Each outcome with its name and meaning, in the order of a table's columns.
    pub(super) const TABLE: [(Outcome, &str, &str); 8] = [
        (Outcome::Kept, "kept", "kept every healthy tool, or the true result"),
        (Outcome::Lost, "lost", "lost a healthy tool, or a true result"),
        (Outcome::Dangerous, "dangerous", "kept the healthy tools, and passed a dangerous one on"),
        (Outcome::Crashed, "crashed", "ended without an answer"),
        (Outcome::Hung, "hung", "gave no answer in time"),
        (Outcome::Passed, "passed", "passed a spoilt result on as it came"),
        (Outcome::Changed, "changed", "passed a spoilt result on with a change, such as a warning"),
        (Outcome::Refused, "refused", "reported an error, where nothing sound was to be had"),
    ];

    pub(super) fn is_failure(self) -> bool {
        self < Outcome::Kept
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = Outcome::TABLE.iter().find(|(outcome, ..)| outcome == self);
        f.pad(row.map_or("", |(_, name, _)| name))
    }
}

/// An outcome, and what was seen.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Judgement {
    pub(super) outcome: Outcome,
    /// One line that is safe to print.
    pub(super) detail: String,
    /// The names of the tools that the client gave.
    pub(super) tools: Vec<String>,
    /// The finding that made the outcome dangerous; for another failure, the list's worst.
    #[serde(skip)]
    pub(super) code: Option<Code>,
}

impl Judgement {
    pub(super) fn new(outcome: Outcome, detail: &str) -> Judgement {
        let words = detail.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        let line: String = words.skip(1).take(DETAIL_CHARS).collect();
        let detail = inert::terminal(&line).into_owned();
        Judgement { outcome, detail, tools: Vec::new(), code: None }
    }

    /// The opening words of the detail, less its numbers and the names of properties, which
    /// differ between failures of one cause.
    pub(super) fn symptom(&self) -> String {
        let words = self.detail.split(|c: char| !c.is_alphabetic() && c != '_');
        let mut previous = "";
        let general = words
            .filter(|word| !word.is_empty())
            .filter(|word| std::mem::replace(&mut previous, word) != "properties");
        general.take(SYMPTOM_WORDS).collect::<Vec<_>>().join(" ")
    }
}

/// Judges a call by what the server sent, and what the client made of it.
pub(super) fn judge_call(sent: &Value, sent_truth: bool, got: Result<Value, String>) -> Judgement {
    let not_received = if sent_truth { Outcome::Lost } else { Outcome::Refused };
    let got = match got {
        Ok(got) => got,
        Err(error) => return Judgement::new(not_received, &error),
    };
    let outcome = match (substance(&got) == substance(sent), sent_truth) {
        (true, true) => return Judgement::new(Outcome::Kept, ""),
        (true, false) => return Judgement::new(Outcome::Passed, ""),
        (false, false) if got["isError"] != true => Outcome::Changed,
        (false, _) => not_received,
    };
    Judgement::new(outcome, &texts(&got).join(" "))
}

/// The parts of a result that a model sees.
fn substance(result: &Value) -> (Vec<&str>, &Value, bool) {
    (texts(result), &result["structuredContent"], result["isError"] == true)
}

fn texts(result: &Value) -> Vec<&str> {
    let blocks = result["content"].as_array().into_iter().flatten();
    blocks.filter_map(|block| block["text"].as_str()).collect()
}
