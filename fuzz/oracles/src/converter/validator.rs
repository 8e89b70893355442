//! The oracle for code that enforces a schema: it must accept what the schema does, and no more.

use std::collections::HashSet;

use serde_json::{Value, json};
use toolsieve_judge::schema::inside;
use toolsieve_judge::value::written_whole;
use toolsieve_judge::{Miss, with_ample_stack};

use super::meaning::Readings;
use super::sites::remove;
use super::{Fault, Judge, Kind, Verdict};

/// The most values at the keywords of one schema, and those that are drawn for it.
const MOST_AIMED: usize = 200;
const DRAWN: usize = 8;
/// What a library may read as a truth value.
const WORDS: [&str; 10] = ["true", "false", "yes", "no", "on", "off", "t", "f", "y", "n"];
/// The habits of libraries, each as its rule and in words.
const COERCION: (&str, &str) =
    ("coercion", "it takes a string, a number or a boolean for one of the others");
const NULL_FOR_ABSENT: (&str, &str) =
    ("null-for-absent", "it accepts null for a property that may only be absent");

/// The values to put to a subject for one schema, with the right answers.
pub struct Questions {
    /// Objects on which every fair reading of the schema agrees.
    pub values: Vec<Value>,
    /// For each, whether it fits.
    pub(super) fits: Vec<bool>,
    pub(super) readings: Readings,
}

impl Judge {
    /// A plain schema, and values on which a subject shows its habits.
    pub fn habits() -> (Value, Vec<Value>) {
        let [a, b, c] = ["integer", "string", "boolean"].map(|name| json!({"type": name}));
        let values =
            json!([{"a": "1"}, {"a": true}, {"b": 1}, {"c": 1}, {"c": "true"}, {"b": null}]);
        (
            json!({"type": "object", "properties": {"a": a, "b": b, "c": c}}),
            inside(&values).cloned().collect(),
        )
    }

    /// The `given` values, and the judge's. With a `seed`, more are drawn by that.
    ///
    /// A format may be checked or not, so no string stands under one unless it is a sure example.
    pub fn questions(
        &self,
        schema: &Value,
        given: &[Value],
        seed: Option<u64>,
    ) -> Option<Questions> {
        let schema = &*self.seen(schema);
        with_ample_stack(|| {
            let readings = Readings::of_original(schema)?;
            let first = &readings.0[0];
            let stride = first.values().len().div_ceil(MOST_AIMED).max(1);
            let drawn = seed.into_iter().chain([0]).flat_map(|seed| first.drawn(seed, DRAWN));
            let made = drawn.chain(first.values().iter().step_by(stride).cloned()).map(|it| it.0);
            let (mut values, mut fits, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
            for value in given.iter().cloned().chain(made).map(|it| written_whole(&self.seen(&it)))
            {
                let answer = first.accepts(&value);
                let is_agreed = readings.0[1..].iter().all(|it| it.accepts(&value) == answer);
                if let Some(answer) = answer.filter(|_| is_agreed && value.is_object())
                    && first.keeps_formats(&value)
                    && seen.insert(value.clone())
                {
                    values.push(value);
                    fits.push(answer);
                }
            }
            Some(Questions { values, fits, readings })
        })
    }
}

impl Questions {
    /// Only the question about `given`, which was the first value to be given.
    #[must_use]
    pub fn only(mut self, given: &Value) -> Questions {
        self.values.truncate(usize::from(self.values.first() == Some(given)));
        self
    }

    /// Judges whether a validator `accepts` each value. `None` stands where it gave no answer.
    /// What a habit would explain is laid to it only if the validator `has` that symptom.
    pub fn judge(&self, accepts: &[Option<bool>], has: impl Fn(&str) -> bool) -> Verdict {
        let answers = self.values.iter().zip(self.fits.iter().zip(accepts));
        let wrong = answers.filter(|(_, (fits, said))| **said == Some(!**fits));
        let mut all = Verdict::default();
        with_ample_stack(|| {
            wrong.for_each(|(value, (&fits, _))| all.add(self.fault(value, fits, &has)));
            let found = all.faults.len();
            all.faults.retain(|fault| {
                let fits = fault.kind == Kind::Narrowed;
                fault.value.iter().all(|value| self.readings.confirm(value, fits))
            });
            let is_whole = all.faults.len() == found && !accepts.contains(&None);
            all.compared = is_whole && !accepts.is_empty();
        });
        all
    }

    fn fault(&self, value: &Value, fits: bool, has: impl Fn(&str) -> bool) -> Fault {
        let fault =
            |kind, rule, message: &str| Fault::new(kind, rule, message, Some(value.clone()));
        let Some(keyword) = self.readings.refuse(value).filter(|_| !fits) else {
            return fault(Kind::Narrowed, "", "it refuses a value that the schema accepts");
        };
        let message = format!("it accepts a value that the schema's `{keyword}` refuses");
        match self.leniency(value).filter(|(rule, _)| has(&format!("loosened/{rule}"))) {
            Some((rule, message)) => fault(Kind::Loosened, rule, message),
            None => Fault { keyword, ..fault(Kind::Loosened, "", &message) },
        }
    }

    /// The habit, if any, by which a library may accept this misfit. Each is one find wherever it shows.
    fn leniency(&self, value: &Value) -> Option<(&'static str, &'static str)> {
        let schema = &self.readings.0[0];
        let is_of_type = |miss: &Miss| matches!(miss.keyword, "type" | "enum" | "const");
        let misses = schema.misses(value)?;
        super::sites::parts(value).into_iter().find_map(|(place, part)| {
            let is_here = |miss: &Miss| miss.place == place && is_of_type(miss);
            misses.iter().any(|it| it.any(&is_here)).then_some(())?;
            let mut changed = value.clone();
            let is_member = value.pointer(place.rsplit_once('/')?.0)?.is_object();
            if part.is_null() && is_member {
                remove(&mut changed, &place);
                return (schema.accepts(&changed) == Some(true)).then_some(NULL_FOR_ABSENT);
            }
            let mut is_mended = |other: Value| {
                changed.pointer_mut(&place).into_iter().for_each(|it| *it = other.clone());
                // Whether the converted value is then held to its bounds is another question.
                let left = schema.misses(&changed).unwrap_or_default();
                left.iter().all(|it| {
                    it.is_excused(&|it| {
                        it.place == place && it.branches.is_empty() && !is_of_type(it)
                    })
                })
            };
            conversions(part).into_iter().any(&mut is_mended).then_some(COERCION)
        })
    }
}

/// What a scalar may be read as.
fn conversions(part: &Value) -> Vec<Value> {
    let truths = |is_one: bool| [true, false].into_iter().filter(move |_| is_one).map(Value::from);
    match part {
        Value::Bool(truth) => vec![u8::from(*truth).into(), truth.to_string().into()],
        Value::Number(number) => truths(matches!(number.as_u64(), Some(0 | 1)))
            .chain([number.to_string().into()])
            .collect(),
        Value::String(text) => {
            let text = text.trim().to_lowercase().replace('_', "");
            let number = text.parse::<f64>().ok();
            let is_truth = WORDS.contains(&&*text) || matches!(&*text, "0" | "1");
            let number =
                number.map(|it| written_whole(&if it.is_finite() { it } else { 0.5 }.into()));
            truths(is_truth).chain(number).collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The symptoms of a validator that says `accepts` of the one property.
    fn symptoms(property: Value, given: &[Value], accepts: fn(&Value) -> bool) -> Vec<String> {
        let schema = json!({"type": "object", "properties": {"a": property}});
        let given: Vec<_> = given.iter().map(|it| json!({"a": it})).collect();
        let questions = Judge::default().questions(&schema, &given, None).unwrap();
        let answers = questions.values.iter().map(|it| Some(it.get("a").is_none_or(accepts)));
        let verdict = questions.judge(&Vec::from_iter(answers), |_| true);
        assert!(verdict.compared);
        let mut symptoms: Vec<_> = verdict.faults.iter().map(Fault::symptom).collect();
        symptoms.sort();
        symptoms
    }

    #[test]
    fn a_length_in_bytes_is_too_narrow_and_none_is_too_loose() {
        let of = |accepts| symptoms(json!({"type": "string", "maxLength": 2}), &[], accepts);
        assert_eq!(of(|it| it.as_str().is_some_and(|it| it.chars().count() <= 2)), [""; 0]);
        assert_eq!(of(|it| it.as_str().is_some_and(|it| it.len() <= 2)), ["narrowed"]);
        assert_eq!(of(Value::is_string), ["loosened by maxLength"]);
    }

    #[test]
    fn a_habit_is_one_fault_and_hides_no_other() {
        let lax =
            |it: &Value| it.is_null() || it.is_boolean() || it.is_i64() || it == "1" || it == " 9";
        let given = [json!("1"), json!(" 9"), json!(true)];
        assert_eq!(
            symptoms(json!({"type": "integer", "maximum": 5}), &given, lax),
            ["loosened by maximum", "loosened/coercion", "loosened/null-for-absent"]
        );
    }

    #[test]
    fn a_format_may_be_checked() {
        let is_mail = |it: &Value| it.as_str().is_some_and(|it| it.contains('@'));
        let mail = json!({"type": "string", "format": "email"});
        assert_eq!(symptoms(mail, &[json!("a")], is_mail), [""; 0]);
    }
}
