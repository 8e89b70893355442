//! Simpler schemas to try in the place of one that a converter fails on.
//!
//! Cutting alone would leave one bug with many minimal schemas. So parts are also exchanged for
//! more ordinary ones, and what survives that is what the bug needs.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value, json};
use toolsieve_judge::Schema;
use toolsieve_judge::schema::{below, holds_by_name, holds_schemas, inside, pointer_of, step};

use super::shape::{DRAFT_7, Shape};
use super::sites::{DEFINITIONS, Site, edit_all, members, parts, remove, sites};

/// Past this many subschemas, only the first are cut: the rest would cost the square of the size.
const MANY: usize = 24;
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
const IDENTIFIERS: [&str; 5] = ["$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor"];

/// Schemas that are more ordinary than `schema`, or as ordinary and shorter: the boldest first.
///
/// Some of them are not valid. Taking the first on which a converter still fails, again and again,
/// comes to an end.
pub fn simpler(schema: Value) -> impl Iterator<Item = Value> {
    let measure = |schema: &Value, text: String| (Shape::of(schema).oddness(), text.len(), text);
    let (bound, mut seen) = (measure(&schema, schema.to_string()), HashSet::new());
    let passes = if sites(&schema).len() > MANY { &PASSES[..3] } else { PASSES };
    // Most steps are taken in the first passes, so the later ones are made only on demand.
    let made = passes.iter().flat_map(move |pass| {
        let mut tries = Tries { root: &schema, found: Vec::new() };
        pass(&mut tries, &sites(&schema));
        tries.found
    });
    let pruned = made.flat_map(|it| without_unused_definitions(&it).into_iter().chain([it]));
    pruned.filter(move |it| {
        let text = it.to_string();
        seen.insert(text.clone()) && measure(it, text) < bound
    })
}

type Pass = fn(&mut Tries<'_>, &[Site<'_>]);

const PASSES: &[Pass] = &[
    |tries, _| tries.found.push(around(&json!({"type": "string"}))),
    |tries, all| all.iter().take(MANY).rev().for_each(|site| tries.alone(site)),
    |tries, all| all.iter().take(MANY).for_each(|site| tries.cuts(site)),
    |tries, all| tries.names(all),
    |tries, _| {
        tries.found.extend(tries.root.to_string().replace("definitions", "$defs").parse::<Value>())
    },
    |tries, _| {
        let Ok(read) = Schema::of(tries.root) else { return };
        read.references().for_each(|(from, to)| _ = tries.reference(from, to));
        tries.edit(|root| as_pointers(root, &read));
    },
    |tries, all| all.iter().for_each(|site| tries.plainer(site)),
    |tries, all| tries.stand_ins(all),
    |tries, all| all.iter().for_each(|site| tries.holders(site)),
];

/// Each makes the keywords for the place with that number.
const STAND_INS: [fn(usize) -> Value; 5] = [
    |_| json!({"type": "string"}),
    |n| json!({"type": "integer", "minimum": n + 1}),
    |n| json!({"type": "object", "required": [if n == 0 { "a" } else { "b" }]}),
    |n| json!({"type": "integer", "minimum": 9 - n.min(8)}),
    |n| if n == 0 { json!({"minimum": 1}) } else { json!({"type": "integer", "minimum": 2}) },
];

/// The parts that [`simpler`] puts in the place of others, each by itself. If one of them fails, a
/// schema that is given it may fail for that reason, and no longer for its own.
pub fn stand_ins() -> impl Iterator<Item = Value> {
    let containers = ["object", "array"].map(|name| json!({"type": name}));
    let parts = STAND_INS[..3].iter().map(|make| make(0)).chain(containers);
    parts.map(|part| around(&part)).chain([STAND_INS[2](0)])
}

fn around(schema: &Value) -> Value {
    json!({"type": "object", "properties": {"a": schema}})
}

struct Tries<'a> {
    root: &'a Value,
    found: Vec<Value>,
}

impl Tries<'_> {
    fn edit(&mut self, edit: impl FnOnce(&mut Value)) {
        let mut changed = self.root.clone();
        edit(&mut changed);
        self.found.push(changed);
    }

    fn put(&mut self, pointer: &str, value: Value) {
        self.edit(|root| _ = root.pointer_mut(pointer).map(|old| *old = value));
    }

    fn set(&mut self, site: &Site<'_>, keyword: &str, value: Value) {
        if let Some(mut keywords) = site.schema.as_object().cloned() {
            keywords.insert(keyword.to_owned(), value);
            self.put(&site.pointer, keywords.into());
        }
    }

    /// One subschema as the only property, or as the root.
    fn alone(&mut self, site: &Site<'_>) {
        let mut part = site.schema.clone();
        let of_the_root = DEFINITIONS.into_iter().chain(["$schema"]);
        if site.pointer.is_empty() {
            of_the_root.clone().for_each(|keyword| drop(remove(&mut part, &step(keyword))));
        }
        // Some converters take nothing but closed objects that require all that they have.
        let mut closed = around(&part);
        (closed["required"], closed["additionalProperties"]) = (json!(["a"]), json!(false));
        let itself = (part["type"] == "object").then(|| part.clone());
        let reference = part.get("$ref").map(|to| around(&json!({"$ref": to})));
        for mut root in itself.into_iter().chain([around(&part), closed]).chain(reference) {
            for keyword in of_the_root.clone() {
                if let Some(held) = self.root.get(keyword) {
                    root[keyword] = held.clone();
                }
            }
            self.found.push(without_unused_definitions(&root).unwrap_or(root));
        }
    }

    fn cuts(&mut self, site: &Site<'_>) {
        if !site.pointer.is_empty() {
            self.put(&site.pointer, json!({"type": "string"}));
            for child in site.children().iter().take(MANY) {
                self.put(&site.pointer, child.schema.clone());
            }
        }
        let at = |keyword| site.pointer.clone() + &step(keyword);
        for (keyword, _) in members(site.schema) {
            self.edit(|root| drop(remove(root, &at(keyword))));
        }
        // A property goes with its name in `required`.
        for (position, name) in inside(&site.schema["required"]).enumerate().take(MANY) {
            self.edit(|root| {
                remove(root, &(at("properties") + &step(name.as_str().unwrap_or_default())));
                remove(root, &format!("{}/{position}", at("required")));
            });
        }
    }

    /// The same keywords with plainer values.
    fn plainer(&mut self, site: &Site<'_>) {
        let listed = inside(&site.schema["type"]).cloned();
        for name in
            listed.chain(["string", "object", "integer", "number", "array"].map(Value::from))
        {
            self.set(site, "type", name);
        }
        for (old, new) in [("oneOf", "anyOf"), ("allOf", "anyOf"), ("$dynamicRef", "$ref")] {
            let mut renamed = site.schema.clone();
            if let Some(held) = remove(&mut renamed, &step(old)).filter(|_| !site.has(new)) {
                renamed[new] = held;
                self.put(&site.pointer, renamed);
            }
        }
        if site.has("$schema") {
            self.edit(|root| edit_all(root, &mut without_dialect));
        }
        for (keyword, held) in members(site.schema) {
            // What a converter trips over in data, it may trip over anywhere.
            let data =
                parts(held).into_iter().filter(|it| it.1.is_object() && !holds_schemas(keyword));
            data.take(MANY).for_each(|(_, part)| self.found.push(around(part)));
            let plain = match keyword {
                "description" | "title" | "$comment" | "const" | "default" => json!("a"),
                "enum" | "examples" => json!(["a"]),
                "$schema" => json!(DRAFT_7),
                _ if held.is_number() => json!(1),
                _ => continue,
            };
            self.set(site, keyword, plain);
        }
    }

    fn names(&mut self, all: &[Site<'_>]) {
        let maps =
            all.iter().flat_map(|site| members(site.schema)).filter(|it| holds_by_name(it.0));
        let named = maps.flat_map(|(_, held)| members(held));
        let required = all.iter().flat_map(|site| inside(&site.schema["required"]));
        let names: BTreeSet<&str> =
            named.map(|(name, _)| name).chain(required.filter_map(Value::as_str)).collect();
        let Some(new) = ["a", "b", "c", "d", "e"].into_iter().find(|it| !names.contains(it)) else {
            return;
        };
        for old in &names {
            self.edit(|root| edit_all(root, &mut |keywords| rename(keywords, old, new)));
        }
    }

    /// Writes a reference out, or makes it a plain one to a definition with a plain name.
    fn reference(&mut self, from: &str, to: &str) -> Option<()> {
        let (site, found) = (self.root.pointer(from)?, self.root.pointer(to)?);
        let written = REFERENCES.iter().find_map(|it| site.get(it))?;
        let mut merged = found.clone();
        if let Value::Object(keywords) = &mut merged {
            let siblings = members(site).filter(|(_, held)| *held != written);
            keywords.extend(siblings.map(|(keyword, held)| (keyword.to_owned(), held.clone())));
        }
        self.put(from, merged);

        let home = DEFINITIONS[usize::from(self.root["definitions"].is_object())];
        let is_free = |name: &&str| self.root[home].get(name).is_none();
        let name = ["A", "B", "C"].into_iter().find(is_free).unwrap_or("D");
        let is_by_name = pointer_of(site).is_none_or(|it| it != to);
        for definition in [found, &json!({"type": "string"}), &json!({"type": "object"})] {
            self.edit(|root| {
                is_by_name.then(|| remove(root, to));
                if !root[home].is_object() {
                    root[home] = json!({});
                }
                root[home][name] = definition.clone();
                edit_all(root, &mut |keywords| {
                    if REFERENCES.iter().any(|it| keywords.get(*it) == Some(written)) {
                        keywords.retain(|keyword, _| !REFERENCES.contains(&&**keyword));
                        keywords.insert("$ref".into(), format!("#/{home}/{name}").into());
                    }
                    keywords.retain(|it, _| !is_by_name || !IDENTIFIERS.contains(&&**it));
                });
            });
        }
        Some(())
    }

    /// Each keyword in turn gives way to a plain one, with another value at each place, since a
    /// bug in merging needs two that differ.
    fn stand_ins(&mut self, all: &[Site<'_>]) {
        let keywords = all.iter().flat_map(|site| members(site.schema)).map(|(keyword, _)| keyword);
        let is_movable = |it: &&str| !["$ref", "$schema"].contains(it) && !DEFINITIONS.contains(it);
        for old in BTreeSet::from_iter(keywords.filter(is_movable)) {
            // The root must stay an object.
            let movable = all.iter().skip(usize::from(old == "type"));
            let places: Vec<_> = movable.filter(|site| site.has(old)).collect();
            for stand_in in STAND_INS {
                self.edit(|root| {
                    for (n, site) in places.iter().enumerate().rev() {
                        if let (Some(Value::Object(keywords)), Value::Object(new)) =
                            (root.pointer_mut(&site.pointer), stand_in(n))
                        {
                            keywords.remove(old);
                            keywords.extend(new);
                        }
                    }
                    root["type"] = "object".into();
                });
            }
        }
    }

    /// Holds an odd subschema by a more ordinary keyword, since a converter that overlooks one
    /// keyword's subschemas mostly overlooks several.
    fn holders(&mut self, site: &Site<'_>) {
        let is_odd = |child: &Site<'_>| {
            // The rules of a strict mode are about objects and arrays.
            Shape::of(child.schema).is_odd()
                || matches!(child.schema["type"].as_str(), Some("object" | "array"))
        };
        let is_held = |child: &Site<'_>| !DEFINITIONS.contains(&child.keyword);
        for child in site.children().into_iter().filter(is_held).filter(is_odd) {
            let inner = child.schema;
            let holders = [
                around(inner),
                json!({"properties": {"a": inner}}),
                json!({"type": "array", "items": inner}),
                json!({"type": "object", "additionalProperties": inner}),
                json!({"anyOf": [inner]}),
                // Many keywords let two schemas speak of one object, and this is the plainest.
                json!({"type": "object", "properties": {"a": {"type": "string"}}, "anyOf": [inner]}),
                json!({"allOf": [inner]}),
                json!({"oneOf": [inner]}),
                json!({"not": inner}),
                json!({"type": "array", "prefixItems": [inner]}),
                json!({"type": "object", "patternProperties": {"a": inner}}),
                json!({"type": "array", "contains": inner}),
                json!({"if": {"type": "string"}, "else": inner}),
            ];
            for holder in holders {
                let mut alone = around(&holder);
                for keyword in DEFINITIONS.into_iter().filter(|it| self.root.get(it).is_some()) {
                    alone[keyword] = self.root[keyword].clone();
                }
                self.found.push(alone);
                self.put(&site.pointer, holder);
            }
        }
    }
}

/// Spells each reference as a pointer from the root, and leaves no identifier.
fn as_pointers(root: &mut Value, read: &Schema) {
    edit_all(root, &mut |keywords| keywords.retain(|it, _| !IDENTIFIERS.contains(&&**it)));
    for (from, to) in read.references() {
        if let Some(Value::Object(keywords)) = root.pointer_mut(from) {
            keywords.retain(|it, _| !REFERENCES.contains(&&**it));
            keywords.insert("$ref".into(), format!("#{}", to.replace('%', "%25")).into());
        }
    }
}

/// Spells identifiers as 2020-12 does, since those are what mostly ties a schema to its draft.
fn without_dialect(keywords: &mut Map<String, Value>) {
    keywords.remove("$schema");
    if let Some(Value::String(id)) = keywords.remove("id").or_else(|| keywords.remove("$id")) {
        let keyword = if id.starts_with('#') { "$anchor" } else { "$id" };
        keywords.insert(keyword.into(), id.trim_start_matches('#').into());
    }
}

fn rename(keywords: &mut Map<String, Value>, old: &str, new: &str) {
    for (keyword, held) in keywords {
        match (keyword.as_str(), held) {
            (map, Value::Object(named)) if holds_by_name(map) => {
                let schema = named.remove(old);
                named.extend(schema.map(|schema| (new.to_owned(), schema)));
            }
            ("required", Value::Array(names)) => {
                names.iter_mut().filter(|name| *name == old).for_each(|name| *name = new.into());
            }
            ("$ref", Value::String(to)) => {
                let pointer = pointer_of(&json!({"$ref": to})).unwrap_or_default();
                let (mut steps, old) = (Vec::from_iter(pointer.split('/')), &step(old)[1..]);
                let is_it = |at: &usize| steps[*at] == old && holds_by_name(steps[at - 1]);
                for at in Vec::from_iter((1..steps.len()).filter(is_it)) {
                    steps[at] = new;
                    *to = format!("#{}", steps.join("/").replace('%', "%25"));
                }
            }
            _ => {}
        }
    }
}

/// `None` if it has none.
fn without_unused_definitions(root: &Value) -> Option<Value> {
    DEFINITIONS.into_iter().find(|keyword| root.get(keyword).is_some())?;
    let (read, mut pruned) = (Schema::of(root).ok()?, root.clone());
    for keyword in DEFINITIONS {
        for place in members(&root[keyword]).map(|(name, _)| step(keyword) + &step(name)) {
            if read.references().all(|(_, to)| below(to, &place).is_none()) {
                remove(&mut pruned, &place);
            }
        }
        if pruned[keyword].as_object().is_some_and(Map::is_empty) {
            remove(&mut pruned, &format!("/{keyword}"));
        }
    }
    (pruned != *root).then_some(pruned)
}
