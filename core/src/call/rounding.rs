//! Tells where rounding could have changed the validator's answer.
//!
//! The validator holds a number as a 64-bit integer or as a double. Rounding keeps order, so it can
//! mislead in three ways only: two numbers become one double, a fraction becomes whole, or a
//! rounded number is divided.

use std::collections::{HashMap, HashSet};

use serde_json::{Number, Value};

use super::bound::graph::{Graph, Id, Node};
use super::bound::walk;
use super::{Cause, Problem};
use crate::model::{Decimal, Json, Text, Types};
use crate::skim;

const COMPARED: [&str; 6] =
    ["const", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
/// From here on, doubles skip whole numbers.
const SPARSE: f64 = (1u64 << 53) as f64;

/// Whether the validator takes `number` for just what it says.
fn is_exact(number: &str) -> bool {
    let is_short = number.len() <= 15 && !number.contains(['e', 'E']);
    let is_shortest =
        |it: f64| it.abs() < SPARSE && Decimal::of(&format!("{it:e}")) == Decimal::of(number);
    is_short
        || number.parse::<i64>().is_ok()
        || number.parse::<u64>().is_ok()
        || number.parse().is_ok_and(is_shortest)
}

/// What is known of all the numbers that become one double.
#[derive(Clone)]
struct Spelling {
    /// `None` if they are written in several ways.
    text: Option<Text>,
    is_exact: bool,
    is_whole: bool,
}

impl Spelling {
    fn of(number: &str) -> Spelling {
        let is_whole = Decimal::of(number).is_whole();
        Spelling { text: Some(number.into()), is_exact: is_exact(number), is_whole }
    }

    fn may_be_confused_with(&self, other: &Spelling) -> bool {
        !(self.is_exact && other.is_exact) && (self.text.is_none() || self.text != other.text)
    }
}

/// Numbers as they were written, by the double that each becomes.
#[derive(Default)]
pub(super) struct Written(HashMap<u64, Spelling>);

impl Written {
    /// The numbers of a JSON text, or none if all of them are exact.
    pub(super) fn in_text(json: &[u8]) -> Written {
        if numbers_in(json).all(is_exact) { Written::default() } else { numbers_in(json).collect() }
    }

    pub(super) fn is_exact(&self) -> bool {
        self.0.is_empty()
    }

    fn spelling(&self, number: &Number) -> Spelling {
        self.0.get(&key_of(number)).cloned().unwrap_or_else(|| Spelling::of(&number.to_string()))
    }
}

impl<'a> FromIterator<&'a str> for Written {
    fn from_iter<I: IntoIterator<Item = &'a str>>(numbers: I) -> Written {
        let mut all = HashMap::<u64, Spelling>::new();
        for number in numbers {
            let new = Spelling::of(number);
            let known = all.entry(key(number.parse().unwrap_or_default())).or_insert(new.clone());
            known.text.take_if(|text| text != number);
            known.is_exact &= new.is_exact;
            known.is_whole &= new.is_whole;
        }
        Written(all)
    }
}

/// Both zeros have one key.
fn key(double: f64) -> u64 {
    (double + 0.0).to_bits()
}

fn key_of(number: &Number) -> u64 {
    key(number.as_f64().unwrap_or(f64::MAX))
}

/// `json` is valid.
fn numbers_in(mut json: &[u8]) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            json = &json[json.iter().position(|it| matches!(it, b'"' | b'-' | b'0'..=b'9'))?..];
            if json[0] != b'"' {
                let is_after =
                    |it: &u8| !matches!(it, b'+' | b'-' | b'.' | b'e' | b'E' | b'0'..=b'9');
                let length = json.iter().position(is_after).unwrap_or(json.len());
                return str::from_utf8(json.split_off(..length)?).ok();
            }
            json = &json[skim::value_end(json, 0)?..];
        }
    })
}

/// `json`, which is valid, with the largest double in place of each number that is larger still.
pub(super) fn within_range(json: &str) -> String {
    let (mut clamped, mut copied) = (String::new(), 0);
    for number in numbers_in(json.as_bytes()) {
        if let Some(infinite) = number.parse::<f64>().ok().filter(|it| it.is_infinite()) {
            let start = number.as_ptr().addr() - json.as_ptr().addr();
            clamped += &format!("{}{:e}", &json[copied..start], f64::MAX.copysign(infinite));
            copied = start + number.len();
        }
    }
    clamped + &json[copied..]
}

/// The numbers in the values of these keywords, and how many values those hold in all.
fn numbers_under<'n>(node: &'n Node, keywords: &[&str]) -> (Vec<&'n str>, usize) {
    let members = node.schema.iter().flat_map(Json::members);
    let named = members.filter(|(name, _)| keywords.contains(&name.as_str()));
    let mut pending: Vec<&Json> = named.map(|(_, value)| value).collect();
    let (mut numbers, mut values) = (Vec::new(), 0);
    while let Some(json) = pending.pop() {
        values += 1;
        match json {
            Json::Number(number) => numbers.push(number.as_str()),
            _ => pending.extend(json.items().iter().chain(json.members().iter().map(|it| &it.1))),
        }
    }
    (numbers, values)
}

/// Whether any number that the schema compares or divides by is rounded.
pub(super) fn rounds_constants(graph: &Graph) -> bool {
    let keywords = [&COMPARED[..], &["multipleOf"]].concat();
    graph.nodes.iter().any(|node| !numbers_under(node, &keywords).0.into_iter().all(is_exact))
}

/// What one subschema asks of a number.
struct Demands {
    constants: Written,
    /// A value with more parts than this equals no constant.
    values: usize,
    must_be_whole: bool,
    /// For a `multipleOf`, whether it is exact.
    divisor: Option<bool>,
}

impl Demands {
    fn of(node: &Node) -> Demands {
        let (constants, values) = numbers_under(node, &COMPARED);
        let types = node.schema.as_ref().and_then(|it| Types::named(it.get("type")?));
        Demands {
            constants: constants.into_iter().collect(),
            values,
            must_be_whole: types
                .is_some_and(|it| it.has(Types::INTEGER) && !it.has(Types::FRACTION)),
            divisor: numbers_under(node, &["multipleOf"]).0.pop().map(is_exact),
        }
    }

    fn may_misjudge(&self, value: &Value, written: &Written) -> bool {
        let is_confused = |number: &Number| {
            let constant = self.constants.0.get(&key_of(number));
            constant.is_some_and(|it| it.may_be_confused_with(&written.spelling(number)))
        };
        let Value::Number(number) = value else {
            return parts(value).take(self.values).filter_map(Value::as_number).any(is_confused);
        };
        let seems_whole = number.is_f64() && number.as_f64().is_some_and(|it| it.fract() == 0.0);
        is_confused(number)
            || (self.must_be_whole && seems_whole && !written.spelling(number).is_whole)
            || self.divisor.is_some_and(|is_exact| !is_exact || !written.spelling(number).is_exact)
    }
}

/// `value` and all that it holds.
fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    let mut open: Vec<Box<dyn Iterator<Item = &Value>>> = vec![Box::new([value].into_iter())];
    std::iter::from_fn(move || {
        loop {
            let Some(part) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            match part {
                Value::Array(items) => open.push(Box::new(items.iter())),
                Value::Object(members) => open.push(Box::new(members.values())),
                _ => {}
            }
            return Some(part);
        }
    })
}

/// Whether two numbers in `array` may have been taken for each other.
fn has_look_alikes(array: &Value, written: &Written) -> bool {
    let mut seen = HashSet::new();
    let mut keys = parts(array).filter_map(Value::as_number).map(key_of);
    keys.any(|key| {
        written.0.get(&key).is_some_and(|it| it.may_be_confused_with(it)) && !seen.insert(key)
    })
}

/// A problem if the validator's answer for `value` cannot be trusted.
pub(super) fn doubt(graph: &Graph, value: &Value, written: &Written) -> Option<Problem> {
    let (mut demands, mut is_doubtful) = (HashMap::<Id, Demands>::new(), false);
    let walked = walk::meet(graph, value, &mut |id, value| {
        let node = &graph.nodes[id];
        is_doubtful = is_doubtful
            || demands.entry(id).or_insert_with(|| Demands::of(node)).may_misjudge(value, written)
            || (node.unique && has_look_alikes(value, written));
    });
    (is_doubtful || walked.is_err()).then(inexact)
}

pub(super) fn inexact() -> Problem {
    let message = "a number here or in the schema is too large or too precise to be checked; \
                   a 64-bit integer can be, and so can a smaller number of up to 15 digits";
    Problem::new(Cause::InexactNumber, "", message)
}
