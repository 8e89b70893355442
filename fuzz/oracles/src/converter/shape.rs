//! The features of a schema, by which a bug is named and an ordinary schema told from an odd one.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use serde_json::{Value, json};
use toolsieve_judge::schema::{below, holds_schemas, pointer_of, target};

use super::sites::{DEFINITIONS, Site, is_recursive, members, parts, remove, sites};

/// Every feature, in four tiers, the more ordinary first. A word that is no keyword is explained
/// where [`features`] gives it.
#[rustfmt::skip]
const TIERS: [&[&str]; 4] = [
    // Nearly every schema has these, so they name nothing.
    &["bare-object", "type", "properties", "$defs"],
    // Shrinking puts these in the place of whatever it can, so they name a bug only if alone.
    &["required", "minimum", "integer", "number", "boolean", "null", "array"],
    &[
        "description", "items", "enum", "additionalProperties", "default", "title", "anyOf", "$ref",
        "untyped", "maximum", "minLength", "maxLength", "format", "pattern", "minItems", "maxItems",
        "type-list", "const", "allOf", "oneOf", "exclusiveMinimum", "exclusiveMaximum", "examples",
        "nullable", "not", "prefixItems", "items-list", "propertyNames", "uniqueItems", "multipleOf",
        "discriminator", "unknown-keyword", "minProperties", "maxProperties", "patternProperties",
        "additionalItems", "contains", "minContains", "maxContains", "if", "then",
        "else", "dependentRequired", "dependentSchemas", "dependencies", "unevaluatedProperties",
        "unevaluatedItems", "readOnly", "writeOnly", "deprecated", "$comment", "contentEncoding",
        "contentMediaType", "contentSchema", "$vocabulary", "$id", "$anchor", "definitions", "$schema",
    ],
    // A converter that gets one of these wrong does so whichever keywords stand around it.
    &[
        "boolean-schema", "misplaced", "$ref-recursive", "$ref-sibling", "$ref-at-root", "keyword-as-name", "odd-name",
        "$ref-pointer", "$ref-escaped", "$ref-scoped", "keyword-as-data", "$ref-by-name",
    ],
];

pub(super) const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

/// The keywords that constrain no value.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "$ref", "$defs", "definitions", "$schema", "$id", "$anchor", "$comment", "title", "description",
    "default", "examples", "deprecated", "readOnly", "writeOnly",
];

/// The features that a schema has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Places in [`FEATURES`].
    ranks: BTreeSet<usize>,
    oddness: usize,
}

impl Shape {
    /// The shape of `schema`, which need not be valid.
    pub fn of(schema: &Value) -> Shape {
        let all = sites(schema);
        let ranks = Vec::from_iter(all.iter().flat_map(|site| features(site, &all)).map(rank));
        let weight = |&rank: &usize| rank.max(1) << (2 * tier(rank).saturating_sub(2));
        Shape { oddness: ranks.iter().map(weight).sum(), ranks: ranks.into_iter().collect() }
    }

    /// Grows with each use of a feature, and the more so the rarer that is in real tools.
    pub fn oddness(&self) -> usize {
        self.oddness
    }

    /// Every feature that it has.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        self.ranks.iter().map(|&rank| FEATURES[rank].0)
    }

    /// What a bug needs, if this is the shape of its shrunk schema. Some type has to stand, so one
    /// counts only if there is nothing else.
    pub fn needs(&self) -> Vec<&'static str> {
        let own = self.features().filter(|it| !TIERS[0][1..].contains(it));
        let (types, others): (Vec<_>, _) = own.partition(|it| TIERS[1][2..].contains(it));
        if others.is_empty() { types } else { others }
    }

    /// Whether it has no feature that `other` lacks, but for those of nearly every schema.
    pub fn is_within(&self, other: &Shape) -> bool {
        self.gains(other).next().is_none()
    }

    /// Whether it holds a subschema by a keyword that `other` lacks.
    pub fn gains_a_holder(&self, other: &Shape) -> bool {
        self.gains(other).any(holds_schemas)
    }

    fn gains<'a>(&'a self, other: &'a Shape) -> impl Iterator<Item = &'static str> {
        let gained = self.ranks.difference(&other.ranks).map(|&rank| FEATURES[rank].0);
        gained.filter(|feature| !TIERS[0][1..].contains(feature))
    }

    /// Its telling features, such as `anyOf+enum`: those of the highest tier that it has, and of
    /// the last tier only the oddest. Empty for the plainest schemas.
    pub fn name(&self) -> String {
        let oddest = self.features().last().unwrap_or("type");
        // Only the dialect says whether what stands beside a reference counts.
        let has_siblings = ["$ref-sibling", "$ref-at-root"].contains(&oddest);
        let telling = self.features().filter(|&other| match tier(rank(oddest)) {
            0 => false,
            3 => other == oddest || (has_siblings && other == "$schema"),
            top => tier(rank(other)) == top,
        });
        telling.collect::<Vec<_>>().join("+")
    }

    /// Whether it has more than the features that shrinking puts in the place of others.
    pub(super) fn is_odd(&self) -> bool {
        self.ranks.last().is_some_and(|&rank| tier(rank) > 1)
    }
}

/// Every feature, with its tier.
static FEATURES: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
    (0..TIERS.len()).flat_map(|tier| TIERS[tier].iter().map(move |it| (*it, tier))).collect()
});

fn rank(feature: &str) -> usize {
    static RANKS: LazyLock<HashMap<&str, usize>> =
        LazyLock::new(|| FEATURES.iter().map(|it| it.0).zip(0..).collect());
    RANKS.get(feature).copied().unwrap_or_else(|| RANKS["unknown-keyword"])
}

fn tier(rank: usize) -> usize {
    FEATURES[rank].1
}

/// `schema` with no use of `feature` left, unless its root has that by its very nature.
pub fn without(schema: &Value, feature: &str) -> Option<Value> {
    let (all, mut less) = (sites(schema), schema.clone());
    for site in all.iter().rev().filter(|site| features(site, &all).contains(&feature)) {
        let keyword = if feature.starts_with("$ref") { "$ref" } else { feature };
        if site.has(keyword) {
            remove(&mut less, &format!("{}/{keyword}", site.pointer));
        } else if let Some(part) =
            less.pointer_mut(&site.pointer).filter(|_| !site.keyword.is_empty())
        {
            *part = json!({"type": "string"});
        }
    }
    (less != *schema).then_some(less)
}

/// Whether `keyword` can name a bug.
pub(super) fn is_telling(keyword: &str) -> bool {
    TIERS[2].contains(&keyword)
}

pub(super) fn known_keyword(name: &str) -> Option<&'static str> {
    Some(FEATURES[rank(name)].0).filter(|known| *known == name)
}

fn is_keyword(name: &str) -> bool {
    name == "id" || name.starts_with('$') || rank(name) != rank("unknown-keyword")
}

fn features<'a>(site: &Site<'a>, all: &[Site<'_>]) -> Vec<&'a str> {
    if site.schema.is_boolean() {
        // Only there is a boolean the usual thing.
        let usual = site.keyword.starts_with("additional") || site.keyword.starts_with("uneval");
        return if usual { Vec::new() } else { vec!["boolean-schema"] };
    }
    let mut found = Vec::new();
    let typing = ["type", "$ref", "$dynamicRef", "enum", "const", "anyOf", "oneOf", "allOf", "not"];
    found.extend((!typing.iter().any(|keyword| site.has(keyword))).then_some("untyped"));
    for (keyword, held) in members(site.schema) {
        found.push(match (keyword, held) {
            ("type", Value::Array(_)) => "type-list",
            ("type", Value::String(name)) if TIERS[1].contains(&name.as_str()) => name.as_str(),
            ("items", Value::Array(_)) => "items-list",
            ("id", _) => "$id",
            ("$dynamicAnchor" | "$recursiveAnchor", _) => "$anchor",
            ("$dynamicRef", Value::String(to)) if to.starts_with("#/") => "$ref-pointer",
            ("$dynamicRef" | "$recursiveRef", _) => "$ref-by-name",
            _ => keyword,
        });
        found.extend(is_misplaced(keyword, site.schema).then_some("misplaced"));
        match keyword {
            "$ref" => found.extend(of_reference(site, all)),
            // Counted twice, these give way to what a maintainer would rather see in a report.
            "type" if held == "object" && !site.has("properties") => {
                found.push(if site.pointer.is_empty() { "type" } else { "bare-object" });
            }
            "enum" | "required" if *held == Value::Array(Vec::new()) => found.extend([keyword; 2]),
            "type" => {
                let listed = held.as_array().into_iter().flatten().filter_map(Value::as_str);
                found.extend(listed.filter(|name| TIERS[1].contains(name)));
            }
            "$schema" if held != DRAFT_7 => found.push("$schema"),
            "properties" => found.extend(members(held).filter_map(|(name, _)| of_name(name))),
            "dependentRequired" | "dependentSchemas" | "$defs" if held.get("$ref").is_some() => {
                found.push("keyword-as-name");
            }
            // A converter may take an object in there for a schema.
            "const" | "enum" | "default" | "examples" => {
                let keys = parts(held).into_iter().flat_map(|(_, part)| members(part));
                found.extend(keys.filter(|(key, _)| is_keyword(key)).map(|_| "keyword-as-data"));
            }
            _ if !is_keyword(keyword) && held.get("$ref").is_some() => {
                found.push("keyword-as-data")
            }
            _ => {}
        }
    }
    found
}

/// Whether `keyword` is about a type that the schema does not admit.
fn is_misplaced(keyword: &str, schema: &Value) -> bool {
    let about = match keyword {
        "required" | "properties" | "propertyNames" => "object",
        "items" | "contains" => "array",
        _ if keyword.ends_with("Properties") || keyword.starts_with("dependen") => "object",
        _ if keyword.ends_with("Items") => "array",
        "minLength" | "maxLength" | "pattern" => "string",
        _ if keyword.ends_with("imum") || keyword == "multipleOf" => "number",
        _ => return false,
    };
    schema["type"]
        .as_str()
        .is_some_and(|name| name != about && (name, about) != ("integer", "number"))
}

fn is_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn of_name(name: &str) -> Option<&'static str> {
    if is_keyword(name) { Some("keyword-as-name") } else { (!is_word(name)).then_some("odd-name") }
}

fn of_reference(site: &Site<'_>, all: &[Site<'_>]) -> Vec<&'static str> {
    let mut found = Vec::new();
    if site.pointer.is_empty() {
        found.push("$ref-at-root");
    } else if members(site.schema).any(|(keyword, _)| !INERT.contains(&keyword)) {
        found.push("$ref-sibling");
    }
    // Counted twice, a schema that nothing fits gives way to one that a maintainer believes.
    let types = (site.schema.get("type"), target(all[0].schema, site.schema).map(|it| &it["type"]));
    if matches!(types, (Some(own), Some(other)) if own != other && !other.is_null()) {
        found.extend(found.clone());
    }
    // It goes by an anchor or an identifier.
    found.extend(pointer_of(site.schema).is_none().then_some("$ref-by-name"));
    found.extend(is_recursive(site, all).then_some("$ref-recursive"));
    if let Some(pointer) = pointer_of(site.schema).filter(|pointer| !pointer.is_empty()) {
        // It starts from a subschema that has an identifier, and not from the root.
        let is_base = |it: &Site<'_>| it.has("$id") && below(&site.pointer, &it.pointer).is_some();
        found.extend(all[1..].iter().any(is_base).then_some("$ref-scoped"));
        let steps: Vec<&str> = pointer.split('/').skip(1).collect();
        let is_defined = steps.len() == 2 && DEFINITIONS.contains(&steps[0]);
        found.extend((!is_defined).then_some("$ref-pointer"));
        let is_escaped = steps.iter().any(|step| !is_word(step) && *step != "$defs");
        found.extend(is_escaped.then_some("$ref-escaped"));
    }
    found
}
