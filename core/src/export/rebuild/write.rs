//! Writes the graph as a schema. The dialects differ only in how they spell a union and an object.

use std::collections::{HashMap, HashSet, VecDeque};

use super::annotate::annotate;
use super::graph::{Alternative, Edge, Graph, NodeId, Shape};
use super::{Budget, Obstacle};
use crate::Code;
use crate::export::report::Report;
use crate::export::rules::Rules;
use crate::model::{Json, Object, Outline, SiteId, Types};

/// The levels to write in place, tried in turn until the schema fits its budget. A level takes at
/// most two subschemas, a union and its branch, so the first stays within every provider's depth.
const LEVELS: [usize; 4] = [15, 6, 3, 2];

/// How often a recursive shape is written inside itself where there are no references.
const UNROLLED: usize = 3;

/// About the bytes that one subschema takes, without its names and values.
pub(super) const SCHEMA_BYTES: usize = 16;

pub(super) fn write(
    graph: &Graph,
    root: &Edge,
    outline: &Outline,
    rules: &Rules,
    budget: Budget,
    report: &mut Report,
) -> Result<Json, Obstacle> {
    let has_references = rules.has("$ref");
    let shared = if has_references { shared_shapes(graph, root, budget)? } else { HashSet::new() };
    // With references nothing is written twice, so fewer levels would save nothing.
    for &levels in if has_references { &LEVELS[..1] } else { &LEVELS[..] } {
        let mut writer = Writer {
            graph,
            outline,
            rules,
            budget,
            levels,
            shared: &shared,
            report: Report::default(),
            path: Vec::new(),
            defined: HashMap::new(),
            unwritten: VecDeque::new(),
        };
        match writer.document(root) {
            Err(Obstacle::TooCostly) => {}
            written => {
                report.absorb(writer.report);
                return written;
            }
        }
    }
    Err(Obstacle::TooCostly)
}

/// The shapes that are used more than once, and are larger than a reference to them.
fn shared_shapes(
    graph: &Graph,
    root: &Edge,
    mut budget: Budget,
) -> Result<HashSet<NodeId>, Obstacle> {
    let (mut seen, mut shared) = (HashSet::new(), HashSet::new());
    let mut pending = vec![root];
    while let Some(edge) = pending.pop() {
        for Alternative { node, shape, .. } in graph.alternatives(edge.node, &mut budget)? {
            if seen.insert(node) {
                pending.extend(shape.edges());
            } else if shape.edges().next().is_some()
                || shape.members.as_ref().is_some_and(|m| m.len() > 8)
            {
                shared.insert(node);
            }
        }
    }
    Ok(shared)
}

pub(super) struct Writer<'a> {
    pub graph: &'a Graph,
    pub rules: &'a Rules,
    pub budget: Budget,
    outline: &'a Outline,
    levels: usize,
    shared: &'a HashSet<NodeId>,
    report: Report,
    /// The shapes being written, from the root down.
    path: Vec<NodeId>,
    /// The name under `$defs` of each shape that has one.
    defined: HashMap<NodeId, String>,
    unwritten: VecDeque<(NodeId, &'a Shape, usize)>,
}

impl<'a> Writer<'a> {
    fn document(&mut self, root: &Edge) -> Result<Json, Obstacle> {
        let mut schema = self.value(root, 1, false)?.unwrap_or_default();
        let mut definitions = Object::new();
        while let Some((node, shape, level)) = self.unwritten.pop_front() {
            // Only a limit on depth cares how deep the first use lies.
            let level = if self.rules.strict.is_some() { level } else { 2 };
            let definition = self.shape(shape, shape.types, level)?;
            definitions.push(self.defined[&node].as_str(), definition);
        }
        if !self.defined.is_empty() {
            schema.push("$defs", definitions);
        }
        Ok(schema.into())
    }

    pub(super) fn report(&mut self, code: Code, site: SiteId, what: &str) {
        self.report.at(code, (self.outline, site, ""), what);
    }

    /// The schema of a value, or `None` if no value fits.
    pub(super) fn value(
        &mut self,
        edge: &Edge,
        level: usize,
        or_null: bool,
    ) -> Result<Option<Object>, Obstacle> {
        let alternatives = self.graph.alternatives(edge.node, &mut self.budget)?;
        if alternatives.is_empty() {
            return Ok(None);
        }
        let mut schema = if self.rules.open_api {
            self.open_api_union(edge.site, &alternatives, level)?
        } else {
            let mut branches = Vec::new();
            for alternative in &alternatives {
                let mut branch = self.alternative(alternative, alternative.shape.types, level)?;
                annotate(&mut branch, &alternative.annotations, self.rules, &mut self.budget)?;
                branches.push(branch);
            }
            if or_null {
                admit_null(&mut branches);
            }
            union(branches)
        };
        annotate(&mut schema, &edge.annotations, self.rules, &mut self.budget)?;
        Ok(Some(schema))
    }

    /// One shape, for those of its types that are in `types`: in place, as a reference, or cut off.
    pub(super) fn alternative(
        &mut self,
        &Alternative { node, shape, .. }: &Alternative<'a>,
        types: Types,
        level: usize,
    ) -> Result<Object, Obstacle> {
        let has_parts = types.has(Types::OBJECT | Types::ARRAY) && shape.edges().next().is_some();
        let too_deep = has_parts && level >= self.levels;
        if self.rules.strict.is_some() && level > self.rules.max_depth {
            return Err(Obstacle::Inexpressible(shape.site, "values that nest this deeply"));
        }
        if self.rules.has("$ref") && (too_deep || self.shared.contains(&node)) {
            return self.reference(node, shape, level);
        }
        if too_deep || (has_parts && self.path.iter().filter(|&&n| n == node).count() >= UNROLLED) {
            self.report(Code::ExportLoosened, shape.site, "what lies deeper is not described");
            return self.shape(&Shape::new(shape.site, types), types, level);
        }
        self.path.push(node);
        let written = self.shape(shape, types, level);
        self.path.pop();
        written
    }

    fn reference(
        &mut self,
        node: NodeId,
        shape: &'a Shape,
        level: usize,
    ) -> Result<Object, Obstacle> {
        let number = self.defined.len() + 1;
        let name = self.defined.entry(node).or_insert_with(|| {
            self.unwritten.push_back((node, shape, level));
            let key = self.outline.key(shape.site).map_or("", |key| key);
            let letters = key.chars().take(40).filter(char::is_ascii_alphanumeric);
            format!("{}_{number}", letters.collect::<String>())
        });
        self.budget.spend(SCHEMA_BYTES + name.len())?;
        Ok(Object::new().with("$ref", format!("#/$defs/{name}").as_str()))
    }

    fn shape(&mut self, shape: &Shape, types: Types, level: usize) -> Result<Object, Obstacle> {
        self.budget.spend(SCHEMA_BYTES)?;
        let mut schema = Object::new();
        let names: Vec<Json> = types.each().map(|(name, _)| name.into()).collect();
        match &names[..] {
            _ if types == Types::ALL && self.rules.strict.is_some() => {
                return Err(Obstacle::Inexpressible(shape.site, "a value of any type"));
            }
            _ if types == Types::ALL => {}
            [name] => schema.push("type", name.clone()),
            _ => schema.push("type", names),
        }
        if let Some(members) = &shape.members {
            let shown = members.iter().map(|member| member.shown.clone());
            let shown = Json::Array(shown.filter(|shown| types.has(Types::of(shown))).collect());
            self.budget.spend(shown.size())?;
            schema.push("enum", shown);
        }
        if shape.members.is_none() && types.has(Types::OBJECT) {
            self.object(&mut schema, shape, level)?;
        }
        if types.has(Types::ARRAY) && (types != Types::ALL || shape.edges().next().is_some()) {
            self.array(&mut schema, shape, level)?;
        }
        let applies = |keyword: &str| Types::constrained_by(keyword).is_some_and(|t| t.has(types));
        let constraints: Vec<_> =
            shape.constraints.iter().filter(|c| applies(&c.0)).cloned().collect();
        annotate(&mut schema, &constraints, self.rules, &mut self.budget)?;
        Ok(schema)
    }
}

/// Equal branches are written once, and a single one needs no `anyOf`.
pub(super) fn union(mut branches: Vec<Object>) -> Object {
    if branches.len() > 1 {
        let mut seen = HashSet::new();
        branches.retain(|branch| seen.insert(branch.clone()));
    }
    if branches.len() == 1 {
        return branches.swap_remove(0);
    }
    Object::new().with("anyOf", branches.into_iter().map(Json::from).collect::<Vec<_>>())
}

fn admit_null(branches: &mut Vec<Object>) {
    if let [only] = &mut branches[..]
        && only.get("enum").is_none()
        && let Some(name @ Json::String(_)) = only.get("type").cloned()
    {
        return only.set("type", vec![name, "null".into()]);
    }
    branches.push(Object::new().with("type", "null"));
}
