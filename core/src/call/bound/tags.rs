//! Keeps tagged unions linear in a recursive schema.
//!
//! Where each of `k` branches has the same `children`, a value of depth `d` counts as `k^d`
//! subschemas, although its tags pick one branch at each level. So each tagged branch is put
//! behind an `if` that asks for its tag. That accepts the same values, and both the validator and
//! the walk then enter one branch only.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::graph::resolve;

/// A property that may only be one of a few strings.
pub(crate) struct Tag {
    name: String,
    values: BTreeSet<String>,
}

impl Tag {
    /// The tag of `{"properties": {NAME: {"const" or "enum": STRINGS}}}`, and of nothing more.
    pub(super) fn asked_by(condition: &Value) -> Option<Tag> {
        let (name, schema) = only(only(condition).filter(|&(key, _)| key == "properties")?.1)?;
        only(schema)?;
        Tag::of_property(name, schema)
    }

    fn of_property(name: &str, schema: &Value) -> Option<Tag> {
        let values = match schema.get("const") {
            Some(value) => std::slice::from_ref(value),
            None => schema.get("enum")?.as_array()?,
        };
        // Longer ones would be copied for each reference to their branch.
        let short = |value: &Value| value.as_str().filter(|s| s.len() <= 128).map(str::to_owned);
        if name.len() > 128 || values.len() > 16 {
            return None;
        }
        Some(Tag {
            name: name.to_owned(),
            values: values.iter().map(short).collect::<Option<_>>()?,
        })
    }

    /// The narrowest tag among the properties of `branch`.
    fn of_branch(branch: &Value) -> Option<Tag> {
        let properties = branch.get("properties")?.as_object()?;
        let tags = properties.iter().filter_map(|(name, schema)| Tag::of_property(name, schema));
        tags.min_by_key(|tag| tag.values.len())
    }

    fn condition(&self) -> Value {
        json!({"properties": {&self.name: {"enum": self.values}}})
    }

    pub(super) fn holds_for(&self, value: &Value) -> bool {
        let allowed = |tag: &Value| tag.as_str().is_some_and(|tag| self.values.contains(tag));
        value.get(&self.name).is_none_or(allowed)
    }
}

fn only(object: &Value) -> Option<(&str, &Value)> {
    let members = object.as_object().filter(|members| members.len() == 1)?;
    members.iter().next().map(|(key, value)| (key.as_str(), value))
}

/// `root` with its tagged branches behind conditions. `subschemas` are those that it applies.
pub(crate) fn gate_branches<'s>(root: &'s Value, subschemas: &[&'s Value]) -> Value {
    let reference = |schema: &'s Value| schema.get("$ref")?.as_str();
    // Moving a branch would break the references that lead inside it.
    let crossed: BTreeSet<*const Value> = subschemas
        .iter()
        .filter_map(|schema| reference(schema))
        .flat_map(|target| target.match_indices('/').map(|(end, _)| &target[..end]))
        .filter_map(|ancestor| resolve(root, ancestor).map(std::ptr::from_ref))
        .collect();
    let unions = subschemas.iter().flat_map(|schema| [schema.get("anyOf"), schema.get("oneOf")]);
    let mut conditions = HashMap::new();
    let mut gates = HashMap::new();
    for branch in unions.flatten().filter_map(Value::as_array).flatten() {
        let target = reference(branch).and_then(|target| resolve(root, target)).unwrap_or(branch);
        let condition = conditions
            .entry(std::ptr::from_ref(target))
            .or_insert_with(|| Tag::of_branch(target).map(|tag| tag.condition()));
        if let Some(condition) = condition
            && !crossed.contains(&std::ptr::from_ref(branch))
        {
            gates.insert(std::ptr::from_ref(branch), condition.clone());
        }
    }
    copy(root, &mut gates)
}

fn copy(value: &Value, gates: &mut HashMap<*const Value, Value>) -> Value {
    let copied = match value {
        Value::Array(items) => items.iter().map(|item| copy(item, gates)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key.clone(), copy(member, gates))).collect()
        }
        scalar => scalar.clone(),
    };
    let Some(condition) = gates.remove(&std::ptr::from_ref(value)) else { return copied };
    // The condition fails again as `else`, which gives an error that names the right tag.
    Value::from_iter([("if", condition.clone()), ("then", copied), ("else", condition)])
}
