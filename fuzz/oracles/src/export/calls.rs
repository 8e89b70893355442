//! Calls in both directions.
//!
//! Each call that the export accepts maps to one that the server accepts, and each call that the
//! server accepts can be made. A finding excuses only what lies under its pointer.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};
use toolsieve_core::Code;
use toolsieve_core::export::Provider;

use super::encode::{calls_for, is_text_of};
use super::excuses::Excuses;
use super::rules::{Shown, keys, takes_key};
use crate::values::{Source, UNCONFIRMED};
use crate::{Tally, Violation, ensure};
use toolsieve_judge::{Miss, Schema, schema, text};

/// Values of each side: those that are drawn, and the most that are aimed.
const DRAWN: usize = 12;
const MOST_AIMED: usize = 150;

/// A tool as its server defines it, and as a provider is shown it.
pub(super) struct Pair<'a> {
    pub(super) provider: Provider,
    pub(super) server: &'a Value,
    pub(super) shown: &'a Shown,
    pub(super) excuses: Excuses,
    pub(super) source: &'a Source,
    /// The server's values, which are the same for each provider.
    pub(super) values: &'a OnceCell<Vec<Value>>,
    /// Every property name of the server's, once it is asked for.
    pub(super) names: OnceCell<BTreeSet<&'a str>>,
    pub(super) restore: &'a dyn Fn(&Value) -> Result<Value, Violation>,
}

/// What came of one call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trip {
    Whole,
    Excused,
    Untried,
    Unconfirmed,
}

impl Pair<'_> {
    pub(super) fn check(&self, tally: &mut Tally) -> Result<(), Violation> {
        let (own, shown) = (&self.server["inputSchema"], &self.shown.schema);
        let read = |json: &Value| {
            let unread =
                |why| Violation::new("unreadable", format_args!("{}: {json} {why}", self.provider));
            Schema::of(json).map_err(unread)
        };
        let server = read(own)?;
        let values = self.values.get_or_init(|| self.source.all_values(&server, DRAWN, MOST_AIMED));
        if own == shown && !self.shown.strict {
            for call in values.iter().rev().filter(|call| call.is_object()).take(DRAWN) {
                ensure!((self.restore)(call)? == *call, "call-changed", "{call} for {shown}");
            }
            return tally.pass();
        }
        super::needed::check(self)?;
        let export = match self.provider {
            Provider::Gemini => read(&without_nullable(shown))?,
            _ => read(shown)?,
        };
        let (mut trips, mut calls) = (Vec::new(), export.less(&server).values);
        let renames = self.excuses.has(Code::ExportEncoded);
        // Where calls are the server's own values, those and the differences are all there is to try.
        if renames || self.shown.null_is_absent {
            calls.extend(self.source.all_values(&export, DRAWN, MOST_AIMED));
        }
        for value in values.iter().chain(&server.less(&export).values) {
            match server.accepts(value) {
                Some(true) => trips.push(self.can_be_made(value, &server, &export)?),
                // What the server refuses is where a constraint that was dropped in silence shows.
                _ => calls.extend(calls_for(self, value).into_iter().flatten()),
            }
        }
        let mut seen = HashSet::new();
        for call in &calls {
            if export.accepts(call) == Some(true) && self.is_as_shown(call) && seen.insert(call) {
                trips.push(self.maps_back(call, &server, &export)?);
            }
        }
        tally.skip_many("under a finding's pointer", usize::from(trips.contains(&Trip::Excused)));
        tally.skip_many(UNCONFIRMED, usize::from(trips.contains(&Trip::Unconfirmed)));
        if trips.contains(&Trip::Whole) { tally.pass() } else { tally.skip("no call fits") }
    }

    /// Whether a model could have sent its keys. A server's own name may tell no branch apart.
    fn is_as_shown(&self, call: &Value) -> bool {
        let objects = text::descendants(call).into_iter().filter_map(Value::as_object);
        !self.excuses.has(Code::ExportEncoded)
            || objects.flatten().all(|(key, _)| takes_key(self.provider, key))
    }

    fn maps_back(&self, call: &Value, server: &Schema, export: &Schema) -> Result<Trip, Violation> {
        let restored = (self.restore)(call)?;
        let Some(misses) = server.misses(&restored) else { return Ok(Trip::Untried) };
        if misses.is_empty() {
            self.maps_back_as_text(call, &restored, server, export)?;
            return Ok(Trip::Whole);
        }
        let is_mapped = self.shown.null_is_absent || self.excuses.has(Code::ExportEncoded);
        // A call that only a loosened part admits may fit no branch, and then keeps its shown keys.
        let names = |root| {
            let all = schema::all(root).into_iter();
            HashSet::<&str>::from_iter(all.flat_map(|at| keys(at, "properties")))
        };
        let is_unmapped = || {
            let made_up = &names(&export.json) - &names(&server.json);
            let objects = text::descendants(&restored).into_iter().filter_map(Value::as_object);
            objects.flatten().any(|it| made_up.contains(&**it.0))
        };
        if self.excuses.cover(&misses, server, &restored, is_mapped)
            || (self.excuses.loosen_a_part() && is_unmapped())
        {
            return Ok(Trip::Excused);
        }
        ensure!(
            !(export.confirms(call, true) && server.confirms(&restored, false)),
            "loosened-in-silence",
            "{}: {call} fits {}, but {restored} misses {}",
            self.provider,
            self.shown.schema,
            server.json
        );
        Ok(Trip::Unconfirmed)
    }

    /// Some hosts send a structure as JSON text. Once decoded, it must be the server's own too.
    fn maps_back_as_text(
        &self,
        call: &Value,
        own: &Value,
        server: &Schema,
        export: &Schema,
    ) -> Result<(), Violation> {
        let is_structure = |it: &(&String, &Value)| it.1.is_object() || it.1.is_array();
        let is_changed = |it: &(&String, &Value)| own.get(it.0).is_some_and(|own| own != it.1);
        let mut members = call.as_object().into_iter().flatten().filter(is_structure);
        let Some((key, structure)) = members.find(is_changed) else { return Ok(()) };
        let mut sent = call.clone();
        sent[key] = structure.to_string().into();
        // Where a text may stand, it is the server's as it is.
        let misses = export.misses(&sent).unwrap_or_default();
        let is_of_text =
            |miss: &Miss| matches!(miss.keyword, "pattern" | "minLength" | "maxLength");
        if misses.is_empty() || misses.iter().any(|miss| miss.any(&is_of_text)) {
            return Ok(());
        }
        let mut restored = (self.restore)(&sent)?;
        // A branch of a flattened root may take it too.
        if server.accepts(&restored) != Some(false) && restored[key] == sent[key] {
            return Ok(());
        }
        restored[key] = super::parse(restored[key].as_str().unwrap_or("null"))?;
        ensure!(same(&restored, own), "text-not-mapped", "{}: {sent} is {restored}", self.provider);
        Ok(())
    }

    fn can_be_made(
        &self,
        value: &Value,
        server: &Schema,
        export: &Schema,
    ) -> Result<Trip, Violation> {
        let Some(calls) = calls_for(self, value) else { return Ok(Trip::Untried) };
        let ambiguous = LazyCell::new(|| self.excuses.parts(Code::ExportAmbiguous, server, value));
        // Strict mode has one spelling for null and absent. Where null is the default, they agree.
        let meetings = if self.shown.null_is_absent { server.meetings(value) } else { Vec::new() };
        let has_null_default = |at: &str| {
            server.json.pointer(at).and_then(|it| it.get("default")).is_some_and(Value::is_null)
        };
        let defaults = Vec::from_iter(meetings.iter().filter(|it| has_null_default(it.0)));
        let plain = |it: &Value| without_nulls(it, "", &|at| defaults.iter().any(|it| it.1 == at));
        let meant = &plain(value);
        let (mut came_back, mut is_ambiguous) = (Vec::new(), false);
        for call in &calls {
            let Some(fits) = export.accepts(call) else { return Ok(Trip::Untried) };
            let restored = fits.then(|| (self.restore)(call)).transpose()?;
            // A value and the string that is its text have one spelling, which stands for only one.
            let is_another = |it: &Value| {
                let is_alike = is_text_for(it, value) || is_text_for(value, it);
                let is_meant = || server.accepts(it) == Some(true) || is_listed(it, value, server);
                !same(it, value) && is_alike && is_meant()
            };
            let is_near = |it| same(&blanked(&plain(it), &ambiguous), &blanked(meant, &ambiguous));
            let has_a_shape =
                |it| !self.is_as_shown(call) || self.excuses.leave_a_shape(server, it);
            is_ambiguous |= !ambiguous.is_empty()
                && restored.as_ref().is_some_and(|it| is_near(it) && has_a_shape(it));
            came_back.extend(restored.filter(|it| !is_another(it)));
        }
        let lacks_nothing = |restored: &Value| {
            let is_lack =
                |it: &str| matches!(it, "required" | "dependentRequired" | "minProperties");
            let is_other = |miss: &Miss| miss.branches.is_empty() && !is_lack(miss.keyword);
            server.misses(restored).into_iter().flatten().all(|miss| miss.is_excused(&is_other))
        };
        let is_back =
            |it: &Value| same(it, value) || (same(&plain(it), meant) && lacks_nothing(it));
        if came_back.iter().any(is_back) {
            return Ok(Trip::Whole);
        }
        // A call's unknown arguments are refused in any case, so strict mode may close the root.
        let known = |name| self.shown.schema["properties"].get(name).is_some();
        if self.shown.strict && value.as_object().is_some_and(|it| !it.keys().all(known)) {
            return Ok(Trip::Untried);
        }
        let parts = |code| self.excuses.parts(code, server, value);
        let narrowed = parts(Code::ExportNarrowed);
        let is_flattened = !parts(Code::ExportFlattened).is_empty();
        let is_told = |miss: &Miss| {
            // A flattened root requires only what each alternative does.
            (is_flattened && miss.pointer != "/required")
                || narrowed.iter().chain(&*ambiguous).any(|part| self.lies_in(&miss.place, part))
        };
        let misses_only_those = |call| {
            export.misses(call).is_none_or(|all| all.iter().all(|miss| miss.is_excused(&is_told)))
        };
        let announced = (is_flattened && calls.is_empty())
            || ((is_flattened || !narrowed.is_empty()) && calls.iter().any(misses_only_those));
        // A null that only another branch of a flattened root allowed is read as "absent".
        let bare = |it| without_nulls(it, "", &|_| true);
        let lost_nulls =
            |restored| self.shown.null_is_absent && same(&bare(restored), &bare(value));
        let cannot_be_sent = came_back.iter().all(lost_nulls);
        if (announced && cannot_be_sent) || is_ambiguous {
            return Ok(Trip::Excused);
        }
        let kind = if came_back.is_empty() { "narrowed-in-silence" } else { "comes-back-changed" };
        let agrees = |call| export.confirms(call, export.accepts(call) == Some(true));
        ensure!(
            !(server.confirms(value, true) && calls.iter().all(agrees)),
            kind,
            "{}: {value} fits {}, but comes back from {} as {}",
            self.provider,
            server.json,
            self.shown.schema,
            Value::from(came_back)
        );
        Ok(Trip::Unconfirmed)
    }

    /// Whether a `place` in a call lies in a `part` of its value, whose keys may have been renamed.
    fn lies_in(&self, place: &str, part: &str) -> bool {
        let mut steps = place.split('/');
        let is_next =
            |own| steps.next().is_some_and(|it| it == own || !takes_key(self.provider, own));
        part.split('/').all(is_next)
    }
}

/// `value` with null at each of these pointers.
fn blanked(value: &Value, places: &[String]) -> Value {
    let mut blanked = value.clone();
    places.iter().for_each(|place| drop(blanked.pointer_mut(place).map(Value::take)));
    blanked
}

/// Equality as JSON Schema has it.
pub(super) fn same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => one == other,
    }
}

/// The `value` at `place`, less the null members at the places that `drops` picks.
fn without_nulls(value: &Value, place: &str, drops: &dyn Fn(&str) -> bool) -> Value {
    match value {
        Value::Array(items) => {
            let places = (0..).map(|index| format!("{place}/{index}"));
            items.iter().zip(places).map(|(it, at)| without_nulls(it, &at, drops)).collect()
        }
        Value::Object(members) => {
            let member = |(key, it): (&String, &Value)| {
                let at = place.to_owned() + &schema::step(key);
                (!(it.is_null() && drops(&at)))
                    .then(|| (key.clone(), without_nulls(it, &at, drops)))
            };
            members.iter().filter_map(member).collect()
        }
        _ => value.clone(),
    }
}

/// Whether `restored` is `value`, but for strings that are the JSON text of its parts.
fn is_text_for(restored: &Value, value: &Value) -> bool {
    match (restored, value) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_text_for(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_text_for(a, b))
        }
        _ => same(restored, value) || is_text_of(restored, value),
    }
}

/// Whether `restored` differs from `value` only by what the server's own schema lists as values.
fn is_listed(restored: &Value, value: &Value, server: &Schema) -> bool {
    let lists = |at: &Value| {
        schema::inside(&at["enum"]).chain(at.get("const")).any(|own| same(restored, own))
    };
    match (restored, value) {
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), Value::Object(_)) => {
            let mut parts = schema::inside(restored).zip(schema::inside(value));
            parts.all(|(restored, value)| is_listed(restored, value, server))
        }
        _ => same(restored, value) || schema::all(&server.json).into_iter().any(lists),
    }
}

/// Gemini's dialect as JSON Schema.
fn without_nullable(at: &Value) -> Value {
    let mut read = at.clone();
    for (key, property) in at["properties"].as_object().into_iter().flatten() {
        read["properties"][key] = without_nullable(property);
    }
    for (index, branch) in schema::inside(&at["anyOf"]).enumerate() {
        read["anyOf"][index] = without_nullable(branch);
    }
    if let Some(items) = at.get("items") {
        read["items"] = without_nullable(items);
    }
    if at["nullable"] == true { json!({"anyOf": [read, {"type": "null"}]}) } else { read }
}

#[cfg(test)]
mod tests {
    use super::super::rules::unwrap;
    use super::*;

    /// What trips on an export that shows `shown` for `own`, and maps no call back.
    fn trip(own: Value, shown: Value, findings: &[(Code, &str)]) -> String {
        let root = |property| json!({"type": "object", "properties": {"a": property}});
        let shown = unwrap(
            Provider::Gemini,
            &json!({"name": "a", "description": "A.", "parameters": root(shown)}),
        )
        .unwrap();
        let server = &json!({"inputSchema": root(own)});
        let findings = findings.iter().map(|&(code, at)| (code, at.into())).collect();
        let pair = Pair {
            provider: Provider::Gemini,
            server,
            shown: &shown,
            excuses: Excuses::new(&server["inputSchema"], findings),
            source: &Source::default(),
            values: &OnceCell::new(),
            names: OnceCell::new(),
            restore: &|call| Ok(call.clone()),
        };
        pair.check(&mut Tally::default()).err().map(|v| v.cause()).unwrap_or_default()
    }

    #[test]
    fn a_bound_dropped_without_a_finding_trips_it() {
        let (own, shown) = (json!({"type": "number", "maximum": 0}), json!({"type": "number"}));
        assert_eq!(trip(own.clone(), shown.clone(), &[]), "/loosened-in-silence");
        assert_eq!(trip(own, shown, &[(Code::ExportLoosened, "/properties/a/maximum")]), "");
    }

    #[test]
    fn a_finding_excuses_nothing_beside_its_pointer() {
        let own = json!({"type": "number", "minimum": 0, "maximum": 5});
        let findings = [(Code::ExportLoosened, "/properties/a/maximum")];
        assert_eq!(trip(own, json!({"type": "number"}), &findings), "/loosened-in-silence");

        // Not even in a value that also misses what was announced.
        let own = json!({"type": "number", "minimum": 1, "allOf": [{"minimum": 100}]});
        let findings = [(Code::ExportLoosened, "/properties/a/allOf/0/minimum")];
        assert_eq!(trip(own, json!({"type": "number"}), &findings), "/loosened-in-silence");

        let row = |b| json!({"type": "object", "properties": {"b": b, "c": {"type": "string"}}});
        let findings = [(Code::ExportNarrowed, "/properties/a/properties/c")];
        let (own, shown) = (row(json!({"type": "number"})), row(json!({"type": "integer"})));
        assert_eq!(trip(own.clone(), shown.clone(), &findings), "/narrowed-in-silence");

        // Not even in a value that has to reach what was announced.
        let [own, shown] = [own, shown].map(|mut row| {
            row["required"] = json!(["c"]);
            row
        });
        assert_eq!(trip(own, shown, &findings), "/narrowed-in-silence");
    }

    #[test]
    fn a_pointer_that_was_cut_short_excuses_only_what_it_had_no_room_for() {
        let of = |key: &str, kind| json!({"type": "object", "properties": {key: {"type": kind}}});
        let findings = [(Code::ExportNarrowed, "/properties/a/properties")];
        for (key, cause) in [("b".repeat(600), ""), ("b".repeat(400), "/narrowed-in-silence")] {
            assert_eq!(trip(of(&key, "number"), of(&key, "integer"), &findings), cause);
        }
    }

    #[test]
    fn an_ambiguous_part_excuses_no_other() {
        let row = |c| json!({"type": "object", "required": ["b"], "properties": {"b": {"type": "string"}, "c": c}});
        let (whole, any) = (row(json!({"type": "integer"})), row(json!({"type": "number"})));
        let findings = [(Code::ExportAmbiguous, "/properties/a/properties/b")];
        assert_eq!(trip(whole.clone(), any.clone(), &findings), "/loosened-in-silence");
        assert_eq!(trip(any, whole, &findings), "/narrowed-in-silence");
    }

    #[test]
    fn a_one_of_that_becomes_any_of_keeps_its_branches() {
        let own = json!({"oneOf": [{"type": "string"}, {"type": "integer"}]});
        let shown = json!({"anyOf": [{"type": "string"}, {"type": "number"}]});
        let findings = [(Code::ExportLoosened, "/properties/a/oneOf")];
        assert_eq!(trip(own, shown, &findings), "/loosened-in-silence");
    }

    #[test]
    fn an_ambiguous_call_must_come_back_in_the_shape_of_some_branch() {
        let (own, shown) = (json!({"enum": [1]}), json!({"type": "string", "enum": ["1"]}));
        let findings = [Code::ExportEncoded, Code::ExportAmbiguous].map(|it| (it, "/properties/a"));
        assert_eq!(trip(own, shown, &findings), "/comes-back-changed");
    }

    #[test]
    fn a_loosening_that_the_provider_does_not_force_trips_it() {
        let (own, shown) = (json!({"type": "string", "enum": ["a"]}), json!({"type": "string"}));
        assert_eq!(
            trip(own, shown, &[(Code::ExportLoosened, "/properties/a/enum")]),
            "/loosened-needlessly"
        );
    }

    #[test]
    fn a_guess_at_the_items_trips_it() {
        let shown = json!({"type": "array", "items": {"type": "string"}});
        assert_eq!(trip(json!({"type": "array", "items": {}}), shown, &[]), "/narrowed-in-silence");
    }

    #[test]
    fn an_enum_that_is_not_mapped_back_trips_it_whatever_the_findings() {
        let (own, shown) = (json!({"enum": [1]}), json!({"type": "string", "enum": ["1"]}));
        let codes = [Code::ExportEncoded, Code::ExportLoosened, Code::ExportNarrowed];
        assert_eq!(
            trip(own, shown, &codes.map(|code| (code, "/properties/a"))),
            "/comes-back-changed"
        );
    }
}
