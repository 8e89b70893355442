//! What a subject is asked in each role, and how its answers are judged.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use toolsieve_engine::{Cost, Failure, Mode, Outcome, excerpt};
use toolsieve_judge::Schema;
use toolsieve_judge::json::{Json, Spelling, nearest};
use toolsieve_oracles::converter::{Kind, Promise, Questions, Verdict, reordering, tool_with};

use super::Setup;
use super::answer::Answer;
use super::case::Case;
use super::converter::{Asking, COMPARED, Converter};

/// What the subject does with a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Role {
    /// It returns a schema that means the same
    Converter,
    /// It returns a function from a value to a boolean, a Pydantic model or a Zod object
    Validator,
    /// It also takes valid arguments, and returns them as they would reach the server
    Call,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Setup {
    /// JSON as it is sent. Members that came sorted would not show a subject that sorts them.
    pub(super) fn spell(&self, value: &Value) -> String {
        let text = value.to_string();
        let reversed = self.keeps(Promise::Order).then(|| Json::parse(text.as_bytes()).ok());
        reversed.flatten().map_or(text, |json| json.spell(Spelling::Reversed))
    }

    /// `given`, or for a call that is made with no arguments in mind, the plainest that fit.
    pub(super) fn value_for(&self, schema: &Value, given: &Value) -> Value {
        if self.args.role != Role::Call || !given.is_null() {
            return given.clone();
        }
        Schema::of(schema).ok().and_then(|it| it.draw_fitting(&mut |_| 0)).unwrap_or(json!({}))
    }

    /// The line that asks about `schema`, and about one value, a list of them, or null for none.
    pub(super) fn request(&self, schema: &Value, values: &Value) -> String {
        let more = match (self.args.role, values) {
            (Role::Converter, _) => String::new(),
            (Role::Call, _) => format!(r#","arguments":{}"#, self.value_for(schema, values)),
            (_, Value::Null) => r#","values":[]"#.to_owned(),
            (_, Value::Array(_)) => format!(r#","values":{values}"#),
            _ => format!(r#","values":[{values}]"#),
        };
        match self.args.tool {
            true => format!(r#"{{"tool":{}{more}}}"#, self.spell(&tool_with(schema))),
            false => format!(r#"{{"schema":{}{more}}}"#, self.spell(schema)),
        }
    }
}

/// The outcome of a `verdict`, each of whose failures has the `evidence` and its value.
fn outcome(schema: &Value, verdict: &Verdict, evidence: &Value) -> Outcome {
    let mut outcome = Outcome::of(verdict.faults.iter().map(|fault| {
        let failure = Failure::new(fault.cause(schema), &fault.message);
        shown_by(failure.with_symptom(fault.symptom()), &fault.value.clone().into(), evidence)
    }));
    if verdict.compared {
        outcome.labels.push(COMPARED.to_owned());
    } else {
        let is_invalid = verdict.faults.iter().any(|it| it.kind == Kind::Invalid);
        let hidden = [Kind::Narrowed, Kind::Loosened, Kind::Altered, Kind::Lost].into_iter();
        let hidden = hidden.chain(is_invalid.then_some(Kind::RefusedByProvider));
        outcome.unjudged = hidden.map(|kind| kind.name().into()).collect();
    }
    outcome
}

fn shown_by(failure: Failure, value: &Value, evidence: &Value) -> Failure {
    let mut evidence = evidence.clone();
    evidence["value"] = value.clone();
    failure.with_evidence(evidence)
}

/// Of failures that are alike, only the first is added.
fn add(outcome: &mut Outcome, failure: Failure) {
    if !outcome.failures.iter().any(|it| it.is_like(&failure)) {
        outcome.failures.push(failure);
    }
}

impl Converter<'_> {
    /// The one place where a valid case is put to the subject and judged. A `seed` draws further
    /// values, and `only` leaves out all others.
    pub(super) fn examine(
        &mut self,
        case: &Case,
        seed: Option<u64>,
        only: Option<&Value>,
        asking: Asking,
    ) -> Result<Outcome> {
        let (Setup { args, judge, .. }, schema) = (self.setup, &case.schema);
        let questions = match only {
            _ if args.role == Role::Converter => None,
            Some(it) => {
                judge.questions(schema, std::slice::from_ref(it), None).map(|all| all.only(it))
            }
            None => judge.questions(schema, &case.values, seed),
        };
        match questions {
            Some(questions) if args.role == Role::Call => self.call(schema, &questions, asking),
            Some(questions) => self.validate(schema, &questions, asking),
            None => Ok(match self.ask(schema, &Value::Null, asking)? {
                Ok(answer) => self.converted(case, &answer, asking),
                Err(outcome) => outcome,
            }),
        }
    }

    fn converted(&self, case: &Case, answer: &Answer, asking: Asking) -> Outcome {
        let (setup, schema) = (self.setup, &case.schema);
        let text = answer.schema.as_ref().filter(|_| setup.args.role == Role::Converter);
        // It is sound JSON, so only its depth or a number that a `Value` cannot hold can stop this.
        let Some((text, output)) = text.and_then(|it| Some((it.get(), nearest(it.get())?))) else {
            return Outcome::stopped(None);
        };
        if asking.mode == Mode::Search && !asking.is_private {
            setup.corpus.note(schema, &output);
        }
        let mut verdict = setup.judge.judge(schema, &case.values, &output);
        if answer.mutated && setup.keeps(Promise::Input) {
            verdict.faults.push(Promise::Input.broken("the converter changed its argument", None));
        }
        if setup.keeps(Promise::Order) {
            verdict.faults.extend(reordering(&setup.spell(schema), text));
        }
        outcome(
            schema,
            &verdict,
            &json!({"output": output, "for": setup.args.provider.map(|it| it.as_str())}),
        )
    }

    fn validate(
        &mut self,
        schema: &Value,
        questions: &Questions,
        asking: Asking,
    ) -> Result<Outcome> {
        let values = &questions.values;
        let Answer { accepts, check, .. } =
            match self.ask(schema, &values.clone().into(), asking)? {
                Ok(answer) => answer,
                Err(outcome) => return Ok(outcome),
            };
        let (said, evidence) = (accepts.unwrap_or_default(), json!({"check": check}));
        let (answers, asked) = (said.len(), values.len());
        ensure!(answers == asked, "the adapter gave {answers} answers for {asked} values");
        let (mut accepts, mut thrown) = (Vec::new(), Vec::new());
        for (said, value) in said.iter().map(|it| it.get()).zip(values) {
            let mut truth = said.parse().ok();
            if truth.is_none() {
                let Ok(Err(other)) = self.read(said.as_bytes(), schema, asking) else {
                    bail!("`accepts` holds {}, which is no boolean", excerpt(said.as_bytes()));
                };
                truth = other.refused.then_some(false);
                thrown.extend(other.failures.into_iter().map(|it| shown_by(it, value, &evidence)));
            }
            accepts.push(truth);
        }
        let has =
            |habit: &str| self.habits.iter().all(|all| all.iter().any(|it| it.symptom == habit));
        let mut outcome = outcome(schema, &questions.judge(&accepts, has), &evidence);
        thrown.into_iter().for_each(|failure| add(&mut outcome, failure));
        Ok(outcome)
    }

    /// The schema counts as judged only as far as each of its calls was, and as refused if all were.
    fn call(&mut self, schema: &Value, questions: &Questions, asking: Asking) -> Result<Outcome> {
        let (mut failed, mut outcomes, mut calls) =
            (Outcome::default(), Vec::new(), questions.calls());
        calls.sort_by_cached_key(|call| call.to_string().len());
        for call in calls {
            let answered = self.ask(schema, call, asking)?;
            let mut outcome = match answered.map(|it| nearest(it.arguments?.get())) {
                Ok(Some(arrived)) => {
                    let verdict = questions.judge_call(call, &self.setup.judge.seen(&arrived));
                    outcome(schema, &verdict, &json!({"arguments": arrived}))
                }
                Err(outcome) if outcome.refused || questions.is_valid(call) => outcome,
                _ => Outcome::stopped(None),
            };
            for failure in outcome.failures.drain(..) {
                add(&mut failed, shown_by(failure.clone(), call, &failure.evidence));
            }
            outcomes.push(outcome);
            if failed.failures.iter().any(|failure| failure.cost != Cost::Run) {
                break;
            }
        }
        let least = outcomes.into_iter().min_by_key(|it| (it.refused, it.labels.len()));
        Ok(Outcome { failures: failed.failures, ..least.unwrap_or_else(|| Outcome::stopped(None)) })
    }
}
