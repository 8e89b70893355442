//! A running converter: a schema goes in, and every way in which it fails comes out.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolsieve_core::export::Provider;
use toolsieve_engine::{Adapter, Failure, Reply, excerpt, files};
use toolsieve_oracles::converter::{Judge, Shape};

use super::case::Case;
use super::kind::Kind;
use super::program::{Program, request};

const MEMORY_BYTES: u64 = 1_000_000_000;
/// An output of this size is out of proportion to any input that is sent.
pub(super) const OUTPUT_BYTES: usize = 20_000_000;

/// What the flags say about the converter.
pub(super) struct Setup {
    pub(super) program: Program,
    pub(super) whole_tool: bool,
    pub(super) provider: Option<Provider>,
    pub(super) judge: Judge,
    pub(super) refusals: Vec<String>,
    /// The kinds that count.
    pub(super) kinds: Vec<Kind>,
    pub(super) hostile: bool,
    pub(super) timeout: Duration,
}

impl Setup {
    pub(super) fn counts(&self, failure: &Failure) -> bool {
        Kind::of(&failure.cause).is_some_and(|kind| self.kinds.contains(&kind))
    }
}

pub(super) struct Converter<'a> {
    pub(super) setup: &'a Setup,
    pub(super) adapter: Adapter,
    /// See [`Reproducer::call`](super::program::Reproducer::call).
    pub(super) call: String,
}

/// What came of one schema, before its meaning is judged.
pub(super) enum Conversion {
    Output(Box<RawValue>),
    Refused,
    Failed(Failure),
}

/// What came of one case.
#[derive(Clone, Default)]
pub(super) struct Outcome {
    /// Of every kind, also those that do not count.
    pub(super) failures: Vec<Failure>,
    pub(super) refused: bool,
    /// Whether the output's meaning was compared with the schema's.
    pub(super) compared: bool,
}

/// One line from the adapter.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    #[serde(alias = "tool", deserialize_with = "even_if_null")]
    schema: Option<Box<RawValue>>,
    refused: Option<Value>,
    invalid: Option<String>,
    error: Option<String>,
    /// The exception's class, and those above it.
    types: Vec<String>,
    at: Option<String>,
    /// What tells two errors at one place apart.
    source: Option<String>,
    call: String,
}

fn even_if_null<'de, D: Deserializer<'de>>(member: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(member).map(Some)
}

impl<'a> Converter<'a> {
    pub(super) fn new(setup: &'a Setup) -> Self {
        let greeting = request(&json!({"type": "object", "properties": {}}), setup.whole_tool);
        let adapter = setup.program.adapter().memory(MEMORY_BYTES).greeting(greeting);
        Converter { setup, adapter, call: String::new() }
    }

    pub(super) fn start(&mut self) -> Result<()> {
        let answer = Answer::read(&self.adapter.start()?)?;
        // Our own adapters load the function when they are greeted, and do not call it.
        if let (Some(error), Program::Python(_) | Program::Node(_)) =
            (answer.error, &self.setup.program)
        {
            bail!("{error}");
        }
        self.call = answer.call;
        Ok(())
    }

    pub(super) fn convert(&mut self, schema: &Value, deadline: Duration) -> Result<Conversion> {
        let request = request(schema, self.setup.whole_tool);
        let failed = |kind: &str, detail: &str| {
            let needs = Shape::of(schema).name();
            let cause = format!("{kind}/{}", if needs.is_empty() { "any" } else { &needs });
            Failure::new(cause, detail).with_symptom(kind)
        };
        let line = match self.adapter.ask_within(request.as_bytes(), deadline)? {
            Reply::Line(line) if line.len() < OUTPUT_BYTES.max(16 * request.len()) => line,
            Reply::Line(line) => {
                let detail = format!("it gave {} MB of output", line.len() / 1_000_000);
                return Ok(Conversion::Failed(failed("grew", &detail)));
            }
            Reply::OutOfMemory(how) => return Ok(Conversion::Failed(failed("grew", &how))),
            Reply::Crashed(how) => return Ok(Conversion::Failed(failed("crashed", &how))),
            Reply::Hung(how) => return Ok(Conversion::Failed(failed("hung", &how).hang())),
        };
        let answer = Answer::read(&line)?;
        Ok(match answer {
            Answer { error: Some(ref error), .. } => {
                let declares = |text: &String| answer.types.contains(text) || error.contains(text);
                match self.setup.refusals.iter().any(declares) {
                    true => Conversion::Refused,
                    false => Conversion::Failed(Failure::new(answer.cause(error), error)),
                }
            }
            Answer { refused: Some(_), .. } => Conversion::Refused,
            Answer { invalid: Some(why), .. } => Conversion::Failed(failed(
                "invalid/not-json",
                &format!("the output is no JSON: {why}"),
            )),
            Answer { schema: Some(output), .. } => Conversion::Output(output),
            _ => bail!("the adapter answered with no schema, error or refusal: {}", excerpt(&line)),
        })
    }

    pub(super) fn try_case(&mut self, case: &Case, deadline: Duration) -> Result<Outcome> {
        let output = match self.convert(&case.schema, deadline)? {
            Conversion::Refused => return Ok(Outcome { refused: true, ..Outcome::default() }),
            Conversion::Failed(it) => {
                return Ok(Outcome { failures: vec![it], ..Outcome::default() });
            }
            Conversion::Output(_) if self.setup.hostile => return Ok(Outcome::default()),
            Conversion::Output(output) => output,
        };
        // It is sound JSON, so only its depth or a number past all range can stop this.
        let Ok(output) = serde_json::from_str(output.get()) else { return Ok(Outcome::default()) };
        let verdict = self.setup.judge.judge(&case.schema, &case.values, &output);
        let failures = verdict.faults.iter().map(|fault| {
            Failure::new(fault.cause(&case.schema), &fault.message)
                .with_symptom(fault.symptom())
                .with_evidence(json!({"output": output, "value": fault.value}))
        });
        Ok(Outcome { failures: failures.collect(), refused: false, compared: verdict.compared })
    }
}

impl Answer {
    fn read(line: &[u8]) -> Result<Answer> {
        let context = || format!("cannot read the adapter's answer {}", excerpt(line.trim_ascii()));
        serde_json::from_slice(line).with_context(context)
    }

    /// An exception is known by its place. With none given, its message has to do.
    fn cause(&self, error: &str) -> String {
        let class = self.types.first().map_or("error", String::as_str);
        let Some(at) = self.at.as_deref().filter(|at| !at.is_empty()) else {
            let is_word = |word: &&str| word.trim_end_matches(':').chars().all(char::is_alphabetic);
            let words: Vec<_> = error.split_whitespace().take_while(is_word).take(8).collect();
            let words = words.join("-").replace(':', "");
            return format!("raised/{}", if words.is_empty() { class } else { &words });
        };
        match self.source.as_deref().filter(|source| !source.is_empty()) {
            Some(source) => format!("raised/{class}@{at}#{}", &files::hash(source.as_bytes())[..4]),
            None => format!("raised/{class}@{at}"),
        }
    }
}
