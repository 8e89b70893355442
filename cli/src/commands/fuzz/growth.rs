//! Families of valid schemas that scale, and the smallest of each that costs a converter too much.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Map, Value, json};
use toolsieve_engine::{Cost, Failure, Mode, Outcome};
use toolsieve_oracles::converter::Kind;

use super::converter::{Asking, Converter, OUTPUT_BYTES, gave};

const TIME: Duration = Duration::from_secs(1);
const MEMORY_BYTES: u64 = 100_000_000;
/// As deep as keeps a schema within the 64 levels that intake admits.
const LEVELS: usize = 28;

pub(super) struct Family {
    /// The families of one group meet the same bug, so they share the cause `grew/GROUP`.
    pub(super) group: &'static str,
    pub(super) about: &'static str,
    /// The largest size. Each level may double the cost, so those go up by one, and others double.
    most: usize,
    make: fn(usize) -> Value,
}

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    Family { group: "references", about: "each definition has two properties that refer to the next", most: LEVELS,
        make: |n| chain(n, |next| object([next.clone(), next])) },
    Family { group: "references", about: "each definition is a union of two references to the next", most: LEVELS,
        make: |n| chain(n, |next| json!({"anyOf": [next, {"type": "array", "items": next}]})) },
    Family { group: "references", about: "many properties refer to one wide definition", most: 2_048,
        make: |n| defining(object(vec![reference(0); n]), [object(vec![string(); n])]) },
    Family { group: "recursion", about: "every definition refers to every other", most: LEVELS,
        make: |n| defining(object([reference(0)]), vec![object((0..n).map(reference)); n]) },
    Family { group: "nesting", about: "objects within objects", most: LEVELS,
        make: |n| nested(n, |inner| object([inner])) },
    Family { group: "nesting", about: "arrays within arrays", most: LEVELS,
        make: |n| nested(n, |inner| json!({"type": "array", "items": inner})) },
    Family { group: "nesting", about: "unions within unions", most: LEVELS,
        make: |n| nested(n, |inner| json!({"anyOf": [inner, {"type": "null"}]})) },
    Family { group: "nesting", about: "`allOf` within `allOf`", most: LEVELS,
        make: |n| nested(n, |inner| json!({"allOf": [inner]})) },
    Family { group: "unions", about: "an `allOf` of unions", most: LEVELS,
        make: |n| object([json!({"allOf": many(n, |i| json!({"anyOf": [requiring(2 * i), requiring(2 * i + 1)]}))})]) },
    Family { group: "width", about: "many properties", most: 8_192,
        make: |n| object(vec![string(); n]) },
    Family { group: "width", about: "many definitions", most: 4_096,
        make: |n| defining(object((0..n).map(reference)), vec![string(); n]) },
    Family { group: "width", about: "a long enum", most: 32_768,
        make: |n| object([json!({"type": "string", "enum": many(n, |i| name(i).into())})]) },
    Family { group: "width", about: "a wide union", most: 4_096,
        make: |n| object([json!({"anyOf": many(n, |i| json!({"type": "string", "enum": [name(i)]}))})]) },
    Family { group: "text", about: "a long description", most: 262_144,
        make: |n| object([json!({"type": "string", "description": format!("a{}a", " ".repeat(n))})]) },
];

/// How far a family was scaled.
pub(super) struct Scaled {
    pub(super) family: &'static Family,
    /// The smallest schema that fails, or else the largest that was tried.
    pub(super) schema: Value,
    pub(super) outcome: Outcome,
}

impl Family {
    pub(super) fn cause(&self) -> String {
        format!("grew/{}", self.group)
    }

    /// Whether a find with this failure leaves nothing for this family to show.
    pub(super) fn is_shown_by(&self, failure: &Failure) -> bool {
        // References that are written out grow all the more where they go round.
        failure.cause == self.cause()
            || (self.group, &*failure.cause) == ("recursion", "grew/references")
    }

    /// `None` if there was no answer by the `end`.
    pub(super) fn scale(
        &'static self,
        converter: &mut Converter<'_>,
        end: Instant,
    ) -> Result<Option<Scaled>> {
        if Instant::now() >= end {
            return Ok(None);
        }
        let mut meter = Meter::new(converter, 1, Some(end))?;
        let (mut fine, mut size, mut smallest) = (0, 1, None);
        loop {
            let schema = (self.make)(size);
            let Some(mut outcome) = meter.convert(&schema)? else {
                return Ok(smallest.map(|(_, it)| it));
            };
            for failure in
                outcome.failures.iter_mut().filter(|it| ["grew", "hung"].contains(&it.kind()))
            {
                let (bytes, about) = (schema.to_string().len(), self.about);
                let detail = format!("{}, on {bytes} bytes: {about}", failure.detail);
                *failure = Failure::new(self.cause(), detail).costing(Cost::Process);
            }
            let (is_refused, scaled) = (outcome.refused, Scaled { family: self, schema, outcome });
            match size {
                _ if !scaled.outcome.failures.is_empty() => smallest = Some((size, scaled)),
                _ if smallest.is_some() => fine = size,
                _ if size == self.most || is_refused => return Ok(Some(scaled)),
                _ => (fine, size) = (size, if self.most == LEVELS { size + 1 } else { 2 * size }),
            }
            match smallest {
                // To within an eighth: each step costs about a second, and the clock is no finer.
                Some((fails, _)) if fails - fine > (fails / 8).max(1) => {
                    size = fine.midpoint(fails)
                }
                Some((_, scaled)) => return Ok(Some(scaled)),
                None => {}
            }
        }
    }
}

/// Whether `schema` costs too much, as it did. Half as much does, so that noise fixes nothing.
pub(super) fn replay(
    converter: &mut Converter<'_>,
    schema: &Value,
    was: &Failure,
) -> Result<Outcome> {
    let mut outcome = Meter::new(converter, 2, None)?.convert(schema)?.unwrap_or_default();
    let is_costly = outcome.failures.drain(..).any(|it| it.cost != Cost::Run);
    outcome.failures.extend(is_costly.then(|| was.clone()));
    // Its meaning is not looked at.
    outcome.unjudged.push(Kind::Narrowed.name().into());
    Ok(outcome)
}

/// Converts schemas, and fails those that cost too much.
struct Meter<'c, 'a> {
    converter: &'c mut Converter<'a>,
    /// By how much the limits are divided.
    strictness: u32,
    end: Option<Instant>,
    /// The process's memory before any of the large schemas.
    at_rest: u64,
    /// How long the last schema took.
    last: Duration,
}

impl<'c, 'a> Meter<'c, 'a> {
    fn new(
        converter: &'c mut Converter<'a>,
        strictness: u32,
        end: Option<Instant>,
    ) -> Result<Self> {
        converter.adapter.start()?;
        let at_rest = converter.adapter.peak_memory().unwrap_or(0);
        Ok(Meter { converter, strictness, end, at_rest, last: Duration::ZERO })
    }

    /// `None` if the end comes first.
    fn convert(&mut self, schema: &Value) -> Result<Option<Outcome>> {
        let Meter { ref mut converter, strictness, end, at_rest, .. } = *self;
        let is_over = || end.is_some_and(|end| Instant::now() >= end);
        // A schema that is cut off costs the search a new process, and each takes longer than the last.
        if end.is_some_and(|end| Instant::now() + self.last >= end) {
            return Ok(None);
        }
        converter.adapter.start()?;
        let (started, used) = (Instant::now(), converter.adapter.cpu_time());
        let deadline = converter.setup.timeout().max(5 * TIME);
        let deadline = end.map_or(deadline, |end| deadline.min(end - started));
        let asking = Asking { deadline, mode: Mode::Search, is_private: false };
        let (output, outcome) = match converter.ask(schema, &Value::Null, asking)? {
            Ok(answer) => (answer.schema.map_or(0, |it| it.get().len()), Outcome::default()),
            Err(outcome) => (0, outcome),
        };
        self.last = started.elapsed();
        if let Some(lost) = outcome.failures.iter().find(|it| it.cost != Cost::Run) {
            return Ok((lost.cost != Cost::Deadline || !is_over()).then_some(outcome));
        }
        // Processor time, where the system tells it, is the same on a busy machine.
        let spent = converter.adapter.cpu_time().zip(used);
        let time = spent.map_or(started.elapsed(), |(after, before)| after.saturating_sub(before));
        let memory = converter.adapter.peak_memory().unwrap_or(0).saturating_sub(at_rest);
        let cost = if memory >= MEMORY_BYTES / u64::from(strictness) {
            // The peak of a process never falls.
            converter.adapter.restart();
            format!("it took {} MB of memory", memory / 1_000_000)
        } else if time >= TIME / strictness {
            format!("it took {:.1} s", time.as_secs_f32())
        } else if output >= OUTPUT_BYTES / strictness as usize {
            gave(output)
        } else {
            return Ok(Some(outcome));
        };
        Ok(Some(Outcome::stopped(Failure::new("grew", cost).costing(Cost::Process))))
    }
}

fn name(number: usize) -> String {
    format!("p{number}")
}

fn many(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn string() -> Value {
    json!({"type": "string"})
}

fn reference(number: usize) -> Value {
    json!({"$ref": format!("#/$defs/{}", name(number))})
}

fn named(schemas: impl IntoIterator<Item = Value>) -> Map<String, Value> {
    schemas.into_iter().enumerate().map(|(number, schema)| (name(number), schema)).collect()
}

/// It requires all its properties, so that a converter for a strict mode takes it too.
fn object(properties: impl IntoIterator<Item = Value>) -> Value {
    let properties = named(properties);
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "required": required, "properties": properties})
}

fn requiring(number: usize) -> Value {
    json!({"type": "object", "properties": {name(number): string()}, "required": [name(number)]})
}

fn defining(mut root: Value, definitions: impl IntoIterator<Item = Value>) -> Value {
    root["$defs"] = named(definitions).into();
    root
}

fn chain(links: usize, link: impl Fn(Value) -> Value) -> Value {
    let definitions = (1..=links).map(|next| link(reference(next))).chain([string()]);
    defining(object([reference(0)]), definitions)
}

fn nested(levels: usize, around: impl Fn(Value) -> Value) -> Value {
    object([(0..levels).fold(string(), |inner, _| around(inner))])
}

#[test]
fn every_family_is_valid_and_stays_within_what_intake_admits() {
    for family in FAMILIES {
        let is_valid = toolsieve_oracles::converter::is_valid_schema(&(family.make)(3));
        assert!(is_valid, "{}", family.about);
        let largest = (family.make)(family.most).to_string();
        assert!(largest.len() < 400_000, "{}: {} bytes", family.about, largest.len());
    }
}
