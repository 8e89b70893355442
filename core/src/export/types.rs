//! Sets of JSON types.

use std::ops::{BitAnd, BitOr};

use super::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Types(u8);

impl Types {
    pub(super) const NONE: Types = Types(0);
    pub(super) const STRING: Types = Types(1);
    const INTEGER: Types = Types(2);
    const FRACTION: Types = Types(4);
    pub(super) const NUMBER: Types = Types(2 | 4);
    const BOOLEAN: Types = Types(8);
    pub(super) const OBJECT: Types = Types(16);
    pub(super) const ARRAY: Types = Types(32);
    pub(super) const NULL: Types = Types(64);
    pub(super) const ALL: Types = Types(127);

    const NAMES: [(&str, Types); 7] = [
        ("string", Types::STRING),
        ("number", Types::NUMBER),
        ("integer", Types::INTEGER),
        ("boolean", Types::BOOLEAN),
        ("object", Types::OBJECT),
        ("array", Types::ARRAY),
        ("null", Types::NULL),
    ];

    /// Reads the value of `type`.
    pub(super) fn named(value: &Json) -> Option<Types> {
        let one = |value: &Json| Some(Types::NAMES.iter().find(|t| Some(t.0) == value.as_str())?.1);
        match value {
            Json::Array(names) => {
                names.iter().try_fold(Types::NONE, |all, name| Some(all | one(name)?))
            }
            name => one(name),
        }
    }

    pub(super) fn of(value: &Json) -> Types {
        match value {
            Json::Null => Types::NULL,
            Json::Bool(_) => Types::BOOLEAN,
            Json::Number(_) if value.as_f64().is_some_and(|n| n.fract() == 0.0) => Types::INTEGER,
            Json::Number(_) => Types::FRACTION,
            Json::String(_) => Types::STRING,
            Json::Array(_) => Types::ARRAY,
            Json::Object(_) => Types::OBJECT,
        }
    }

    /// The types whose values `keyword` constrains, if not all.
    pub(super) fn constrained_by(keyword: &str) -> Option<Types> {
        Some(match keyword {
            "minLength" | "maxLength" | "pattern" | "format" => Types::STRING,
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                Types::NUMBER
            }
            "properties"
            | "required"
            | "additionalProperties"
            | "minProperties"
            | "maxProperties" => Types::OBJECT,
            "items" | "prefixItems" | "minItems" | "maxItems" | "uniqueItems" => Types::ARRAY,
            _ => return None,
        })
    }

    /// Whether the two sets share a type.
    pub(super) fn has(self, other: Types) -> bool {
        self & other != Types::NONE
    }

    /// Each name that `type` needs for this set, with the types that it stands for.
    pub(super) fn each(self) -> impl Iterator<Item = (&'static str, Types)> {
        Types::NAMES.into_iter().filter(move |&(_, named)| match named {
            Types::NUMBER => self.has(Types::FRACTION),
            Types::INTEGER => self.has(Types::INTEGER) && !self.has(Types::FRACTION),
            _ => self.has(named),
        })
    }
}

impl BitAnd for Types {
    type Output = Types;

    fn bitand(self, other: Types) -> Types {
        Types(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Types;

    fn bitor(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }
}
