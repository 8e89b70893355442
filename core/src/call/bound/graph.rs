//! A cleaned schema as a graph of priced subschemas.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::pattern::Pattern;
use super::size::Size;
use super::tags::Tag;
use super::{Bound, CompileBudget};
use crate::json::pointer;

/// Steps to apply a subschema with plain keywords to one value.
pub(super) const APPLY: u64 = 20;
const COMPARE: u64 = 12;
/// A fractional `multipleOf` may fall back on exact arithmetic.
const DIVIDE: u64 = 500;
const COMPILE_SUBSCHEMA: u64 = 3_000;
const COMPILE_REFERENCE: u64 = 5_000;

/// The index of a [`Node`].
pub(crate) type Id = usize;
pub(crate) const ROOT: Id = 0;

/// How a subschema applies to the same value as its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Reference,
    /// `allOf` and `dependentSchemas`.
    Part,
    /// `anyOf` and `oneOf`.
    Branch,
    Not,
    If,
    Then,
    Else,
}

#[derive(Default)]
pub(crate) struct Node {
    /// Steps for any value, whatever its size.
    pub(super) steps: u64,
    /// Bytes of this subschema's pointer, which the validator copies into errors.
    pub(super) pointer_bytes: u64,
    /// What the errors of this subschema copy from it.
    pub(super) quoted: Size,
    pub(super) pattern: Option<Arc<Pattern>>,
    pub(super) unique: bool,
    /// The `if`, where it only asks for a tag.
    pub(super) tag: Option<Tag>,
    pub(crate) in_place: Vec<(Role, Id)>,
    /// Names in `required` and `dependentRequired`.
    pub(crate) required: Vec<String>,
    pub(crate) properties: BTreeMap<String, Id>,
    pub(crate) pattern_properties: Vec<(Arc<Pattern>, Id)>,
    pub(super) additional_properties: Option<Id>,
    pub(super) unevaluated_properties: Option<Id>,
    pub(super) property_names: Option<Id>,
    pub(super) prefix_items: Vec<Id>,
    pub(super) items: Option<Id>,
    pub(super) contains: Option<Id>,
    pub(super) unevaluated_items: Option<Id>,
}

impl Node {
    pub(super) fn has_unevaluated(&self) -> bool {
        self.unevaluated_properties.is_some() || self.unevaluated_items.is_some()
    }

    /// Subschemas of which at most one applies to a member or an item.
    pub(super) fn exclusive(&self) -> impl Iterator<Item = Id> {
        let listed = self.properties.values().chain(&self.prefix_items).copied();
        listed.chain(self.additional_properties).chain(self.items)
    }

    /// Subschemas that may apply to a member or an item besides.
    pub(super) fn overlapping(&self) -> impl Iterator<Item = Id> {
        let single = [
            self.unevaluated_properties,
            self.property_names,
            self.contains,
            self.unevaluated_items,
        ];
        self.pattern_properties.iter().map(|&(_, id)| id).chain(single.into_iter().flatten())
    }

    pub(crate) fn successors(&self) -> impl Iterator<Item = Id> {
        self.in_place.iter().map(|&(_, id)| id).chain(self.exclusive()).chain(self.overlapping())
    }
}

/// The subschema that a cleaned schema's `$ref` leads to.
pub(crate) fn resolve<'s>(root: &'s Value, reference: &str) -> Option<&'s Value> {
    root.pointer(&pointer::from_fragment(reference.strip_prefix('#')?)?)
}

/// The subschemas that can be reached from the root, which comes first.
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(super) compile_steps: u64,
}

impl Graph {
    /// The graph, and the subschema that each node stands for. Fails if the validator would take
    /// too long to compile `root`.
    pub(crate) fn of(root: &Value) -> Result<(Graph, Vec<&Value>), Bound> {
        let mut builder = Builder {
            root,
            found: Vec::new(),
            ids: HashMap::new(),
            patterns: HashMap::new(),
            budget: CompileBudget::default(),
        };
        builder.id(root, 0);
        let mut nodes = Vec::new();
        while let Some(&(schema, pointer_bytes)) = builder.found.get(nodes.len()) {
            builder.budget.spend(COMPILE_SUBSCHEMA + 4 * pointer_bytes)?;
            let mut node = Node { steps: APPLY, pointer_bytes, ..Node::default() };
            if let Value::Object(keywords) = schema {
                builder.read(keywords, &mut node)?;
            }
            nodes.push(node);
        }
        let mut graph = Graph { nodes, compile_steps: 0 };
        graph.pay_for_unevaluated(&mut builder.budget)?;
        graph.compile_steps = builder.budget.0;
        Ok((graph, builder.found.into_iter().map(|(schema, _)| schema).collect()))
    }

    pub(crate) fn has_references(&self) -> bool {
        self.nodes.iter().flat_map(|node| &node.in_place).any(|&(role, _)| role == Role::Reference)
    }

    /// Each `unevaluated*` compiles its own view of all that applies in place below it.
    fn pay_for_unevaluated(&self, budget: &mut CompileBudget) -> Result<(), Bound> {
        let mut pending: Vec<&Node> = self.nodes.iter().filter(|n| n.has_unevaluated()).collect();
        while let Some(node) = pending.pop() {
            let edges = node.successors().count() as u64;
            budget.spend((COMPILE_SUBSCHEMA + node.pointer_bytes) * (1 + edges))?;
            pending.extend(node.in_place.iter().map(|&(_, id)| &self.nodes[id]));
        }
        Ok(())
    }
}

struct Builder<'s> {
    root: &'s Value,
    /// Each subschema with the length of its pointer, by [`Id`].
    found: Vec<(&'s Value, u64)>,
    ids: HashMap<*const Value, Id>,
    patterns: HashMap<(&'s str, bool), Arc<Pattern>>,
    budget: CompileBudget,
}

impl<'s> Builder<'s> {
    fn id(&mut self, schema: &'s Value, pointer_bytes: u64) -> Id {
        *self.ids.entry(schema).or_insert_with(|| {
            self.found.push((schema, pointer_bytes));
            self.found.len() - 1
        })
    }

    fn pattern(&mut self, source: &'s str, for_keys: bool) -> Result<Arc<Pattern>, Bound> {
        if let Some(known) = self.patterns.get(&(source, for_keys)) {
            return Ok(Arc::clone(known));
        }
        let pattern = Arc::new(Pattern::new(source, for_keys, &mut self.budget)?);
        self.patterns.insert((source, for_keys), Arc::clone(&pattern));
        Ok(pattern)
    }

    fn read(&mut self, keywords: &'s Map<String, Value>, node: &mut Node) -> Result<(), Bound> {
        for (keyword, value) in keywords {
            self.read_assertion(keyword, value, node)?;
            self.read_applicator(keyword, value, node)?;
        }
        Ok(())
    }

    fn read_assertion(
        &mut self,
        key: &str,
        value: &'s Value,
        node: &mut Node,
    ) -> Result<(), Bound> {
        let names = |list: &'s Value| {
            list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned)
        };
        match (key, value) {
            // A list of strings becomes a hash set.
            ("enum", Value::Array(all)) if all.iter().all(|m| m.is_string() || m.is_null()) => {
                node.steps += APPLY;
            }
            ("enum" | "const", _) => {
                let size = Size::of(value);
                node.steps += size.values * COMPARE + size.bytes / 16;
            }
            ("multipleOf", _) if !value.is_u64() => node.steps += DIVIDE,
            ("pattern", Value::String(source)) => node.pattern = Some(self.pattern(source, false)?),
            ("uniqueItems", Value::Bool(true)) => node.unique = true,
            ("required", _) => node.required.extend(names(value)),
            ("dependentRequired", Value::Object(lists)) => {
                node.steps += Size::of(value).steps(APPLY);
                node.required.extend(lists.values().flat_map(names));
            }
            _ => {}
        }
        if matches!(key, "not" | "pattern" | "required" | "dependentRequired") {
            let size = Size::of(value);
            node.quoted.values += size.values;
            node.quoted.bytes += size.bytes;
        }
        Ok(())
    }

    fn read_applicator(
        &mut self,
        key: &str,
        value: &'s Value,
        node: &mut Node,
    ) -> Result<(), Bound> {
        let at = node.pointer_bytes + key.len() as u64 + 2;
        let listed = value.as_array().into_iter().flatten();
        let named = value.as_object().into_iter().flatten();
        let named = named.map(|(name, schema)| (name, schema, at + name.len() as u64));
        match key {
            "$ref" => {
                self.budget.spend(COMPILE_REFERENCE)?;
                let reference = value.as_str().unwrap_or_default();
                let target = resolve(self.root, reference);
                let target = target.map(|target| self.id(target, reference.len() as u64));
                node.in_place.extend(target.map(|id| (Role::Reference, id)));
            }
            "allOf" => node.in_place.extend(listed.map(|part| (Role::Part, self.id(part, at)))),
            "anyOf" | "oneOf" => {
                node.in_place.extend(listed.map(|branch| (Role::Branch, self.id(branch, at))));
            }
            "dependentSchemas" => {
                node.in_place.extend(named.map(|(_, part, at)| (Role::Part, self.id(part, at))));
            }
            "not" => node.in_place.push((Role::Not, self.id(value, at))),
            "if" => {
                node.tag = Tag::asked_by(value);
                node.in_place.push((Role::If, self.id(value, at)));
            }
            "then" => node.in_place.push((Role::Then, self.id(value, at))),
            "else" => node.in_place.push((Role::Else, self.id(value, at))),
            "properties" => {
                let property =
                    |(name, schema, at): (&String, _, _)| (name.clone(), self.id(schema, at));
                node.properties = named.map(property).collect();
            }
            "patternProperties" => {
                for (source, schema, at) in named {
                    node.pattern_properties
                        .push((self.pattern(source, true)?, self.id(schema, at)));
                }
            }
            "additionalProperties" => node.additional_properties = Some(self.id(value, at)),
            "unevaluatedProperties" => node.unevaluated_properties = Some(self.id(value, at)),
            "propertyNames" => node.property_names = Some(self.id(value, at)),
            "prefixItems" => node.prefix_items = listed.map(|item| self.id(item, at)).collect(),
            "items" => node.items = Some(self.id(value, at)),
            "contains" => node.contains = Some(self.id(value, at)),
            "unevaluatedItems" => node.unevaluated_items = Some(self.id(value, at)),
            _ => {}
        }
        Ok(())
    }
}
