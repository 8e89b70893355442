//! Turns references, `allOf` and unions into the graph, without recursion.
//!
//! A node stands for a set of parts that all apply to one value. Equal sets are one node, which
//! is what ends recursion and keeps a reference from being expanded twice.

use std::fmt::Display;

use smallvec::SmallVec;

use super::graph::{Edge, Graph, Node, NodeId};
use super::keys::Keys;
use super::{Budget, Obstacle};
use crate::export::report::Report;
use crate::export::rules::Rules;
use crate::model::{Class, Json, Keyword, Outline, ROOT, SiteId};
use crate::{Code, IdMap, IdSet};

/// Several unions on one value are multiplied out as long as that gives at most this many shapes.
const MOST_COMBINATIONS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Part {
    /// The site's own constraints.
    Own(SiteId),
    /// The site's `anyOf` or `oneOf`.
    Choice(SiteId, Keyword),
}

type Parts = SmallVec<[Part; 2]>;

pub(super) struct Lowering<'a> {
    pub outline: &'a Outline,
    pub rules: &'a Rules,
    pub budget: Budget,
    pub graph: Graph,
    pub report: &'a mut Report,
    pub keys: Keys<'a>,
    /// For each key, where it last stood among the fields of a shape.
    pub positions: Vec<usize>,
    known: IdMap<Parts, NodeId>,
    /// The edge to each subschema that has applied alone. Every branch of a union asks again.
    alone: Vec<Option<Edge>>,
    pending: Vec<(NodeId, SiteId, Parts)>,
}

/// The graph of a schema, and the edge to its root, which is one object.
pub(super) fn lower(
    outline: &Outline,
    rules: &Rules,
    budget: Budget,
    report: &mut Report,
) -> Result<(Graph, Edge), Obstacle> {
    let (numbers, keys) = Keys::of(outline, rules);
    let mut lowering = Lowering {
        outline,
        rules,
        budget,
        positions: vec![0; keys.len()],
        graph: Graph { keys, ..Graph::default() },
        report,
        keys: numbers,
        known: IdMap::default(),
        alone: vec![None; outline.sites().len()],
        pending: Vec::new(),
    };
    let root = lowering.edge(ROOT, &[ROOT])?;
    while let Some((node, site, parts)) = lowering.pending.pop() {
        lowering.graph.nodes[node] = lowering.node(site, parts)?;
    }
    let root = lowering.flatten(root)?;
    lowering.report_ambiguity(root.node)?;
    Ok((lowering.graph, root))
}

impl Lowering<'_> {
    /// The edge to a value that all of `schemas` apply to. With none, it accepts anything.
    #[inline(always)]
    pub(super) fn edge(&mut self, site: SiteId, schemas: &[SiteId]) -> Result<Edge, Obstacle> {
        let &[only] = schemas else {
            return self.edge_with(schemas.first().copied().unwrap_or(site), schemas, Parts::new());
        };
        if let Some(edge) = self.alone[only] {
            self.budget.spend(1 + self.graph.annotations_of(&edge).len())?;
            return Ok(edge);
        }
        let edge = self.edge_with(only, schemas, Parts::new())?;
        Ok(*self.alone[only].insert(edge))
    }

    pub(super) fn report(&mut self, code: Code, site: SiteId, keyword: &str, what: impl Display) {
        self.report.at(code, (self.outline, site, keyword), what);
    }

    pub(super) fn dropped(&mut self, site: SiteId, keyword: &str) {
        let code = if Keyword::from_name(keyword).is_some_and(constrains_nothing) {
            Code::ExportAnnotationDropped
        } else {
            Code::ExportLoosened
        };
        self.report(code, site, keyword, format_args!("`{keyword}` is left out of the export"));
    }

    fn edge_with(
        &mut self,
        site: SiteId,
        schemas: &[SiteId],
        mut parts: Parts,
    ) -> Result<Edge, Obstacle> {
        let first_annotation = self.graph.annotations.len() as u32;
        let mut seen = IdSet::default();
        let mut unread = SmallVec::<[SiteId; 4]>::from_slice(schemas);
        unread.reverse();
        self.budget.spend(1 + parts.len())?;
        while let Some(schema) = unread.pop() {
            self.budget.spend(1)?;
            // Intake has ruled out a loop of references, so a subschema that stands alone is new.
            if (unread.is_empty() && seen.is_empty()) || seen.insert(schema) {
                self.read(schema, &mut parts)?;
                for part in self.outline.under(schema, Keyword::AllOf).rev() {
                    unread.push(part);
                }
                if let Some(target) = self.outline.target(schema) {
                    unread.push(target);
                }
            }
        }
        parts.sort_unstable();
        parts.dedup();
        let node = *self.known.entry(parts).or_insert_with_key(|parts| {
            let node = self.graph.add(Node::Union(Vec::new()));
            self.pending.push((node, site, Parts::from_slice(parts)));
            node
        });
        Ok(Edge {
            node,
            site,
            annotations: (first_annotation, self.graph.annotations.len() as u32),
        })
    }

    /// Sorts the keywords of one subschema.
    fn read(&mut self, site: SiteId, parts: &mut Parts) -> Result<(), Obstacle> {
        let schema = self.outline.schema(site);
        self.budget.spend(schema.members().len())?;
        let mut constrains = matches!(schema, Json::Bool(false));
        for (name, value) in schema.members() {
            let Some(keyword) = Keyword::from_name(name) else { continue };
            match keyword {
                Keyword::Ref | Keyword::Defs | Keyword::Definitions | Keyword::AllOf => {}
                Keyword::AnyOf | Keyword::OneOf => parts.push(Part::Choice(site, keyword)),
                Keyword::Type | Keyword::Enum | Keyword::Const => constrains = true,
                // Zod writes `undefined` so, and with it an optional value.
                Keyword::Not if value.accepts_anything() => constrains = true,
                _ if keyword.shapes().is_some() => constrains = true,
                _ if constrains_nothing(keyword) => {
                    // A header is named for its place in the server's own schema.
                    if !self.rules.has(name) || keyword == Keyword::Header {
                        self.dropped(site, name);
                    }
                    if !matches!(keyword, Keyword::Header | Keyword::ContentSchema) {
                        self.graph.annotations.push((name.clone(), value.clone()));
                    }
                }
                _ => {
                    constrains |= describes_more_properties(name, value);
                    self.dropped(site, name);
                }
            }
        }
        if constrains {
            parts.push(Part::Own(site));
        }
        Ok(())
    }

    fn node(&mut self, site: SiteId, parts: Parts) -> Result<Node, Obstacle> {
        let (mut owners, mut choices) = (SmallVec::<[_; 2]>::new(), Vec::new());
        for part in parts {
            match part {
                Part::Own(site) => owners.push(site),
                Part::Choice(site, keyword) => choices.push((site, keyword)),
            }
        }
        let Some((&(union, keyword), others)) = choices.split_first() else {
            return self.merge(site, &owners);
        };
        let branches = self.outline.under(union, keyword);
        let mut shared: Parts = owners.into_iter().map(Part::Own).collect();
        let mut combinations = branches.len();
        for &(site, keyword) in others {
            combinations = combinations.saturating_mul(self.outline.under(site, keyword).len());
            if combinations <= MOST_COMBINATIONS {
                shared.push(Part::Choice(site, keyword));
            } else {
                self.dropped(site, keyword.name());
            }
        }
        if keyword == Keyword::OneOf && branches.len() > 1 {
            self.report(Code::ExportLoosened, union, "oneOf", "`oneOf` is exported as `anyOf`");
        }
        let edges =
            branches.map(|branch| self.edge_with(branch, &[branch], Parts::from_slice(&shared)));
        Ok(Node::Union(edges.collect::<Result<_, _>>()?))
    }
}

fn constrains_nothing(keyword: Keyword) -> bool {
    matches!(keyword.class(), Class::Annotation | Class::Container)
}

/// Whether a keyword that the graph lacks may bring in properties that `properties` does not name.
pub(super) fn describes_more_properties(keyword: &str, value: &Json) -> bool {
    match keyword {
        "patternProperties" | "dependentSchemas" => true,
        "unevaluatedProperties" => *value != Json::Bool(false),
        "then" | "else" => value.members().iter().any(|(keyword, _)| &**keyword != "required"),
        _ => false,
    }
}
