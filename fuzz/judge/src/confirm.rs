//! boon, a validator that the product does not use, has the last word on every witness.
//!
//! boon rounds numbers, and its patterns are not ECMAScript's. But the value is known, so before it
//! sees a schema, each such keyword is respelt as the list of the value's parts that fail it, by
//! regress and in exact arithmetic. Dialects, references and applicators are left to boon alone.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use bigdecimal::BigDecimal;
use boon::{Compiler, Format, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::{Map, Value, json};

use crate::graph::{BASE, Dialect};
use crate::pattern::Pattern;
use crate::{Schema, Unread, number, panics, schema, text, value, with_ample_stack};

/// Pairs of subschema and value that boon is given time for. It remembers nothing.
const MOST_STEPS: usize = 1_000_000;

/// The formats of 2020-12.
#[rustfmt::skip]
pub const FORMATS: &[&str] = &[
    "date", "date-time", "duration", "email", "hostname", "idn-email", "idn-hostname", "ipv4",
    "ipv6", "iri", "iri-reference", "json-pointer", "regex", "relative-json-pointer", "time",
    "uri", "uri-reference", "uri-template", "uuid",
];

/// What says nothing of which values fit, and so may be malformed.
const NOTES: [&str; 8] = [
    "title",
    "description",
    "$comment",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
];

pub(crate) struct Boon {
    schemas: Schemas,
    root: SchemaIndex,
}

impl Boon {
    /// The schema at `address`: a meta-schema, or [`BASE`] for `document`.
    pub(crate) fn of(document: Value, address: &str) -> Option<Boon> {
        let compile = || {
            let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
            compiler.set_default_draft(boon::Draft::V2020_12);
            // The default loader would read any file that a `$ref` names.
            compiler.use_loader(Box::new(SchemeUrlLoader::new()));
            FORMATS
                .iter()
                .for_each(|&name| compiler.register_format(Format { name, func: |_| Ok(()) }));
            compiler.add_resource(BASE, document).ok()?;
            let root = compiler.compile(address, &mut schemas).ok()?;
            Some(Boon { schemas, root })
        };
        // boon meets some odd schemas with a debug assertion.
        with_ample_stack(|| panics::catch(compile)).ok()?
    }

    pub(crate) fn refusal<'v>(&self, value: &'v Value) -> Option<ValidationError<'_, 'v>> {
        with_ample_stack(|| self.schemas.validate(value, self.root).err())
    }

    fn meta(dialect: Dialect) -> &'static Boon {
        static ALL: [OnceLock<Boon>; 5] = [const { OnceLock::new() }; 5];
        let compile =
            || Boon::of(json!({}), Dialect::ALL[dialect as usize].1).expect("it is built in");
        ALL[dialect as usize].get_or_init(compile)
    }
}

pub(crate) fn fits_meta_schema(dialect: Dialect, value: &Value) -> bool {
    Boon::meta(dialect).refusal(value).is_none()
}

/// Holds `root` to the meta-schema of its dialect, but lets an enum repeat a member.
pub(crate) fn check_form(root: &Value) -> Result<(), Unread> {
    let dialect = Dialect::of(root)?;
    let respelt = Respelling::new(&Value::Null, dialect, Purpose::Form).schema(root);
    let Some(error) = Boon::meta(dialect).refusal(&respelt) else { return Ok(()) };
    let deepest = crate::invalid::deepest(&error);
    Err(Unread::Malformed {
        pointer: deepest.instance_location.to_string(),
        why: deepest.kind.to_string(),
    })
}

impl Schema {
    /// Whether boon agrees that `value` fits, or that it does not. It takes far longer than
    /// [`accepts`](Self::accepts), so it is for the value that is about to be reported.
    pub fn confirms(&self, value: &Value, fits: bool) -> bool {
        let says_so = |purpose| {
            let mut respelling = Respelling::new(value, Dialect::of(&self.json).ok()?, purpose);
            let boon = Boon::of(respelling.schema(&self.json), BASE)?;
            Some(boon.refusal(&respelling.value(value)).is_none() == fits)
        };
        self.spend(0, value, &mut MOST_STEPS.clone(), false).is_some()
            && with_ample_stack(|| {
                [Purpose::Quick, Purpose::Whole].into_iter().any(|it| says_so(it) == Some(true))
            })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// To be held to a meta-schema.
    Form,
    /// Without the properties that the value lacks, since boon compiles in quadratic time.
    Quick,
    /// With them, since a reference may lead there.
    Whole,
}

struct Respelling<'v> {
    purpose: Purpose,
    is_old: bool,
    /// The value's strings and names.
    texts: BTreeSet<&'v str>,
    numbers: Vec<&'v Value>,
    /// The numbers that a double would blur. Each is replaced by one of the same sign, which stands
    /// for its place here.
    blurred: Vec<BigDecimal>,
}

impl<'v> Respelling<'v> {
    fn new(value: &'v Value, dialect: Dialect, purpose: Purpose) -> Self {
        let mut numbers = text::descendants(value);
        numbers.retain(|it| number::is_number(it));
        numbers.sort_by(|a, b| value::order(a, b));
        numbers.dedup();
        let texts = text::strings(value).into_iter().collect();
        let is_old = dialect <= Dialect::Draft7;
        Respelling { purpose, is_old, texts, numbers, blurred: Vec::new() }
    }

    fn value(&mut self, value: &Value) -> Value {
        value::replacing(&value::written_whole(value), &mut |part| {
            let is_blurred = number::is_number(part) && number::as_double(part).is_none();
            let exact = is_blurred.then(|| number::exact(part))?;
            let place =
                self.blurred.iter().position(|it| *it == exact).unwrap_or(self.blurred.len());
            let fraction = if exact.is_integer() { 0.0 } else { 0.5 };
            self.blurred.push(exact);
            Some(
                (3_141_592_653_589_793.0 + place as f64 + fraction)
                    .copysign(number::rounded(part))
                    .into(),
            )
        })
    }

    /// What is not known to be a schema may still become one by a reference, and is treated alike.
    fn schema(&mut self, at: &Value) -> Value {
        let keywords = match at {
            Value::Array(list) => return list.iter().map(|it| self.schema(it)).collect(),
            Value::Object(keywords) if !number::is_number(at) => keywords,
            _ => return self.value(at),
        };
        let (mut out, mut failing) = (Map::new(), Vec::new());
        for (keyword, held) in keywords {
            let respelt = match (keyword.as_str(), held) {
                ("format" | "contentEncoding" | "contentMediaType", Value::String(_)) => continue,
                (note, _) if self.purpose == Purpose::Quick && NOTES.contains(&note) => continue,
                // Up to draft-07, boon checks a `const` that `$ref` hides.
                ("const", _) if self.is_old && at["$ref"].is_string() => continue,
                ("dependencies", _) if !self.is_old && self.purpose == Purpose::Quick => continue,
                ("const", _) => self.value(held),
                ("enum" | "required", Value::Array(list))
                    if keyword == "enum" || self.purpose != Purpose::Form =>
                {
                    let mut list: Vec<Value> = list.iter().map(|it| self.value(it)).collect();
                    list.sort_by(value::order);
                    list.dedup();
                    if list.is_empty() && self.purpose != Purpose::Form {
                        out.extend((keyword == "enum").then(|| ("not".into(), json!({}))));
                        continue;
                    }
                    list.into()
                }
                ("pattern", Value::String(source)) => {
                    failing.extend(self.texts(source, false).map(Value::from));
                    continue;
                }
                ("patternProperties", Value::Object(schemas)) => {
                    let each = schemas.iter().enumerate().map(|(number, (source, held))| {
                        let escaped = |c: char| format!("\\x{{{:x}}}", u32::from(c));
                        let spell = |it: &str| {
                            format!("^{}$|", it.chars().map(escaped).collect::<String>())
                        };
                        let names: String = self.texts(source, true).map(spell).collect();
                        (format!("{names}${number}"), self.schema(held))
                    });
                    each.collect()
                }
                (map, Value::Object(schemas))
                    if schema::holds_by_name(map) || map == "dependentRequired" =>
                {
                    let is_spared = self.purpose == Purpose::Quick && map == "properties";
                    let kept: Vec<_> = schemas
                        .iter()
                        .filter(|it| !is_spared || self.texts.contains(&**it.0))
                        .collect();
                    kept.into_iter().map(|(name, held)| (name.clone(), self.schema(held))).collect()
                }
                _ => match self.failing_numbers(at, keyword) {
                    Some(numbers) => {
                        failing.extend(numbers.into_iter().map(|it| self.value(it)));
                        continue;
                    }
                    None => self.schema(held),
                },
            };
            out.entry(keyword).or_insert(respelt);
        }
        // Draft 4 wants no flag without its bound.
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if at[flag].is_boolean() && at.get(bound).is_some() && !out.contains_key(bound) {
                out.remove(flag);
            }
        }
        failing.sort_by(value::order);
        failing.dedup();
        if !failing.is_empty()
            && let Value::Array(all) = out.entry("allOf").or_insert(json!([]))
        {
            all.push(json!({"not": {"enum": failing}}));
        }
        out.into()
    }

    /// The value's strings that match, or those that do not.
    fn texts(&self, source: &str, matching: bool) -> impl Iterator<Item = &'v str> + use<'v> {
        let pattern = Pattern::of(source);
        let matches =
            move |text: &str| pattern.second_opinion(text).or_else(|| pattern.matches(text));
        self.texts.clone().into_iter().filter(move |text| matches(text) == Some(matching))
    }

    /// The value's numbers that fail a keyword, if it is one that doubles could get wrong.
    fn failing_numbers(&self, at: &Value, keyword: &str) -> Option<Vec<&'v Value>> {
        let limit = Some(&at[keyword])
            .filter(|it| number::is_number(it) && self.purpose != Purpose::Form)?;
        let is_sharp =
            self.numbers.iter().chain([&limit]).all(|it| number::as_double(it).is_some());
        let fails: fn(BigDecimal, BigDecimal) -> bool = match keyword {
            "multipleOf" if number::rounded(limit) > 0.0 => |value, step| value % step != 0,
            _ if is_sharp => return None,
            "minimum" if at["exclusiveMinimum"] != true => |value, limit| value < limit,
            "maximum" if at["exclusiveMaximum"] != true => |value, limit| value > limit,
            "minimum" | "exclusiveMinimum" => |value, limit| value <= limit,
            "maximum" | "exclusiveMaximum" => |value, limit| value >= limit,
            _ => return None,
        };
        let is_failing = |it: &&Value| fails(number::exact(it), number::exact(limit));
        Some(self.numbers.iter().copied().filter(is_failing).collect())
    }
}

#[test]
fn a_huge_count_is_malformed_only_if_it_is_negative() {
    let is_valid = |count: f64| check_form(&json!({"maxContains": count})).is_ok();
    assert_eq!([is_valid(7e38), is_valid(-7e38)], [true, false]);
}
