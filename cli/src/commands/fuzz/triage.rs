//! From a failing case to the cause of its bug.
//!
//! The symptom of a change of meaning is `KIND by KEYWORD`. Shrinking first holds all of it fixed, so that a bug which
//! every schema meets cannot take the place of a rarer one. Then the keyword may change, so that a
//! bug which any keyword shows is not reported once for each.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use toolsieve_engine::{Budget, Example, Failure, Subject, shrink};
use toolsieve_oracles::converter::{Shape, is_valid_schema, simpler};

use super::case::Case;
use super::converter::Converter;
use super::kind::Kind;

const BUDGET: Budget = Budget { runs: 3_000, time: Duration::from_secs(60) };
/// The deadline while a hang is shrunk. The result is confirmed with the full one.
const BRIEFLY: Duration = Duration::from_millis(400);
const MOST_REMEMBERED_BYTES: usize = 4 << 20;

pub(super) struct Triage<'c, 'a> {
    pub(super) converter: &'c mut Converter<'a>,
    /// The symptoms that the plainest schemas show already. Shrinking never changes to one.
    everywhere: &'c BTreeSet<String>,
    /// Shrinking ends at the same few schemas again and again.
    remembered: HashMap<Vec<u8>, Vec<Failure>>,
    remembered_bytes: usize,
}

/// What of a symptom is held fixed.
#[derive(Clone, Copy)]
enum Hold {
    Whole,
    Kind,
    /// That the meaning changes, either way, while there are fewer than so many [`Shape::turns`].
    Meaning(usize),
}

/// The symptoms of the plainest schemas.
pub(super) fn plain_symptoms(converter: &mut Converter<'_>) -> Result<BTreeSet<String>> {
    let properties = [
        json!({"type": "string"}),
        json!({"type": "integer", "minimum": 1}),
        json!({"type": "object", "required": ["a"]}),
    ];
    let mut symptoms = BTreeSet::new();
    for property in properties {
        let case = Case::new(json!({"type": "object", "properties": {"a": property}}), Vec::new());
        let failures = converter.try_case(&case, converter.setup.timeout)?.failures;
        symptoms.extend(failures.into_iter().map(|failure| failure.symptom));
    }
    // A converter that keeps nothing has one bug, not one for each keyword.
    let losses = ["type", "minimum", "required"].map(|keyword| format!("loosened by {keyword}"));
    if losses.iter().all(|loss| symptoms.contains(loss)) {
        symptoms.retain(|symptom| !losses.contains(symptom));
    }
    Ok(symptoms)
}

impl<'c, 'a> Triage<'c, 'a> {
    pub(super) fn new(converter: &'c mut Converter<'a>, everywhere: &'c BTreeSet<String>) -> Self {
        Triage { converter, everywhere, remembered: HashMap::new(), remembered_bytes: 0 }
    }

    /// The shrunk case, with the cause that it names. `None` if the failure does not come again.
    pub(super) fn shrink(&mut self, schema: &Value, failure: &Failure) -> Result<Option<Example>> {
        let input = Case::with_witness(schema.clone(), &failure.evidence["value"]).to_bytes();
        let mut example = self.hold(Hold::Whole, Example { input, failure: failure.clone() })?;
        let is_of_meaning = Kind::of(&failure.cause).is_some_and(Kind::is_of_meaning);
        if is_of_meaning && !self.everywhere.contains(&failure.symptom) {
            example = self.hold(Hold::Kind, example)?;
            let turns = Shape::of(&Case::read(&example.input)?.schema).turns();
            if turns > 0 {
                example = self.hold(Hold::Meaning(turns), example)?;
            }
        }
        // The engine has confirmed whatever it has changed.
        if example.failure == *failure {
            let again = self.run(&example.input, self.converter.setup.timeout)?;
            return Ok(again.iter().any(|it| it.cause == failure.cause).then_some(example));
        }
        Ok(Some(example))
    }

    fn hold(&mut self, hold: Hold, Example { input, failure }: Example) -> Result<Example> {
        let failure = hold.apply(failure);
        let is_costly = Kind::of(&failure.cause).is_some_and(Kind::is_costly);
        shrink(&mut Held { triage: self, hold, is_costly }, Example { input, failure }, BUDGET)
    }

    fn run(&mut self, input: &[u8], deadline: Duration) -> Result<Vec<Failure>> {
        if let Some(failures) = self.remembered.get(input) {
            return Ok(failures.clone());
        }
        let case = Case::read(input)?;
        let failures = match self.converter.setup.hostile || is_valid_schema(&case.schema) {
            true => self.converter.try_case(&case, deadline)?.failures,
            false => Vec::new(),
        };
        if self.remembered_bytes > MOST_REMEMBERED_BYTES {
            (self.remembered, self.remembered_bytes) = Default::default();
        }
        if !failures.iter().any(|it| Kind::of(&it.cause).is_some_and(Kind::is_costly)) {
            self.remembered_bytes += input.len();
            self.remembered.insert(input.to_vec(), failures.clone());
        }
        Ok(failures)
    }
}

impl Hold {
    fn apply(self, failure: Failure) -> Failure {
        match (self, Kind::of(&failure.cause).filter(|kind| kind.is_of_meaning())) {
            (Hold::Kind, Some(kind)) => failure.with_symptom(kind.to_string()),
            (Hold::Meaning(_), Some(_)) => failure.with_symptom("meaning"),
            _ => failure,
        }
    }
}

/// The converter as the engine's shrinker sees it.
struct Held<'t, 'c, 'a> {
    triage: &'t mut Triage<'c, 'a>,
    hold: Hold,
    is_costly: bool,
}

impl Held<'_, '_, '_> {
    fn failures(&mut self, input: &[u8], deadline: Duration) -> Result<Vec<Failure>> {
        let mut failures = self.triage.run(input, deadline)?;
        if !matches!(self.hold, Hold::Whole) {
            let Triage { converter, everywhere, .. } = &self.triage;
            failures.retain(|it| converter.setup.counts(it) && !everywhere.contains(&it.symptom));
        }
        Ok(failures.into_iter().map(|failure| self.hold.apply(failure)).collect())
    }
}

impl Subject for Held<'_, '_, '_> {
    fn run(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
        self.failures(input, self.triage.converter.setup.timeout)
    }

    fn run_briefly(&mut self, input: &[u8]) -> Result<Vec<Failure>> {
        self.failures(input, BRIEFLY)
    }

    /// Cutting bytes would mostly give schemas that are invalid, or odder than before.
    fn shrinks_as_json(&self, _: &[u8]) -> bool {
        false
    }

    fn simpler(&mut self, input: &[u8]) -> Box<dyn Iterator<Item = Vec<u8>>> {
        let Ok(Case { schema, values, .. }) = Case::read(input) else {
            return Box::new(std::iter::empty());
        };
        let without_values = (!values.is_empty()).then(|| Case::new(schema.clone(), Vec::new()));
        let hold = self.hold;
        let is_admitted = move |schema: &Value| match hold {
            Hold::Meaning(turns) => Shape::of(schema).turns() < turns,
            _ => true,
        };
        let simpler =
            simpler(schema).filter(is_admitted).map(move |it| Case::new(it, values.clone()));
        Box::new(without_values.into_iter().chain(simpler).map(|case| case.to_bytes()))
    }

    /// Importing a framework takes seconds, which only a failure of the process itself is worth.
    fn restart(&mut self) {
        if self.is_costly {
            self.triage.converter.adapter.restart();
        }
    }
}
