//! The arguments that a host sends, and what a server may get of them.

use serde_json::{Value, json};

use super::lists::sort_key;
use super::model::Offer;
use super::peer::PRIVATE;
use super::setup::Setup;
use super::tools::Kind;
use crate::wire::choices::Choices;

#[derive(Clone, Copy, Debug)]
pub(super) struct Arguments {
    query: Query,
    extra: Extra,
}

/// The required argument `q`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Query {
    Text,
    Array,
    ArrayAsText,
    Missing,
    Twice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Nothing,
    LongNumber,
    Respelled,
    ObjectAsText,
    BooleanAsText,
    NumberAsText,
    Null,
    AddedByHost,
    Misfit,
    Unknown,
}

/// What a server gets of arguments that the guard accepts.
pub(super) struct Accepted {
    pub(super) value: Value,
    /// Something was decoded, which the log must say.
    pub(super) altered: bool,
    /// Nothing was decoded or mapped back, so the bytes are the host's.
    pub(super) verbatim: bool,
}

impl Arguments {
    /// Mostly arguments that fit `kind`.
    pub(super) fn draw(kind: Option<Kind>, choices: &mut Choices) -> Arguments {
        use {Extra::*, Query::*};
        let fitting =
            if kind == Some(Kind::Batched) { choices.pick(&[Array, ArrayAsText]) } else { Text };
        let query = choices.rarely(5, &[Text, Array, ArrayAsText, ArrayAsText, Missing, Twice]);
        let extras = [
            LongNumber,
            Respelled,
            ObjectAsText,
            BooleanAsText,
            NumberAsText,
            Null,
            AddedByHost,
            Misfit,
            Unknown,
        ];
        let extra = choices.rarely(2, &extras);
        Arguments { query: query.unwrap_or(fitting), extra: extra.unwrap_or(Nothing) }
    }

    /// The JSON text, with spacing, escapes and digits that a parser would not keep.
    pub(super) fn text(self, setup: &Setup) -> String {
        let query = match self.query {
            Query::Text => format!(r#""q" : "{PRIVATE}\u0041""#),
            Query::Array => format!(r#""q":[ "{PRIVATE}" ]"#),
            Query::ArrayAsText => format!(r#""q":"[\"{PRIVATE}\"]""#),
            Query::Missing => String::new(),
            Query::Twice => format!(r#""q":{{}},"q":"{PRIVATE}""#),
        };
        let extra = match self.extra {
            Extra::Nothing => String::new(),
            Extra::LongNumber => r#""n":1.00000000000000000001e2"#.to_owned(),
            Extra::Respelled => format!(r#""{}":"date""#, sort_key(setup)),
            Extra::ObjectAsText => r#""options":"{\"deep\": true}""#.to_owned(),
            Extra::BooleanAsText => r#""all":"true""#.to_owned(),
            Extra::NumberAsText => r#""n":"-1.5""#.to_owned(),
            Extra::Null => r#""options":null"#.to_owned(),
            Extra::AddedByHost => r#""_callId":"c1""#.to_owned(),
            Extra::Misfit => format!(r#""all":"{PRIVATE}""#),
            Extra::Unknown => format!(r#""other":"{PRIVATE}""#),
        };
        let comma = if query.is_empty() || extra.is_empty() { "" } else { ", " };
        format!("{{ {query}{comma}{extra}}}")
    }

    pub(super) fn has_addition(self) -> bool {
        self.extra == Extra::AddedByHost
    }

    /// `None` if the call must be refused.
    pub(super) fn judge(self, setup: &Setup, offer: Offer) -> Option<Accepted> {
        let mut value: Value = serde_json::from_str(&self.text(setup)).expect("it is JSON");
        let (policy, mut decoded, mut dropped) = (&setup.servers[offer.server], Vec::new(), false);
        match (self.query, offer.kind == Kind::Batched) {
            (Query::Text | Query::ArrayAsText, false) | (Query::Array, true) => {}
            (Query::ArrayAsText, true) => decoded.push(("q", json!([PRIVATE]))),
            _ => return None,
        }
        match self.extra {
            Extra::ObjectAsText => decoded.push(("options", json!({"deep": true}))),
            Extra::BooleanAsText => decoded.push(("all", true.into())),
            Extra::Respelled => value = json!({"q": value["q"], "sort by": "date"}),
            Extra::Misfit => return None,
            Extra::NumberAsText => decoded.push(("n", json!(-1.5))),
            Extra::Null => dropped = true,
            Extra::AddedByHost if policy.drops_arguments => dropped = true,
            Extra::Unknown | Extra::AddedByHost if !policy.allows_unknown => return None,
            Extra::Nothing | Extra::LongNumber | Extra::Unknown | Extra::AddedByHost => {}
        }
        if dropped {
            value = json!({"q": value["q"]});
        }
        let altered = dropped || !decoded.is_empty();
        for (key, member) in decoded {
            value[key] = member;
        }
        Some(Accepted { value, altered, verbatim: !altered && !setup.is_fitted() })
    }
}
