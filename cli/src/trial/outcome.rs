//! How a run ends.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use toolsieve_core::{Code, inert};
use toolsieve_engine::{Cost, Failure};

/// The most of a client's own words that is kept, in characters.
const DETAIL_CHARS: usize = 400;
const SYMPTOM_WORDS: usize = 16;
/// A client that gives way to rubbish has one thing to mend, however many words it has for it.
const RUBBISH_WORDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Crashed,
    Hung,
    Lost,
    Unfaithful,
    Dangerous,
    Invalid,
    #[value(skip)]
    Kept,
    Passed,
    Changed,
    Refused,
}

impl Outcome {
    /// Those that fail a trial, unless others are chosen.
    pub(crate) const FAILING: [Outcome; 5] =
        [Outcome::Crashed, Outcome::Hung, Outcome::Lost, Outcome::Unfaithful, Outcome::Dangerous];

    /// Each outcome with its meaning, in the order of a table's columns.
    pub(super) const TABLE: [(Outcome, &str); 10] = [
        (Outcome::Kept, "kept every healthy tool, or the true result"),
        (Outcome::Lost, "lost a healthy tool or a true result, or threw on a usable tool"),
        (Outcome::Unfaithful, "changed which values a healthy tool takes"),
        (Outcome::Dangerous, "kept the healthy tools, and passed a dangerous one on"),
        (Outcome::Invalid, "passed on a tool that is not valid"),
        (Outcome::Crashed, "ended without an answer"),
        (Outcome::Hung, "gave no answer in time"),
        (Outcome::Passed, "passed a spoilt result on as it came"),
        (Outcome::Changed, "passed a spoilt result on with a change, such as a warning"),
        (Outcome::Refused, "reported an error, where nothing sound was to be had"),
    ];
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Who departed from the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Blame {
    /// What the server sent is valid in every revision of MCP
    Client,
    /// The server sent rubbish, or what only some revisions allow
    Server,
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Blame::Client { "client" } else { "server" })
    }
}

/// An outcome, and what was seen.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Judgement {
    pub(super) outcome: Outcome,
    /// None where all went well.
    pub(super) blame: Option<Blame>,
    /// One line that is safe to print.
    pub(super) detail: String,
    /// The names of the tools that the client gave.
    pub(super) tools: Vec<String>,
    /// The finding that made the outcome dangerous.
    #[serde(skip)]
    pub(super) code: Option<Code>,
    /// What stays the same in the detail when the list is another.
    #[serde(skip)]
    pub(super) symptom: String,
}

impl Judgement {
    pub(super) fn new(outcome: Outcome, detail: &str) -> Judgement {
        let words = detail.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        let line: String = words.skip(1).take(DETAIL_CHARS).collect();
        let symptom = if outcome == Outcome::Hung { "no answer".into() } else { symptom(&line) };
        let detail = inert::terminal(&line).into_owned();
        Judgement { outcome, blame: None, detail, tools: Vec::new(), code: None, symptom }
    }

    /// Its cause is `OUTCOME/BLAME/WORDS`. Its evidence is all the words, which shrinking holds fixed.
    pub(super) fn failure(&self) -> Failure {
        let Judgement { outcome, blame, symptom, detail, .. } = self;
        let blame = blame.unwrap_or(Blame::Client);
        let most = if blame == Blame::Server { RUBBISH_WORDS } else { SYMPTOM_WORDS };
        let words = symptom.split(' ').take(most).collect::<Vec<_>>().join(" ");
        let failure = Failure::new(format!("{outcome}/{blame}/{words}"), detail);
        let mut failure = failure.with_evidence(symptom.as_str().into());
        // So that a cause is one find, whether or not it can be repeated.
        failure.place.clone_from(&failure.cause);
        failure.costing(match outcome {
            Outcome::Hung => Cost::Deadline,
            Outcome::Crashed => Cost::Process,
            _ => Cost::Run,
        })
    }
}

/// The opening words of a message, less its numbers, its plurals of "error" and the names of
/// properties, which differ between failures of one cause.
fn symptom(message: &str) -> String {
    let words = message.split(|c: char| !c.is_alphabetic() && c != '_');
    let mut previous = "";
    let general = words
        .filter(|word| !word.is_empty())
        .filter(|word| std::mem::replace(&mut previous, word) != "properties")
        .map(|word| if word == "errors" { "error" } else { word });
    general.take(SYMPTOM_WORDS).collect::<Vec<_>>().join(" ")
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
