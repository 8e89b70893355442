//! Why a value misses a schema, and which subschemas meet which parts of it.

use std::cmp::Reverse;

use foldhash::HashSet;
use serde_json::Value;

use crate::graph::{Id, Rule};
use crate::schema::step;
use crate::validate::{Key, Validation, parts};
use crate::{Schema, deeper, value};

/// Rules that are explained for one value. References can make the reasons double at each level.
const MOST_REASONS: usize = 20_000;

/// One way in which a value misses a schema.
#[derive(Debug)]
pub struct Miss {
    /// The keyword that refuses it, or `false` for the schema that nothing fits.
    pub keyword: &'static str,
    /// The JSON pointer of that keyword in the schema.
    pub pointer: String,
    /// The JSON pointer of the refused part in the value.
    pub place: String,
    /// For a union, a reference or the like: it would fit without the misses of any one of these.
    pub branches: Vec<Vec<Miss>>,
}

impl Miss {
    /// Whether nothing would be left of it without the misses that are `excused`.
    pub fn is_excused(&self, excused: &dyn Fn(&Miss) -> bool) -> bool {
        let is_clear =
            |branch: &Vec<Miss>| branch.iter().all(|it| deeper(|| it.is_excused(excused)));
        excused(self) || self.branches.iter().any(is_clear)
    }

    /// Whether this is true of it, or of any miss in its branches.
    pub fn any(&self, is_true: &dyn Fn(&Miss) -> bool) -> bool {
        is_true(self) || self.branches.iter().flatten().any(|it| deeper(|| it.any(is_true)))
    }

    /// The miss that says most: the deepest, within the branch of each union that comes closest.
    pub fn innermost(misses: &[Miss]) -> Option<&Miss> {
        let depth = |miss: &&Miss| miss.place.matches('/').count();
        let each = misses.iter().rev().map(|miss| {
            let ends = miss.branches.iter().rev();
            let ends = ends.filter_map(|it| Some((deeper(|| Miss::innermost(it))?, it.len())));
            // A branch that fails on its type or its tag is seldom the one that was meant.
            let is_tag = |miss: &Miss| matches!(miss.keyword, "type" | "const" | "enum");
            let closest =
                ends.max_by_key(|(end, count)| (!is_tag(end), Reverse(*count), depth(end)));
            closest.map_or(miss, |(end, _)| end)
        });
        each.max_by_key(depth)
    }
}

fn below(place: &str, key: Key<'_>) -> String {
    match key {
        Key::Name(name) => [place, &step(name)].concat(),
        Key::Index(index) => format!("{place}/{index}"),
    }
}

struct Explanation<'g> {
    validation: Validation<'g>,
    pointers: &'g [String],
    left: usize,
}

impl Explanation<'_> {
    fn misses(&mut self, id: Id, value: &Value, place: &str) -> Option<Vec<Miss>> {
        if self.validation.fits(id, value) {
            return Some(Vec::new());
        }
        self.left = self.left.checked_sub(1)?;
        deeper(|| self.reasons(id, value, place))
    }

    fn reasons(&mut self, id: Id, value: &Value, place: &str) -> Option<Vec<Miss>> {
        let (nodes, owner) =
            (self.validation.nodes, &self.pointers[self.validation.nodes[id].owner]);
        let node = &nodes[id];
        let at = |place: &str, branches| {
            let (keyword, pointer) = match node.keyword {
                "" => ("false", owner.clone()),
                keyword => (keyword, format!("{owner}/{keyword}")),
            };
            Miss { keyword, pointer, place: place.to_owned(), branches }
        };
        let own = |branches| Some(vec![at(place, branches)]);
        let is_closed = |id: Id| {
            matches!(nodes[id].rule, Rule::Kinds(0))
                && !matches!(node.keyword, "properties" | "prefixItems")
        };
        let flat = |each: Vec<Vec<Miss>>| each.into_iter().flatten().collect::<Vec<_>>();
        match &node.rule {
            _ if node.is_constant() => own(Vec::new()),
            Rule::If([test, then, otherwise]) => {
                let taken = if self.validation.fits(*test, value) { then } else { otherwise };
                self.misses(*taken, value, place)
            }
            Rule::All(ids) | Rule::Any(ids) | Rule::One(ids) => {
                let each: Option<Vec<_>> =
                    ids.iter().map(|&id| self.misses(id, value, place)).collect();
                match (&node.rule, each?) {
                    (Rule::All(_), each) if !node.keyword.starts_with('$') => Some(flat(each)),
                    (_, each) if each.iter().any(Vec::is_empty) => own(Vec::new()),
                    (_, each) => own(each),
                }
            }
            Rule::Keys(id) => {
                let mut all = Vec::new();
                for name in value.as_object()?.keys() {
                    let mut apart = Explanation { validation: Validation::new(nodes), ..*self };
                    all.extend(apart.misses(*id, &name.as_str().into(), place)?);
                    self.left = apart.left;
                }
                own(vec![all])
            }
            rule => {
                // A closed object is refused for a name, and a closed array at each item too many.
                let is_of_items = value.is_array() && node.keyword != "contains";
                let Some(id) = rule.inner().filter(|&id| !is_closed(id) || is_of_items) else {
                    return own(Vec::new());
                };
                let covered = self.validation.covered(rule, value).into_iter();
                let each = covered.map(|(key, part)| match below(place, key) {
                    place if is_closed(id) => Some(vec![at(&place, Vec::new())]),
                    place => self.misses(id, part, &place),
                });
                let (fit, miss): (Vec<_>, Vec<_>) =
                    each.collect::<Option<Vec<_>>>()?.into_iter().partition(Vec::is_empty);
                match rule {
                    Rule::Contains { least, .. } if fit.len() < *least => own(miss),
                    Rule::Contains { .. } => own(Vec::new()),
                    _ => Some(flat(miss)),
                }
            }
        }
    }
}

impl Schema {
    /// Why `value` does not fit, which is empty if it does. `None` if that cannot be told.
    pub fn misses(&self, value: &Value) -> Option<Vec<Miss>> {
        let (validation, pointers) = (Validation::new(&self.graph.nodes), &self.graph.pointers);
        let mut explanation = Explanation { validation, pointers, left: MOST_REASONS };
        explanation.misses(0, value, "").filter(|_| !explanation.validation.is_unsure)
    }

    /// Each subschema that may apply to a part of `value`, in any branch: the pointers to both.
    pub fn meetings(&self, value: &Value) -> Vec<(&str, String)> {
        let (nodes, mut found, mut seen) = (&self.graph.nodes, Vec::new(), HashSet::default());
        let (mut validation, mut pending) =
            (Validation::new(nodes), vec![(0, value, String::new())]);
        while let Some((id, value, place)) = pending.pop() {
            let node = &nodes[id];
            if node.is_constant() || !seen.insert((id, std::ptr::from_ref(value))) {
                continue;
            }
            pending.extend(node.rule.in_place().iter().map(|&id| (id, value, place.clone())));
            if let Some(inner) = node.rule.inner() {
                let covered = match node.rule {
                    Rule::Unevaluated { .. } => parts(value).collect(),
                    _ => validation.covered(&node.rule, value),
                };
                pending
                    .extend(covered.into_iter().map(|(key, it)| (inner, it, below(&place, key))));
            }
            if node.keyword.is_empty() {
                found.push((self.graph.pointers[node.owner].as_str(), place));
            }
        }
        found
    }

    /// Whether a validator that remembers nothing and takes every branch is done within `steps`.
    pub fn is_checked_within(&self, value: &Value, mut steps: usize) -> bool {
        self.spend(0, value, &mut steps, true).is_some()
    }

    /// Without `leaves`, a keyword such as `pattern` is one step.
    pub(crate) fn spend(
        &self,
        id: Id,
        value: &Value,
        steps: &mut usize,
        leaves: bool,
    ) -> Option<()> {
        let node = &self.graph.nodes[id];
        let text = value.as_str().map_or(0, str::len);
        let names = || parts(value).map(|(key, _)| if let Key::Name(it) = key { it } else { "" });
        let own = match &node.rule {
            _ if !leaves => 0,
            Rule::Pattern(pattern) => pattern.cost(text),
            Rule::Members(crate::graph::Names::Matching(pattern), _) => {
                names().fold(0, |sum, name| pattern.cost(name.len()).saturating_add(sum))
            }
            Rule::Listed(values) => values.len(),
            Rule::Unique => value::weight(value) * value::size(value),
            _ => text / 64,
        };
        *steps = steps.checked_sub(own.saturating_add(1))?;
        let mut spend = |id: Id, value: &Value| deeper(|| self.spend(id, value, steps, leaves));
        node.rule.in_place().iter().try_for_each(|&id| spend(id, value))?;
        match (&node.rule, node.rule.inner()) {
            (Rule::Keys(id), _) => names().try_for_each(|name| spend(*id, &name.into())),
            // What is beside it is gone over again, to learn what that has evaluated. A part is tried
            // once to learn the same, and once more to be told if it fails.
            (Rule::Unevaluated { beside, schema, .. }, _) => {
                beside.iter().try_for_each(|&id| spend(id, value))?;
                parts(value).chain(parts(value)).try_for_each(|(_, part)| spend(*schema, part))
            }
            (rule, Some(id)) => {
                let covered = Validation::new(&self.graph.nodes).covered(rule, value);
                covered.into_iter().try_for_each(|(_, part)| spend(id, part))
            }
            _ => Some(()),
        }
    }
}
