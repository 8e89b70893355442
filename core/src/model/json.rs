//! A JSON tree to read and build schemas with. Intake's tape can only be edited in place, and
//! `serde_json::Value` loses the order of members and the digits of numbers. A clone is cheap.

use std::sync::Arc;

use serde_json::Value;

use super::Decimal;
use crate::finding::message;
use crate::json::{Bounds, Document, Kind, NodeId, Tape, push_quoted, scan};
use crate::{Code, Limit, Limits};

/// Most keys and values are short, and need no allocation.
pub(crate) type Text = smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Json {
    Null,
    Bool(bool),
    Number(Text),
    String(Text),
    Array(Arc<[Json]>),
    Object(Arc<[(Text, Json)]>),
}

impl Json {
    /// The limit on depth bounds every recursion over the result.
    pub(crate) fn parse(text: &[u8]) -> Result<Json, String> {
        let bounds = Bounds { depth: Limit::Depth.ceiling(), ..Bounds::NONE };
        let mut tape = Tape::for_bytes(text.len());
        let text = text.trim_ascii();
        match scan(text, bounds, &mut tape) {
            Ok(document) if document.source().len() < text.len() => {
                Err("text follows the value".to_owned())
            }
            Ok(document) => Ok(Json::read(&document, 0)),
            Err(note) if note.code == Code::ToolTooDeep => Err("they nest too deeply".to_owned()),
            Err(note) if note.code == Code::JsonSyntax => Err(note.detail.to_owned()),
            Err(note) => Err(message(note.code, Some(&Limits::default()), note.detail)),
        }
    }

    fn read(document: &Document<'_>, node: NodeId) -> Json {
        match document.kind(node) {
            Kind::Null => Json::Null,
            Kind::True => Json::Bool(true),
            Kind::False => Json::Bool(false),
            Kind::Number => Json::Number(document.token(node).into()),
            Kind::String => Json::String(Text::new(document.string(node))),
            // Empty slices share one allocation.
            Kind::Array if document.is_leaf(node) => Json::Array(Arc::default()),
            Kind::Object if document.is_leaf(node) => Json::Object(Arc::default()),
            Kind::Array | Kind::Object => {
                // A range has a known length, so each container is allocated once.
                let mut children = document.children(node);
                let values = (0..document.iter(node).count()).map(|_| children.next(document));
                let values = values.map(Option::unwrap_or_default);
                if document.kind(node) == Kind::Array {
                    return Json::Array(values.map(|item| Json::read(document, item)).collect());
                }
                let member =
                    |value| (Text::new(document.string(value - 1)), Json::read(document, value));
                Json::Object(values.map(member).collect())
            }
        }
    }

    /// Empty unless this is an object.
    #[inline]
    pub(crate) fn members(&self) -> &[(Text, Json)] {
        if let Json::Object(members) = self { members } else { &[] }
    }

    /// Empty unless this is an array.
    #[inline]
    pub(crate) fn items(&self) -> &[Json] {
        if let Json::Array(items) = self { items } else { &[] }
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: &str) -> Option<&Json> {
        find(self.members(), key)
    }

    #[inline]
    pub(crate) fn items_of(&self, key: &str) -> &[Json] {
        self.get(key).map_or(&[], Json::items)
    }

    #[inline]
    pub(crate) fn as_text(&self) -> Option<&Text> {
        if let Json::String(text) = self { Some(text) } else { None }
    }

    #[inline]
    pub(crate) fn as_str(&self) -> Option<&str> {
        self.as_text().map(|text| &**text)
    }

    pub(crate) fn as_f64(&self) -> Option<f64> {
        if let Json::Number(digits) = self { digits.parse().ok() } else { None }
    }

    /// Whether this is the schema `true` or `{}`.
    pub(crate) fn accepts_anything(&self) -> bool {
        matches!(self, Json::Bool(true) | Json::Object(_)) && self.members().is_empty()
    }

    /// Numbers that `serde_json` cannot hold exactly are rounded.
    pub(crate) fn to_value(&self) -> Value {
        match self {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(digits) => digits.parse().map_or(Value::Null, Value::Number),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(Json::to_value).collect(),
            Json::Object(members) => {
                members.iter().map(|(key, value)| (key.as_str(), value.to_value())).collect()
            }
        }
    }

    /// About its bytes as compact JSON.
    pub(crate) fn size(&self) -> usize {
        match self {
            Json::Null | Json::Bool(_) => 4,
            Json::Number(digits) => digits.len(),
            Json::String(text) => text.len() + 2,
            Json::Array(items) => items.iter().fold(2, |size, item| size + 1 + item.size()),
            Json::Object(members) => {
                members.iter().fold(2, |size, (key, value)| size + key.len() + 4 + value.size())
            }
        }
    }

    pub(crate) fn to_text(&self) -> String {
        self.to_text_of_about(0)
    }

    /// The same, for a caller who can guess its `bytes`.
    pub(crate) fn to_text_of_about(&self, bytes: usize) -> String {
        let mut text = String::with_capacity(bytes);
        self.write(&mut text, false);
        text
    }

    /// What is the same for values that JSON Schema holds equal, such as `1` and `1.0`.
    pub(crate) fn canonical(&self) -> Canonical {
        match self {
            Json::String(text) => Canonical::String(text.clone()),
            Json::Number(digits)
                if digits.len() < 19 && digits.bytes().all(|it| it.is_ascii_digit()) =>
            {
                Canonical::Other(digits.clone())
            }
            _ => {
                let mut text = String::new();
                self.write(&mut text, true);
                Canonical::Other(text.into())
            }
        }
    }

    fn write(&self, out: &mut String, canonical: bool) {
        match self {
            Json::Null => out.push_str("null"),
            Json::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Json::Number(digits) if canonical => out.push_str(&Decimal::of(digits).to_string()),
            Json::Number(digits) => out.push_str(digits),
            Json::String(text) => push_quoted(out, text),
            Json::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    item.write(out, canonical);
                }
                out.push(']');
            }
            Json::Object(members) if canonical && !members.is_sorted_by_key(|(key, _)| key) => {
                let mut sorted = members.to_vec();
                sorted.sort_by(|(one, _), (other, _)| one.cmp(other));
                Json::Object(sorted.into()).write(out, true);
            }
            Json::Object(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    push_quoted(out, key);
                    out.push(':');
                    value.write(out, canonical);
                }
                out.push('}');
            }
        }
    }
}

/// A value's identity under JSON Schema's equality.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Canonical {
    String(Text),
    /// As JSON text.
    Other(Text),
}

impl Canonical {
    pub(crate) fn len(&self) -> usize {
        let (Canonical::String(text) | Canonical::Other(text)) = self;
        text.len()
    }
}

#[inline(always)]
fn find<'a>(members: &'a [(Text, Json)], key: &str) -> Option<&'a Json> {
    members.iter().find(|(name, _)| &**name == key).map(|(_, value)| value)
}

/// An object that is being built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Object(Vec<(Text, Json)>);

impl Object {
    pub(crate) fn new() -> Object {
        Object::default()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Json> {
        find(&self.0, key)
    }

    pub(crate) fn members(&self) -> &[(Text, Json)] {
        &self.0
    }

    pub(crate) fn with_capacity(members: usize) -> Object {
        Object(Vec::with_capacity(members))
    }

    /// Adds a member whose key is known to be new.
    #[inline]
    pub(crate) fn push(&mut self, key: impl Into<Text>, value: impl Into<Json>) {
        self.0.push((key.into(), value.into()));
    }

    #[inline]
    pub(crate) fn with(mut self, key: &'static str, value: impl Into<Json>) -> Object {
        self.push(Text::new_static(key), value);
        self
    }

    /// A copy of the members of `json`.
    pub(crate) fn of(json: &Json) -> Object {
        Object(json.members().to_vec())
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<Json>) {
        match self.0.iter_mut().find(|(name, _)| &**name == key) {
            Some((_, held)) => *held = value.into(),
            None => self.push(key, value),
        }
    }
}

impl IntoIterator for Object {
    type Item = (Text, Json);
    type IntoIter = std::vec::IntoIter<(Text, Json)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Json {
        Json::Object(if object.0.is_empty() { Arc::default() } else { object.0.into() })
    }
}

impl From<Vec<Json>> for Json {
    fn from(items: Vec<Json>) -> Json {
        Json::Array(items.into())
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Json {
        Json::String(text.into())
    }
}

impl From<bool> for Json {
    fn from(flag: bool) -> Json {
        Json::Bool(flag)
    }
}
