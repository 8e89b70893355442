//! Keeps tagged unions linear in a recursive schema.
//!
//! Where each of `k` branches has the same `children`, a value of depth `d` counts as `k^d`
//! subschemas, although its tags pick one branch at each level. So each tagged branch is put
//! behind an `if` that asks for its tag. That accepts the same values, and both the validator and
//! the walk then enter one branch only.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::model::{Json, Object, Outline, ROOT, Reach, Role, Text};

/// A property that may only be one of a few strings.
pub(crate) struct Tag {
    name: Text,
    values: BTreeSet<Text>,
}

impl Tag {
    /// The tag of `{"properties": {NAME: {"const" or "enum": STRINGS}}}`, and of nothing more.
    pub(super) fn asked_by(condition: &Json) -> Option<Tag> {
        let [_] = condition.members() else { return None };
        let [(name, schema)] = condition.get("properties")?.members() else { return None };
        Tag::of_property(name, schema).filter(|_| schema.members().len() == 1)
    }

    fn of_property(name: &Text, schema: &Json) -> Option<Tag> {
        let values = match schema.get("const") {
            Some(value) => std::slice::from_ref(value),
            None => schema.get("enum")?.items(),
        };
        // Longer ones would be copied for each reference to their branch.
        let short = |value: &Json| value.as_text().filter(|text| text.len() <= 128).cloned();
        if name.len() > 128 || values.len() > 16 {
            return None;
        }
        Some(Tag { name: name.clone(), values: values.iter().map(short).collect::<Option<_>>()? })
    }

    /// The narrowest tag among the properties of `branch`.
    fn of_branch(branch: &Json) -> Option<Tag> {
        let properties = branch.get("properties")?.members();
        let tags = properties.iter().filter_map(|(name, schema)| Tag::of_property(name, schema));
        tags.min_by_key(|tag| (tag.values.len(), tag.name.clone()))
    }

    fn condition(&self) -> Json {
        let values: Vec<Json> = self.values.iter().cloned().map(Json::String).collect();
        let mut property = Object::new();
        property.push(self.name.clone(), Object::new().with("enum", values));
        Object::new().with("properties", property).into()
    }

    pub(super) fn holds_for(&self, value: &Value) -> bool {
        let allowed = |tag: &Value| tag.as_str().is_some_and(|tag| self.values.contains(tag));
        value.get(self.name.as_str()).is_none_or(allowed)
    }
}

/// The schema with its tagged branches behind conditions.
pub(crate) fn gate_branches(outline: &Outline) -> Json {
    // Moving a branch would break the references that lead inside it.
    let mut crossed = vec![false; outline.sites().len()];
    for mut site in outline.targets() {
        while site != ROOT && !crossed[outline.parent(site)] {
            site = outline.parent(site);
            crossed[site] = true;
        }
    }
    let mut conditions = HashMap::new();
    outline.edited(|site, branch| {
        if outline.keyword(site)?.reach() != Reach::Same(Role::Branch) || crossed[site] {
            return None;
        }
        let tagged = outline.target(site).unwrap_or(site);
        let of_branch = || Tag::of_branch(outline.schema(tagged)).map(|tag| tag.condition());
        let condition = conditions.entry(tagged).or_insert_with(of_branch).clone()?;
        // The condition fails again as `else`, which gives an error that names the right tag.
        let gate = Object::new().with("if", condition.clone()).with("then", branch.clone());
        Some(gate.with("else", condition).into())
    })
}
