//! What a provider refuses, and so what it forces on a converter.
//!
//! The rules are those of `toolsieve check --for`. They are learnt by asking the exporter, so a
//! provider that joins its table needs nothing here.

use serde_json::{Value, json};
use toolsieve_core::export::{Exporter, Provider};
use toolsieve_core::{Code, Finding, ToolList, intake};
use toolsieve_judge::schema::{below, inside, step, target};

use super::forms::Output;
use super::sites::{edit_all, is_recursive, members, parts, remove, sites};
use super::tool_with;

/// The keywords that a provider may lack though no refusal of them is on record.
const DOUBTFUL: &str = r##"{"type":"object","required":["a","b","c","d","e","f"],"properties":{
    "a":{"type":"string","minLength":1,"maxLength":2,"pattern":"a"},
    "b":{"type":"number","minimum":1,"maximum":2},
    "c":{"type":"array","items":{"type":"string"},"minItems":2,"maxItems":3},
    "d":{"type":"object","properties":{"a":{"type":"string"}},"required":["a"],"minProperties":1,"maxProperties":1},
    "e":{"type":"string","const":"a"},
    "f":{"$ref":"#/$defs/a"}},
    "$defs":{"a":{"type":"object","required":["a"],"properties":{"a":{"type":"array","items":{"$ref":"#/$defs/a"}}}}}}"##;

/// The exporter lists only so many for one tool.
const MOST_REFUSALS: usize = 100;

/// A keyword that means something else once the one before it is gone.
const COMPANIONS: [(&str, &str); 2] =
    [("prefixItems", "items"), ("patternProperties", "additionalProperties")];

#[rustfmt::skip]
const DESCRIBE_IN_PASSING: &[&str] = &[
    "additionalProperties", "patternProperties", "unevaluatedProperties", "dependentSchemas",
    "dependencies", "not", "if", "contains",
];

#[derive(Clone, Debug)]
pub(super) struct Terms {
    exporter: Exporter,
    lacks: Vec<String>,
    closes_objects: bool,
    needs_types: bool,
    pub(super) null_for_absent: bool,
    pub(super) is_open_api: bool,
}

/// How far a provider's rules excuse a converter of one schema.
pub(super) struct Excuses {
    /// The schema without what the provider does not take.
    pub(super) relaxed: Value,
    /// Whether a member that the schema does not describe may be refused.
    closes: bool,
    /// Whether a part that may have any type may be given one.
    types: bool,
}

impl Terms {
    pub(super) fn of(provider: Provider) -> Terms {
        let exporter = Exporter::new(provider);
        let lax = json!({"type": "object", "properties": {"a": {"enum": [1]}}});
        let refused = refusals(&exporter, &lax);
        let refuses = |code| refused.iter().any(|finding| finding.code() == code);

        let doubtful: Value = serde_json::from_str(DOUBTFUL).expect("valid JSON");
        let list = as_list(&doubtful);
        let export = exporter.export(list.usable().map(|tool| (tool.name(), tool))).to_json();
        let kept =
            Output::of_tool(&serde_json::from_str(&export).unwrap_or_default(), false).schema;
        let kept = sites(&kept);
        let keywords =
            inside(&doubtful["properties"]).flat_map(members).map(|(keyword, _)| keyword);
        Terms {
            lacks: (keywords.filter(|keyword| !kept.iter().any(|site| site.has(keyword))))
                .map(str::to_owned)
                .collect(),
            closes_objects: refuses(Code::ExportObjectOpen),
            needs_types: refuses(Code::ExportTypeMissing),
            null_for_absent: refuses(Code::ExportOptional),
            is_open_api: refuses(Code::ExportEnum),
            exporter,
        }
    }

    /// What the provider refuses in `schema`, less what lies within something that it refuses.
    pub(super) fn first_refusals(&self, schema: &Value) -> Vec<Finding> {
        let all = refusals(&self.exporter, schema);
        let refuses_a_keyword = |it: &Finding| {
            matches!(it.code(), Code::ExportKeyword | Code::ExportRoot | Code::ExportMalformed)
                && it.pointer() != "/inputSchema"
        };
        let is_within = |inner: &Finding, outer: &Finding| {
            let rest = below(inner.pointer(), outer.pointer()).filter(|_| refuses_a_keyword(outer));
            rest.is_some_and(|rest| !rest.is_empty() || !refuses_a_keyword(inner))
        };
        all.iter().filter(|it| !all.iter().any(|outer| is_within(it, outer))).cloned().collect()
    }

    /// `None` if that cannot be told, as when the provider has its own spelling of names or values.
    pub(super) fn excuses(&self, schema: &Value) -> Option<Excuses> {
        let all = sites(schema);
        // An unusable tool has no refusals, a long list of them is cut, and none can point at an
        // empty keyword.
        let (is_usable, refused) =
            (as_list(schema).usable().count() > 0, refusals(&self.exporter, schema));
        if !is_usable || refused.len() >= MOST_REFUSALS || all.iter().any(|site| site.has("")) {
            return None;
        }
        let is_word = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
        if self.is_open_api && !all.iter().filter_map(|it| it.schema.get("const")).all(is_word) {
            return None;
        }
        // A converter may describe each name that is required, and must then respell it too.
        let required = all.iter().flat_map(|it| inside(&it.schema["required"]));
        let named: Value = required.filter_map(|it| Some((it.as_str()?, json!({})))).collect();
        let named = refusals(&self.exporter, &json!({"type": "object", "properties": named}));
        if named.iter().any(|finding| finding.code() == Code::ExportPropertyName) {
            return None;
        }
        let (mut dropped, mut closes) = (Vec::new(), self.closes_objects);
        for finding in refused {
            match finding.code() {
                Code::ExportPropertyName | Code::ExportEnum | Code::ExportTooLarge => return None,
                Code::ExportRoot => closes = true,
                Code::ExportKeyword => {}
                _ => continue,
            }
            dropped.extend(finding.pointer().strip_prefix("/inputSchema").map(str::to_owned));
        }
        for site in &all {
            // A reference can be written out, unless it is recursive.
            let is_lost = |keyword: &&String| {
                site.has(keyword) && (*keyword != "$ref" || is_recursive(site, &all))
            };
            let at = |keyword: &str| site.pointer.clone() + &step(keyword);
            dropped.extend(self.lacks.iter().filter(is_lost).map(|keyword| at(keyword)));
            for (first, second) in COMPANIONS {
                dropped.extend(dropped.contains(&at(first)).then(|| at(second)));
            }
            // OpenAPI has null only beside another type, and no schema that nothing fits.
            let (union, _) = site.pointer.rsplit_once('/').unwrap_or_default();
            let has_others = ["anyOf", "oneOf"].contains(&site.keyword)
                && schema.pointer(union).is_some_and(|branches| inside(branches).count() > 1);
            if self.is_open_api && !has_others {
                dropped.extend((site.schema["type"] == "null").then(|| at("type")));
                dropped.extend((*site.schema == false).then(|| site.pointer.clone()));
            }
            // No provider that lacks `prefixItems` can say what a tuple of an older draft says.
            if site.schema["items"].is_array() && self.needs_types {
                dropped.extend([at("items"), at("additionalItems")]);
            }
        }
        let mut relaxed = schema.clone();
        dropped.iter().for_each(|pointer| drop(remove(&mut relaxed, pointer)));
        Some(Excuses { relaxed, closes, types: self.needs_types })
    }
}

fn as_list(schema: &Value) -> ToolList {
    intake(json!([tool_with(schema)]).to_string().as_bytes())
}

fn refusals(exporter: &Exporter, schema: &Value) -> Vec<Finding> {
    exporter.refusals(as_list(schema).tools()).concat()
}

impl Excuses {
    /// Whether `value`, which `schema` accepts, has a part that the provider leaves no way to send.
    /// `accepts` judges by [`named_only`] of the schema.
    pub(super) fn cannot_send(
        &self,
        schema: &Value,
        value: &Value,
        accepts: impl Fn(&Value) -> bool,
    ) -> bool {
        let all = sites(schema);
        let is_named = |name| all.iter().any(|it| it.schema["properties"].get(name).is_some());
        // The schema itself says whether it describes a part: if not, most types do in its place.
        let takes_any_type = |pointer: &str| {
            let others = [json!(null), json!(true), json!(7), json!("?"), json!([]), json!({})];
            let fits = |other: &&Value| {
                let mut changed = value.clone();
                if let Some(part) = changed.pointer_mut(pointer) {
                    part.clone_from(other);
                }
                accepts(&changed)
            };
            others.iter().filter(fits).count() >= 4
        };
        let parts = parts(value);
        (self.closes
            && !parts.iter().flat_map(|(_, it)| members(it)).all(|(name, _)| is_named(name)))
            || ((self.closes || self.types) && parts[1..].iter().any(|(at, _)| takes_any_type(at)))
    }
}

/// `schema` without what it says of members other than by naming them outright.
pub(super) fn named_only(schema: &Value) -> Value {
    let mut named = schema.clone();
    edit_all(&mut named, &mut |keywords| {
        keywords.retain(|keyword, _| !DESCRIBE_IN_PASSING.contains(&keyword.as_str()));
    });
    named
}

/// `schema`, letting a member be absent wherever it may be null.
pub(super) fn absent_for_null(root: &Value) -> Value {
    let mut lenient = root.clone();
    // Under `not`, that would make it stricter.
    for site in sites(root).iter().filter(|site| !site.pointer.split('/').any(|it| it == "not")) {
        let property = |name: &Value| site.schema["properties"].get(name.as_str()?);
        let place = format!("{}/required", site.pointer);
        if let Some(Value::Array(required)) = lenient.pointer_mut(&place) {
            required.retain(|name| !property(name).is_some_and(|it| admits_null(root, it, 8)));
            // Draft 4 forbids an empty one.
            if required.is_empty() {
                remove(&mut lenient, &place);
            }
        }
    }
    lenient
}

fn admits_null(root: &Value, schema: &Value, depth: usize) -> bool {
    let admits = |inner: &Value| depth > 0 && admits_null(root, inner, depth - 1);
    *schema != false
        && members(schema).all(|(keyword, held)| match keyword {
            "type" => held == "null" || inside(held).any(|name| name == "null"),
            "enum" => inside(held).any(Value::is_null),
            "const" => held.is_null(),
            "anyOf" | "oneOf" => inside(held).any(admits),
            "allOf" => inside(held).all(admits),
            "$ref" => target(root, schema).is_none_or(admits),
            _ => true,
        })
}

/// What `value` may stand for if null stands for absent. `None` if there are too many ways to tell.
pub(super) fn without_nulls(value: &Value) -> Option<Vec<Value>> {
    let mut ways = vec![value.clone()];
    for (pointer, part) in parts(value) {
        for (name, _) in members(part).filter(|(_, member)| member.is_null()) {
            let mut without = ways.clone();
            let place = pointer.clone() + &step(name);
            without.iter_mut().for_each(|way| drop(remove(way, &place)));
            ways.extend(without);
            if ways.len() > 64 {
                return None;
            }
        }
    }
    Some(ways)
}

#[test]
fn what_a_provider_forces_is_not_told_where_names_are_respelt_or_its_refusals_are_unknown() {
    let is_told = |it: Value| {
        Terms::of(Provider::Anthropic).excuses(&json!({"type": "object", "not": it})).is_some()
    };
    let deep = (0..70).fold(json!({}), |inner, _| json!({"not": inner}));
    let parts = [json!({"required": ["a"]}), json!({"required": ["a b"]}), json!({"": 0}), deep];
    assert_eq!(parts.map(is_told), [true, false, false, false]);
}

#[test]
fn a_list_of_refusals_that_is_cut_is_not_relied_on() {
    let is_told = |count| {
        let each = (0..count).map(|it| (format!("p{it}"), json!({"not": {}})));
        let schema = json!({"type": "object", "properties": Value::from_iter(each)});
        Terms::of(Provider::OpenAiStrict).excuses(&schema).is_some()
    };
    assert!(is_told(2) && !is_told(120));
}
