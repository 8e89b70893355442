//! JSON as serde_json reads it, keeping what `Value` loses: key order, repeated keys and digits.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// Past the highest depth limit that intake accepts, and shallow enough to recurse over.
const DEEPEST: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    /// A number or a literal, as written.
    Atom(String),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// Why some bytes are not [`Json`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    InvalidUtf8,
    Syntax,
    LoneSurrogate,
    NumberOutOfRange,
    TooDeep,
    /// It is JSON, but holds a key that serde_json keeps for itself.
    PrivateKey,
}

impl Json {
    pub fn parse(bytes: &[u8]) -> Result<Json, Refusal> {
        let raw = well_formed(bytes)?;
        // Building reads the text once for each level, so a tower is refused before that.
        let is_tower = |error: serde_json::Error| error.to_string().starts_with("recursion limit");
        if bytes.len() > 2_000 && serde_json::from_slice::<Value>(bytes).is_err_and(is_tower) {
            return Err(Refusal::TooDeep);
        }
        Json::build(raw, DEEPEST)
    }

    fn build(raw: &RawValue, levels: usize) -> Result<Json, Refusal> {
        let text = raw.get();
        let inner = |raw| Json::build(raw, levels - 1);
        match text.as_bytes()[0] {
            b'[' | b'{' if levels == 0 => Err(Refusal::TooDeep),
            b'[' => {
                let items = elements(raw).ok_or(Refusal::Syntax)?;
                items.into_iter().map(inner).collect::<Result<_, _>>().map(Json::Array)
            }
            b'{' => {
                let members = members(raw).ok_or(Refusal::LoneSurrogate)?;
                let members = members.into_iter().map(|(key, raw)| Ok((key, inner(raw)?)));
                members.collect::<Result<_, _>>().map(Json::Object)
            }
            b'"' => serde_json::from_str(text).map(Json::Text).or(Err(Refusal::LoneSurrogate)),
            _ => match serde_json::from_str::<Value>(text) {
                Ok(_) => Ok(Json::Atom(text.to_owned())),
                Err(_) => Err(Refusal::NumberOutOfRange),
            },
        }
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        let Json::Object(members) = self else { return None };
        members.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// What a JSON pointer leads to.
    pub fn at(&self, pointer: &str) -> Option<&Json> {
        let mut steps = pointer.split('/');
        steps.next().filter(|before| before.is_empty())?;
        steps.try_fold(self, |json, step| match json {
            Json::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => json.get(&step.replace("~1", "/").replace("~0", "~")),
        })
    }

    pub fn children(&self) -> Vec<&Json> {
        match self {
            Json::Array(items) => items.iter().collect(),
            Json::Object(members) => members.iter().map(|(_, value)| value).collect(),
            Json::Atom(_) | Json::Text(_) => Vec::new(),
        }
    }

    /// Nested arrays and objects, this one included.
    pub fn depth(&self) -> usize {
        let below = self.children().into_iter().map(Json::depth).max().unwrap_or(0);
        below + usize::from(matches!(self, Json::Array(_) | Json::Object(_)))
    }

    pub fn repeats_a_key(&self) -> bool {
        let mut seen = BTreeSet::new();
        matches!(self, Json::Object(members) if !members.iter().all(|(key, _)| seen.insert(key)))
            || self.children().into_iter().any(Json::repeats_a_key)
    }

    /// Whether a `Value` would write one of its numbers differently.
    pub fn has_odd_digits(&self) -> bool {
        let is_kept =
            |text: &str| serde_json::to_string(&self.to_value()).is_ok_and(|it| it == text);
        matches!(self, Json::Atom(text) if !is_kept(text))
            || self.children().into_iter().any(Json::has_odd_digits)
    }

    /// Built by hand, because `Value`'s parser gives a meaning to one of serde_json's private keys.
    pub fn to_value(&self) -> Value {
        let atom = |text: &str| serde_json::from_str(text).ok();
        self.to_value_with(&atom).expect("checked when it was parsed")
    }

    /// The same with every digit of each number, which only a [`Schema`](crate::Schema) can read.
    pub fn to_exact(&self) -> Option<Value> {
        self.to_value_with(&crate::number::parse)
    }

    fn to_value_with(&self, atom: &impl Fn(&str) -> Option<Value>) -> Option<Value> {
        match self {
            Json::Atom(text) => atom(text),
            Json::Text(text) => Some(text.as_str().into()),
            Json::Array(items) => items.iter().map(|item| item.to_value_with(atom)).collect(),
            Json::Object(members) => members
                .iter()
                .map(|(key, it)| Some((key.clone(), it.to_value_with(atom)?)))
                .collect(),
        }
    }

    pub fn spell(&self, spelling: Spelling) -> String {
        let mut text = String::new();
        self.write(spelling, &mut text);
        text
    }

    fn write(&self, spelling: Spelling, out: &mut String) {
        let gap = if spelling == Spelling::Contrary { " \t\r\n" } else { "" };
        out.push_str(gap);
        match self {
            Json::Atom(text) => out.push_str(text),
            Json::Text(text) => spelling.quote(text, out),
            Json::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    item.write(spelling, out);
                }
                out.extend([gap, "]"]);
            }
            Json::Object(members) => {
                out.push('{');
                for (index, (key, value)) in spelling.order(members).into_iter().enumerate() {
                    out.extend([if index == 0 { "" } else { "," }, gap]);
                    spelling.quote(key, out);
                    out.extend([gap, ":"]);
                    value.write(spelling, out);
                }
                out.extend([gap, "}"]);
            }
        }
        out.push_str(gap);
    }
}

/// Ways to write the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// No spacing and the fewest escapes.
    Compact,
    /// Compact, with the keys sorted.
    Canonical,
    /// Compact, with the keys in reverse.
    Reversed,
    /// Keys in reverse, spacing wherever it may stand, and every character escaped.
    Contrary,
}

impl Spelling {
    fn order(self, members: &[(String, Json)]) -> Vec<&(String, Json)> {
        let mut members: Vec<_> = members.iter().collect();
        match self {
            Spelling::Compact => {}
            Spelling::Canonical => members.sort_by_key(|(key, _)| key),
            Spelling::Reversed | Spelling::Contrary => members.reverse(),
        }
        members
    }

    fn quote(self, text: &str, out: &mut String) {
        if self != Spelling::Contrary {
            return out.push_str(&serde_json::to_string(text).expect("a string serialises"));
        }
        out.push('"');
        for unit in text.encode_utf16() {
            out.push_str("\\u");
            for shift in [12, 8, 4, 0] {
                out.push(b"0123456789ABCDEF"[usize::from(unit >> shift & 15)] as char);
            }
        }
        out.push('"');
    }
}

/// JSON, with each fraction the nearest that a `Value` has. serde_json may read one a step off.
/// `None` if a whole number would be rounded, such as one that Python has made of `1e300`.
pub fn nearest(text: &str) -> Option<Value> {
    let atom = |atom: &str| match serde_json::from_str::<Value>(atom).ok()? {
        read if !read.is_f64() => Some(read),
        _ => {
            let is_kept = |it: &f64| atom.contains(['.', 'e', 'E']) || it.to_string() == atom;
            atom.parse().ok().filter(is_kept).map(Value::from)
        }
    };
    Json::parse(text.as_bytes()).ok()?.to_value_with(&atom)
}

/// The one value in `bytes`, if they follow JSON's grammar, at any depth.
pub fn well_formed(bytes: &[u8]) -> Result<&RawValue, Refusal> {
    let text = str::from_utf8(bytes).or(Err(Refusal::InvalidUtf8))?;
    serde_json::from_str(text).map_err(|_| match serde_json::from_str(text) {
        Ok(IgnoredAny) => Refusal::PrivateKey,
        Err(_) => Refusal::Syntax,
    })
}

pub fn elements(array: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(array.get()).ok()
}

/// An object's members in order, repeated keys included.
pub fn members(object: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    serde_json::from_str(object.get()).ok().map(|Members(members)| members)
}

struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

#[test]
fn a_whole_number_that_would_be_rounded_is_not_read() {
    let all = ["1e300", "18446744073709551615", "100000000000000000000", "-9223372036854775809"];
    assert_eq!(all.map(|it| nearest(it).is_some()), [true, true, true, false]);
}
