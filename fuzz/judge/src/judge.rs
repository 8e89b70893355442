//! A schema that has been read, with its values made once however many checks ask for them.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;

use serde_json::Value;

use crate::aim::{Cover, cover};
use crate::graph::{self, Graph};
use crate::json::{Json, Refusal};
use crate::validate::Validation;
use crate::{confirm, deeper};

/// Enough for the schemas of one input: in each setting, or for each provider.
const REMEMBERED: usize = 16;

thread_local! {
    static RECENT: RefCell<VecDeque<Rc<Schema>>> = const { RefCell::new(VecDeque::new()) };
}

/// A schema of any dialect from draft 4 on.
pub struct Schema {
    /// As it was given.
    pub json: Value,
    pub(crate) graph: Graph,
    /// Whether it was read from text, whose numbers may be of any length.
    pub(crate) is_text: bool,
    cover: OnceCell<Cover>,
}

/// Why something cannot be read as a schema. Its text goes on from "the schema".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    /// It is no JSON that the judge takes, for this reason.
    NotJson(String),
    Malformed {
        pointer: String,
        why: String,
    },
    /// This reference leads nowhere, or out of the document.
    Dangling(String),
    Loop,
    /// This identifier is no address, or stands twice. Validators differ on what follows.
    Ambiguous(String),
    Dialect(String),
    TooLarge,
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unread::NotJson(why) => write!(f, "is not JSON that can be read: {why}"),
            Unread::Malformed { pointer, .. } if pointer.is_empty() => {
                write!(f, "is neither an object nor a boolean")
            }
            Unread::Malformed { pointer, why } => write!(f, "is malformed at {pointer:?}: {why}"),
            Unread::Dangling(to) => write!(f, "refers to {to:?}, which is not in it"),
            Unread::Loop => write!(f, "has references that only go round"),
            Unread::Ambiguous(name) => {
                write!(f, "has the identifier {name:?}, which is malformed or repeated")
            }
            Unread::Dialect(address) => write!(f, "declares the unknown dialect {address:?}"),
            Unread::TooLarge => write!(f, "has too many dynamic scopes"),
        }
    }
}

impl std::error::Error for Unread {}

impl Schema {
    /// Reads what the root reaches. A malformed keyword matters only if it demands something.
    pub fn new(json: Value) -> Result<Schema, Unread> {
        Schema::read(json, false)
    }

    fn read(json: Value, unused: bool) -> Result<Schema, Unread> {
        let graph = deeper(|| graph::read(&json, unused))?;
        Ok(Schema { json, graph, is_text: false, cover: OnceCell::new() })
    }

    /// The same, shared with the last few that were read on this thread.
    pub fn of(json: &Value) -> Result<Rc<Schema>, Unread> {
        RECENT.with_borrow_mut(|recent| {
            if let Some(known) = recent.iter().find(|schema| schema.json == *json) {
                return Ok(Rc::clone(known));
            }
            let schema = Rc::new(Schema::new(json.clone())?);
            recent.truncate(REMEMBERED - 1);
            recent.push_front(Rc::clone(&schema));
            Ok(schema)
        })
    }

    /// Reads a schema from UTF-8, with every digit of its numbers.
    pub fn parse(text: &[u8]) -> Result<Schema, Unread> {
        let unread = |why: &str| Unread::NotJson(why.to_owned());
        let json = Json::parse(text).map_err(|refusal| match refusal {
            Refusal::InvalidUtf8 => unread("it is not UTF-8 or UTF-16"),
            Refusal::TooDeep => unread("it nests more than 128 deep"),
            _ => match serde_json::from_slice::<Value>(text) {
                Ok(_) => unread("it has a reserved key"),
                Err(error) => unread(&error.to_string()),
            },
        })?;
        if json.repeats_a_key() {
            return Err(unread("an object repeats a key"));
        }
        let value = json.to_exact().ok_or_else(|| unread("a number is out of range"))?;
        Ok(Schema { is_text: true, ..Schema::new(value)? })
    }

    /// As [`of`](Self::of), but `json` must fit the meta-schema of its dialect too. With `unused`,
    /// the references that the root does not reach are read as well.
    pub fn check(json: &Value, unused: bool) -> Result<Rc<Schema>, Unread> {
        confirm::check_form(json)?;
        if unused { Schema::read(json.clone(), true).map(Rc::new) } else { Schema::of(json) }
    }

    /// `None` if a pattern that matters cannot be read, or would take too long.
    pub fn accepts(&self, value: &Value) -> Option<bool> {
        let mut validation = Validation::new(&self.graph.nodes);
        Some(deeper(|| validation.fits(0, value))).filter(|_| !validation.is_unsure)
    }

    /// Values on both sides of each keyword, each with whether it fits. They follow from the
    /// schema alone, so that any list can be judged, and shrunk, by itself.
    pub fn values(&self) -> &[(Value, bool)] {
        &self.cover().values
    }

    /// Each keyword that demands something, with whether [`values`](Self::values) lie on both sides of it.
    pub fn keywords(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.cover().keywords.iter().map(|(&keyword, &is_tried)| (keyword, is_tried))
    }

    /// Whether any value was found that fits. Without one, nothing that is lost can be seen.
    pub fn is_inhabited(&self) -> bool {
        self.draw_fitting(&mut |_| 0).is_some_and(|value| self.accepts(&value) == Some(true))
    }

    /// Whether the root reaches a reference.
    pub fn has_references(&self) -> bool {
        self.graph.nodes.iter().any(|node| node.keyword.starts_with('$'))
    }

    /// The pointers of each subschema that refers to another, and of that other.
    pub fn references(&self) -> impl Iterator<Item = (&str, &str)> {
        let Graph { nodes, pointers, .. } = &self.graph;
        nodes.iter().filter(|node| node.keyword.starts_with('$')).filter_map(|node| {
            Some((&*pointers[node.owner], &*pointers[nodes[*node.rule.in_place().first()?].owner]))
        })
    }

    /// Whether it reaches a reference that leads back to itself.
    pub fn is_recursive(&self) -> bool {
        self.graph.is_recursive
    }

    /// Whether a validator that checks formats and encodings would surely say the same of `value`.
    pub fn keeps_formats(&self, value: &Value) -> bool {
        let is_sure = |(pointer, place): (&str, String)| {
            let (at, part) = (self.json.pointer(pointer)?, value.pointer(&place)?);
            let format = at["format"].as_str().or(at["contentEncoding"].as_str());
            Some(match (format?, part.as_str()) {
                (format, Some(text)) => crate::solve::example(format) == Some(text),
                // Such as `int32`.
                _ => !part.is_number() || part.as_u64().is_some_and(|it| it < 128),
            })
        };
        self.meetings(value).into_iter().all(|it| is_sure(it) != Some(false))
    }

    fn cover(&self) -> &Cover {
        self.cover.get_or_init(|| deeper(|| cover(self)))
    }
}
