//! Where a schema of any dialect holds other schemas.

use serde_json::{Map, Value};
use toolsieve_judge::schema::{
    below, holds_by_name, holds_schemas, in_any_dialect, pointer_of, step,
};

/// The keywords that only keep schemas for references to reach.
pub(super) const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// A schema within a schema.
pub(super) struct Site<'a> {
    pub(super) pointer: String,
    /// The keyword that holds it. Empty for the root, and for what only a reference reaches.
    pub(super) keyword: &'a str,
    pub(super) schema: &'a Value,
}

impl<'a> Site<'a> {
    pub(super) fn children(&self) -> Vec<Site<'a>> {
        let mut children = Vec::new();
        for (keyword, held) in members(self.schema) {
            for (key, schema) in in_any_dialect(keyword, held) {
                if schema.is_object() || schema.is_boolean() {
                    let last = key.as_deref().map(step).unwrap_or_default();
                    let pointer = format!("{}/{keyword}{last}", self.pointer);
                    children.push(Site { pointer, keyword, schema });
                }
            }
        }
        children
    }

    pub(super) fn has(&self, keyword: &str) -> bool {
        self.schema.get(keyword).is_some()
    }
}

/// `root` and every schema in it, outer ones first.
pub(super) fn sites(root: &Value) -> Vec<Site<'_>> {
    let mut found = vec![Site { pointer: String::new(), keyword: "", schema: root }];
    let (mut opened, mut followed) = (0, 0);
    while followed < found.len() {
        if let Some(site) = found.get(opened) {
            found.extend(site.children());
            opened += 1;
            continue;
        }
        // A reference makes a schema of whatever it points at, such as OpenAPI's `components`.
        if let Some(pointer) = pointer_of(found[followed].schema)
            && let Some(schema) = root.pointer(&pointer)
            && !found.iter().any(|site| std::ptr::eq(site.schema, schema))
        {
            found.push(Site { pointer, keyword: "", schema });
        }
        followed += 1;
    }
    found
}

/// Calls `edit` on `schema`, and then on each schema that it holds after the edit.
pub(super) fn edit_all(schema: &mut Value, edit: &mut impl FnMut(&mut Map<String, Value>)) {
    let Value::Object(keywords) = schema else { return };
    edit(keywords);
    for (keyword, held) in keywords {
        match held {
            _ if !holds_schemas(keyword) => {}
            Value::Object(named) if holds_by_name(keyword) => {
                named.values_mut().for_each(|schema| edit_all(schema, edit));
            }
            Value::Array(listed) => listed.iter_mut().for_each(|schema| edit_all(schema, edit)),
            _ => edit_all(held, edit),
        }
    }
}

/// `root`, after `edit` on each schema that has `keyword`, wherever references lead.
pub(super) fn with_edited(
    root: &Value,
    keyword: &str,
    edit: impl Fn(&mut Map<String, Value>),
) -> Value {
    let mut edited = root.clone();
    for site in sites(root).iter().rev().filter(|site| site.has(keyword)) {
        if let Some(Value::Object(keywords)) = edited.pointer_mut(&site.pointer) {
            edit(keywords);
        }
    }
    edited
}

/// Whether following the `$ref` of `site` can lead back to it.
pub(super) fn is_recursive(site: &Site<'_>, all: &[Site<'_>]) -> bool {
    let mut reached: Vec<String> = pointer_of(site.schema).into_iter().collect();
    let mut next = 0;
    while let Some(start) = reached.get(next).cloned() {
        let applies = |other: &Site<'_>| {
            let rest = below(&other.pointer, &start);
            rest.is_some_and(|rest| !DEFINITIONS.contains(&rest.split('/').nth(1).unwrap_or("")))
        };
        if applies(site) {
            return true;
        }
        for pointer in all.iter().filter(|it| applies(it)).filter_map(|it| pointer_of(it.schema)) {
            if !reached.contains(&pointer) {
                reached.push(pointer);
            }
        }
        next += 1;
    }
    false
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// Takes out what `pointer` points at.
pub(super) fn remove(root: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, last) = pointer.rsplit_once('/')?;
    match root.pointer_mut(parent)? {
        Value::Object(members) => members.remove(&last.replace("~1", "/").replace("~0", "~")),
        Value::Array(items) => {
            last.parse().ok().filter(|&n| n < items.len()).map(|n| items.remove(n))
        }
        _ => None,
    }
}

/// `value` and every part of it, each with its pointer.
pub(super) fn parts(value: &Value) -> Vec<(String, &Value)> {
    let mut found = vec![(String::new(), value)];
    let mut next = 0;
    while let Some((pointer, value)) = found.get(next).cloned() {
        let items = value.as_array().into_iter().flatten().enumerate();
        found.extend(items.map(|(index, item)| (format!("{pointer}/{index}"), item)));
        found.extend(members(value).map(|(key, member)| (pointer.clone() + &step(key), member)));
        next += 1;
    }
    found
}
