//! The subschemas that a check can reach, each with its price.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::size::Size;
use super::tags::Tag;
use super::{Bound, CompileBudget};
use crate::call::keys::Key;
use crate::call::pattern::Pattern;
use crate::json::{Bounds, Kind, Tape, scan};
use crate::model::{self, Json, Keyword, Outline, Reach, Role, SiteId, Slot, Text};

/// Steps to apply a subschema with plain keywords to one value.
pub(super) const APPLY: u64 = 20;
const COMPARE: u64 = 12;
/// A fractional `multipleOf` may fall back on exact arithmetic.
const DIVIDE: u64 = 500;
const COMPILE_SUBSCHEMA: u64 = 3_000;
const COMPILE_REFERENCE: u64 = 5_000;
/// What a compiled subschema holds, here and in the validator.
const SUBSCHEMA_BYTES: u64 = 800;

/// The index of a [`Node`].
pub(crate) type Id = usize;
pub(crate) const ROOT: Id = 0;

#[derive(Default)]
pub(crate) struct Node {
    pub(crate) site: SiteId,
    pub(in crate::call) schema: Option<Json>,
    /// Steps for any value, whatever its size.
    pub(super) steps: u64,
    /// Bytes of this subschema's pointer, which the validator copies into errors.
    pub(super) pointer_bytes: u64,
    /// What the errors of this subschema copy from it.
    pub(super) quoted: Size,
    pub(in crate::call) pattern: Option<Arc<Pattern>>,
    pub(in crate::call) unique: bool,
    /// The `if`, where it only asks for a tag.
    pub(super) tag: Option<Tag>,
    pub(crate) in_place: Vec<(Role, Id)>,
    /// Names in `required` and `dependentRequired`.
    pub(crate) required: Vec<Text>,
    pub(crate) properties: BTreeMap<Text, Id>,
    pub(crate) pattern_properties: Vec<(Arc<Key>, Id)>,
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

/// The subschemas that can be reached from the root, which comes first.
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// Each value of `pattern`, by its source.
    pub(in crate::call) patterns: HashMap<Text, Arc<Pattern>>,
    /// The same for each key of `patternProperties`.
    pub(in crate::call) keys: HashMap<Text, Arc<Key>>,
    pub(in crate::call) compiling: CompileBudget,
}

impl Graph {
    /// Fails if the validator would take too long to compile the schema.
    pub(crate) fn of(outline: &Outline) -> Result<Graph, Bound> {
        let mut builder = Builder {
            outline,
            found: Vec::new(),
            ids: vec![None; outline.sites().len()],
            patterns: HashMap::new(),
            keys: HashMap::new(),
            budget: CompileBudget::default(),
        };
        builder.id(model::ROOT, 0);
        let mut nodes = Vec::new();
        while let Some(&(site, pointer_bytes)) = builder.found.get(nodes.len()) {
            builder.budget.spend(price_of_subschema(pointer_bytes))?;
            builder.budget.hold(SUBSCHEMA_BYTES + 2 * pointer_bytes);
            let schema = Some(outline.schema(site).clone());
            let mut node = Node { site, schema, steps: APPLY, pointer_bytes, ..Node::default() };
            builder.read(site, &mut node)?;
            nodes.push(node);
        }
        let Builder { patterns, keys, budget: compiling, .. } = builder;
        let mut graph = Graph { nodes, patterns, keys, compiling };
        graph.pay_for_unevaluated()?;
        Ok(graph)
    }

    /// Prices `"additionalProperties": false` at the root.
    pub(crate) fn close_root(&mut self) {
        self.nodes[ROOT].additional_properties = Some(self.nodes.len());
        let pointer_bytes = Keyword::AdditionalProperties.name().len() as u64 + 2;
        self.nodes.push(Node { steps: APPLY, pointer_bytes, ..Node::default() });
    }

    pub(crate) fn has_references(&self) -> bool {
        self.nodes.iter().flat_map(|node| &node.in_place).any(|&(role, _)| role == Role::Reference)
    }

    /// Each `unevaluated*` compiles its own view of all that applies in place below it.
    fn pay_for_unevaluated(&mut self) -> Result<(), Bound> {
        let mut pending: Vec<&Node> = self.nodes.iter().filter(|n| n.has_unevaluated()).collect();
        while let Some(node) = pending.pop() {
            let edges = node.successors().count() as u64;
            self.compiling.spend((COMPILE_SUBSCHEMA + node.pointer_bytes) * (1 + edges))?;
            self.compiling.hold((SUBSCHEMA_BYTES + node.pointer_bytes) * (1 + edges));
            pending.extend(node.in_place.iter().map(|&(_, id)| &self.nodes[id]));
        }
        Ok(())
    }
}

fn price_of_subschema(pointer_bytes: u64) -> u64 {
    COMPILE_SUBSCHEMA + 4 * pointer_bytes
}

/// Whether a definition has no pattern, and is sure to get a [`Graph`]. It needs no model.
pub(crate) fn is_plainly_cheap(definition: &str) -> bool {
    let mut tape = Tape::for_bytes(definition.len());
    let Ok(document) = scan(definition.as_bytes(), Bounds::NONE, &mut tape) else { return false };
    let (mut schemas, mut references, mut longest) = (0, 0, 0);
    for node in 0..document.node_count() {
        match document.kind(node) {
            Kind::Object | Kind::True | Kind::False => schemas += 1,
            _ if !document.is_key(node) => {}
            _ => match document.text(node) {
                "$ref" => {
                    references += 1;
                    longest = longest.max(document.compact_len(node + 1) + "$ref".len());
                }
                key if key.starts_with("pattern") || key.starts_with("unevaluated") => {
                    return false;
                }
                key => longest = longest.max(key.len()),
            },
        }
    }
    // A pointer has at most one reference, and a key for each level below that.
    let each = price_of_subschema((document.depth * (longest + 2)) as u64);
    each.saturating_mul(schemas) + references * COMPILE_REFERENCE <= Bound::CompileSteps.value()
}

struct Builder<'s> {
    outline: &'s Outline,
    /// Each subschema with the length of its pointer, by [`Id`].
    found: Vec<(SiteId, u64)>,
    /// The node of each site that has been reached.
    ids: Vec<Option<Id>>,
    patterns: HashMap<Text, Arc<Pattern>>,
    keys: HashMap<Text, Arc<Key>>,
    budget: CompileBudget,
}

impl<'s> Builder<'s> {
    fn id(&mut self, site: SiteId, pointer_bytes: u64) -> Id {
        *self.ids[site].get_or_insert_with(|| {
            self.found.push((site, pointer_bytes));
            self.found.len() - 1
        })
    }

    fn read(&mut self, site: SiteId, node: &mut Node) -> Result<(), Bound> {
        let outline = self.outline;
        for (name, value) in outline.schema(site).members() {
            match (Keyword::from_name(name), outline.target(site)) {
                (Some(Keyword::Ref), Some(target)) => {
                    self.budget.spend(COMPILE_REFERENCE)?;
                    let id = self.id(target, value.as_str().map_or(0, str::len) as u64);
                    node.in_place.push((Role::Reference, id));
                }
                (Some(keyword), _) => self.read_assertion(keyword, value, node)?,
                (None, _) => {}
            }
        }
        let mut applied = outline.children(site).filter(|it| it.0.reach() != Reach::Nowhere);
        applied.try_for_each(|(keyword, mut sites)| {
            sites.try_for_each(|child| self.read_subschema(keyword, child, node))
        })
    }

    fn read_assertion(
        &mut self,
        keyword: Keyword,
        value: &'s Json,
        node: &mut Node,
    ) -> Result<(), Bound> {
        use Keyword::{Const, DependentRequired, Enum, If, MultipleOf, Not, Required, UniqueItems};
        let names = |list: &'s Json| list.items().iter().filter_map(Json::as_text).cloned();
        let is_hashed = |member: &Json| matches!(member, Json::String(_) | Json::Null);
        match (keyword, value) {
            (Enum, Json::Array(all)) if all.iter().all(is_hashed) => node.steps += APPLY,
            (Enum | Const, _) => {
                let size = Size::of_json(value);
                node.steps += size.values * COMPARE + size.bytes / 16;
            }
            (MultipleOf, Json::Number(digits)) if digits.parse::<u64>().is_err() => {
                node.steps += DIVIDE
            }
            (Keyword::Pattern, Json::String(source)) => {
                node.pattern = Some(once(&mut self.patterns, source, || {
                    Pattern::new(source, false, &mut self.budget)
                })?)
            }
            (UniqueItems, Json::Bool(true)) => node.unique = true,
            (Required, _) => node.required.extend(names(value)),
            (DependentRequired, Json::Object(lists)) => {
                node.steps += Size::of_json(value).steps(APPLY);
                node.required.extend(lists.iter().flat_map(|(_, list)| names(list)));
            }
            (If, _) => node.tag = Tag::asked_by(value),
            _ => {}
        }
        if matches!(keyword, Not | Keyword::Pattern | Required | DependentRequired) {
            let size = Size::of_json(value);
            node.quoted.values += size.values;
            node.quoted.bytes += size.bytes;
        }
        Ok(())
    }

    fn read_subschema(
        &mut self,
        keyword: Keyword,
        site: SiteId,
        node: &mut Node,
    ) -> Result<(), Bound> {
        let slot = self.outline.slot(site);
        let key_bytes = self.outline.key(site).map_or(0, |key| key.len());
        let id = self.id(site, node.pointer_bytes + (keyword.name().len() + 2 + key_bytes) as u64);
        match (keyword, keyword.reach(), slot) {
            (_, Reach::Same(role), _) => node.in_place.push((role, id)),
            (_, Reach::Property, Slot::Key(name)) => _ = node.properties.insert(name.clone(), id),
            (_, Reach::Member, Slot::Key(source)) => {
                let compile = || Key::new(source, &mut self.budget);
                node.pattern_properties.push((once(&mut self.keys, source, compile)?, id))
            }
            (_, Reach::Name, _) => node.property_names = Some(id),
            (_, Reach::Position, _) => node.prefix_items.push(id),
            (Keyword::UnevaluatedProperties, ..) => node.unevaluated_properties = Some(id),
            (Keyword::UnevaluatedItems, ..) => node.unevaluated_items = Some(id),
            (Keyword::Contains, ..) => node.contains = Some(id),
            (_, Reach::Item, _) => node.items = Some(id),
            _ => node.additional_properties = Some(id),
        }
        Ok(())
    }
}

/// The pattern that is known for `source`, or else a new one.
fn once<P>(
    known: &mut HashMap<Text, Arc<P>>,
    source: &Text,
    compile: impl FnOnce() -> Result<P, Bound>,
) -> Result<Arc<P>, Bound> {
    if !known.contains_key(source) {
        known.insert(source.clone(), Arc::new(compile()?));
    }
    Ok(Arc::clone(&known[source]))
}
