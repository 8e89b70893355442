//! Calls in both directions, judged by boon.
//!
//! Unless a finding says otherwise, each call that the export accepts maps to one that the server
//! accepts, and each call that the server accepts can be made.

use serde_json::{Value, json};
use toolsieve_core::Code;
use toolsieve_core::export::Provider;

use super::encode::calls_for;
use super::rules::Shown;
use crate::intake::faithful::is_cheap;
use crate::reference::validator::Validator;
use crate::reference::{probes, schema};
use crate::{Tally, VALUES_KEY, Violation, ensure};

/// boon takes time in the square of a schema's size.
pub(super) const LARGEST_BYTES: usize = 32 * 1024;
/// Pairs of subschema and value for one validation.
const MOST_STEPS: usize = 1_000;

/// A tool as its server defines it, and as a provider is shown it.
pub(super) struct Pair<'a> {
    pub(super) provider: Provider,
    pub(super) server: &'a Value,
    pub(super) shown: &'a Shown,
    pub(super) codes: Vec<Code>,
    pub(super) restore: &'a dyn Fn(&Value) -> Result<Value, Violation>,
}

struct Judge {
    schema: Value,
    validator: Validator,
}

impl Judge {
    fn of(schema: Value) -> Option<Judge> {
        Some(Judge { validator: Validator::of(&schema)?, schema })
    }

    /// `None` if that would take too long to tell.
    fn accepts(&self, value: &Value) -> Option<bool> {
        let cheap = is_cheap(&self.schema, &self.schema, value, &mut MOST_STEPS.clone());
        cheap.then(|| self.validator.accepts(value))
    }
}

impl Pair<'_> {
    pub(super) fn check(&self, tally: &mut Tally) -> Result<(), Violation> {
        let (own, shown) = (&self.server["inputSchema"], &self.shown.schema);
        let is_same = own == shown;
        let read =
            if self.provider == Provider::Gemini { without_nullable(shown) } else { shown.clone() };
        if is_same && !self.shown.strict {
            for call in probes::of(own).iter().filter(|call| call.is_object()).take(8) {
                ensure!((self.restore)(call)? == *call, "call-changed", "{call} for {own}");
            }
            return tally.skip("exported unchanged");
        }
        let (Some(server), Some(export)) = (Judge::of(own.clone()), Judge::of(read)) else {
            return tally.skip("boon cannot read it");
        };
        let mut tried = 0;
        for call in probes::of(&export.schema) {
            if export.accepts(&call) == Some(true) {
                self.maps_back(&call, &server)?;
                tried += 1;
            }
        }
        let given = schema::inside(&self.server["_meta"][VALUES_KEY]).cloned();
        for value in given.chain(probes::of(own)) {
            if server.accepts(&value) == Some(true) {
                tried += usize::from(self.can_be_made(&value, &server, &export)?);
            }
        }
        if tried == 0 { tally.skip("no call fits") } else { tally.pass() }
    }

    fn has(&self, code: Code) -> bool {
        self.codes.contains(&code)
    }

    fn maps_back(&self, call: &Value, server: &Judge) -> Result<(), Violation> {
        let restored = (self.restore)(call)?;
        let announced = self.has(Code::ExportLoosened) || self.has(Code::ExportFlattened);
        ensure!(
            announced || server.accepts(&restored) != Some(false),
            "loosened-in-silence",
            "{}: {call} fits {}, but {restored} misses {}",
            self.provider,
            self.shown.schema,
            server.schema
        );
        Ok(())
    }

    /// Whether the value could be tried.
    fn can_be_made(
        &self,
        value: &Value,
        server: &Judge,
        export: &Judge,
    ) -> Result<bool, Violation> {
        let Some(calls) = calls_for(self, value) else { return Ok(false) };
        let mut came_back = Vec::new();
        for call in &calls {
            let Some(fits) = export.accepts(call) else { return Ok(false) };
            if fits {
                came_back.push((self.restore)(call)?);
            }
        }
        if came_back.iter().any(|restored| same(restored, value, self.shown.strict)) {
            return Ok(true);
        }
        // A call's unknown arguments are refused in any case, so strict mode may close the root.
        let known = |name| self.shown.schema["properties"].get(name).is_some();
        let has_unknown = value.as_object().is_some_and(|members| !members.keys().all(known));
        let announced = self.has(Code::ExportNarrowed) || self.has(Code::ExportFlattened);
        // A null that only another branch of a flattened root allowed is read as "absent".
        let lost_nulls = |restored| self.shown.strict && same(value, restored, true);
        let cannot_be_sent = came_back.iter().all(lost_nulls);
        let excused = (announced && cannot_be_sent) || (self.shown.strict && has_unknown);
        let kind = if came_back.is_empty() { "narrowed-in-silence" } else { "comes-back-changed" };
        ensure!(
            excused || self.has(Code::ExportAmbiguous),
            kind,
            "{}: {value} fits {}, but comes back from {} as {}",
            self.provider,
            server.schema,
            self.shown.schema,
            Value::from(came_back)
        );
        Ok(false)
    }
}

/// Equality as JSON Schema has it. With `null_is_absent`, `restored` may have more nulls: strict
/// mode sends one for an absent property whose default is null.
pub(super) fn same(restored: &Value, value: &Value, null_is_absent: bool) -> bool {
    match (restored, value) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b, null_is_absent))
        }
        (Value::Object(a), Value::Object(b)) => {
            let matches = |(key, a): (&String, &Value)| match b.get(key) {
                Some(b) => same(a, b, null_is_absent),
                None => null_is_absent && a.is_null(),
            };
            a.iter().all(matches) && b.keys().all(|key| a.contains_key(key))
        }
        _ => restored == value,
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
    fn trip(own: Value, shown: Value, codes: &[Code]) -> String {
        let root = |property| json!({"type": "object", "properties": {"a": property}});
        let shown =
            unwrap(Provider::Gemini, &json!({"name": "a", "parameters": root(shown)})).unwrap();
        let pair = Pair {
            provider: Provider::Gemini,
            server: &json!({"inputSchema": root(own)}),
            shown: &shown,
            codes: codes.to_vec(),
            restore: &|call| Ok(call.clone()),
        };
        pair.check(&mut Tally::default()).err().map(|v| v.cause()).unwrap_or_default()
    }

    #[test]
    fn a_bound_dropped_without_a_finding_trips_it() {
        let (own, shown) = (json!({"type": "number", "maximum": 0}), json!({"type": "number"}));
        assert_eq!(trip(own.clone(), shown.clone(), &[]), "/loosened-in-silence");
        assert_eq!(trip(own, shown, &[Code::ExportLoosened]), "");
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
        assert_eq!(trip(own, shown, &codes), "/comes-back-changed");
    }
}
