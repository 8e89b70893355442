//! A schema of any dialect as a graph of small rules, one for each thing that a keyword demands.
//!
//! References are edges, so nothing after this module knows an address or a dialect's spelling.

mod digest;
mod read;
mod resolve;

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

pub(crate) use self::digest::hash;
pub use self::read::is_constraint;
pub(crate) use self::read::read;
pub(crate) use self::resolve::BASE;
pub use self::resolve::Dialect;
use crate::pattern::Pattern;
use crate::value::{ARRAY, Kinds, NUMBER, OBJECT, STRING};

pub(crate) type Id = usize;

/// The first node is the root.
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// The JSON pointer of each subschema that the root can reach.
    pub(crate) pointers: Vec<String>,
    pub(crate) is_recursive: bool,
}

pub(crate) struct Node {
    pub(crate) rule: Rule,
    /// The keyword that it comes from. Empty for a whole subschema.
    pub(crate) keyword: &'static str,
    /// The subschema that it comes from, as an index into the pointers.
    pub(crate) owner: usize,
    /// Nodes with the same digest, in whichever graphs, mean the same.
    pub(crate) digest: u64,
    /// No value of another kind fits.
    pub(crate) may: Kinds,
    /// Every value of these kinds fits.
    pub(crate) must: Kinds,
}

pub(crate) enum Rule {
    All(Vec<Id>),
    Any(Vec<Id>),
    One(Vec<Id>),
    Not(Id),
    /// The condition, and what must hold with it and without it.
    If([Id; 3]),
    Kinds(Kinds),
    /// One of these scalars, which are sorted.
    Listed(Vec<Value>),
    /// A valid schema of this dialect.
    Meta(Dialect),
    /// Demands nothing, but strings are made in this format where they can be.
    Format(String),
    /// A number must lie on this `side` of the `limit`.
    Bound {
        limit: Value,
        side: Ordering,
        is_exclusive: bool,
    },
    Multiple(Value),
    /// The least and the most characters, items or members in a value of this kind.
    Size(Kinds, usize, usize),
    Pattern(Rc<Pattern>),
    Required(String),
    Members(Names, Id),
    /// Each name in an object fits.
    Keys(Id),
    Items(Range<usize>, Id),
    /// Only from 2020-12 on do the items that fit count as evaluated.
    Contains {
        schema: Id,
        least: usize,
        most: usize,
        evaluates: bool,
    },
    Unique,
    /// Each part that the rules `beside` leave alone fits.
    Unevaluated {
        kind: Kinds,
        beside: Vec<Id>,
        schema: Id,
    },
}

/// Which members a rule is about.
pub(crate) enum Names {
    One(String),
    Matching(Rc<Pattern>),
    Other(BTreeSet<String>, Vec<Rc<Pattern>>),
}

impl Names {
    /// `None` if a pattern cannot tell.
    pub(crate) fn cover(&self, name: &str) -> Option<bool> {
        match self {
            Names::One(own) => Some(own == name),
            Names::Matching(pattern) => pattern.matches(name),
            Names::Other(named, _) if named.contains(name) => Some(false),
            Names::Other(_, patterns) => {
                patterns.iter().try_fold(true, |is_other, it| Some(is_other && !it.matches(name)?))
            }
        }
    }
}

impl Rule {
    /// The nodes that are applied to the same value.
    pub(crate) fn in_place(&self) -> &[Id] {
        match self {
            Rule::All(ids) | Rule::Any(ids) | Rule::One(ids) => ids,
            Rule::Not(id) => std::slice::from_ref(id),
            Rule::If(ids) => ids,
            _ => &[],
        }
    }

    /// The node that is applied to parts of the value.
    pub(crate) fn inner(&self) -> Option<Id> {
        match *self {
            Rule::Members(_, schema)
            | Rule::Keys(schema)
            | Rule::Items(_, schema)
            | Rule::Contains { schema, .. }
            | Rule::Unevaluated { schema, .. } => Some(schema),
            _ => None,
        }
    }

    /// The kinds of value that it is about, if all others fit.
    fn about(&self) -> Option<Kinds> {
        match *self {
            Rule::Format(_) | Rule::Pattern(_) => Some(STRING),
            Rule::Bound { .. } | Rule::Multiple(_) => Some(NUMBER),
            Rule::Required(_) | Rule::Members(..) | Rule::Keys(_) => Some(OBJECT),
            Rule::Items(..) | Rule::Contains { .. } | Rule::Unique => Some(ARRAY),
            Rule::Size(kind, ..) | Rule::Unevaluated { kind, .. } => Some(kind),
            _ => None,
        }
    }
}

impl Node {
    /// Whether it only spells out a listed value.
    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.keyword, "const" | "enum")
    }
}
