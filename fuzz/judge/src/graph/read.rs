//! Turns each keyword into rules.

use std::cmp::Ordering::{Greater, Less};
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::resolve::Dialect::{self, Draft4, Draft6, Draft7, Draft2019, Draft2020};
use super::resolve::{Resources, Target};
use super::{Graph, Id, Names, Node, Rule};
use crate::pattern::Pattern;
use crate::schema::step;
use crate::value::{self, ANY, ARRAY, BOOLEAN, INTEGER, Kinds, NULL, NUMBER, OBJECT, STRING};
use crate::{Unread, number};

/// A subschema is read again for each dynamic scope that reaches it, up to so many in all.
const MOST_SCOPED: usize = 20_000;

/// Each keyword that demands something by itself, with the first and the last dialect to have it.
#[rustfmt::skip]
const KEYWORDS: &[(&str, Dialect, Dialect)] = &[
    ("$dynamicRef", Draft2020, Draft2020), ("$recursiveRef", Draft2019, Draft2019),
    ("$ref", Draft4, Draft2020), ("additionalItems", Draft4, Draft2019),
    ("additionalProperties", Draft4, Draft2020), ("allOf", Draft4, Draft2020),
    ("anyOf", Draft4, Draft2020), ("const", Draft6, Draft2020), ("contains", Draft6, Draft2020),
    ("dependencies", Draft4, Draft7), ("dependentRequired", Draft2019, Draft2020),
    ("dependentSchemas", Draft2019, Draft2020), ("enum", Draft4, Draft2020),
    ("exclusiveMaximum", Draft6, Draft2020), ("exclusiveMinimum", Draft6, Draft2020),
    ("format", Draft4, Draft2020), ("if", Draft7, Draft2020), ("items", Draft4, Draft2020),
    ("maxItems", Draft4, Draft2020), ("maxLength", Draft4, Draft2020),
    ("maxProperties", Draft4, Draft2020), ("maximum", Draft4, Draft2020),
    ("minItems", Draft4, Draft2020), ("minLength", Draft4, Draft2020),
    ("minProperties", Draft4, Draft2020), ("minimum", Draft4, Draft2020),
    ("multipleOf", Draft4, Draft2020), ("not", Draft4, Draft2020), ("oneOf", Draft4, Draft2020),
    ("pattern", Draft4, Draft2020), ("patternProperties", Draft4, Draft2020),
    ("prefixItems", Draft2020, Draft2020), ("properties", Draft4, Draft2020),
    ("propertyNames", Draft6, Draft2020), ("required", Draft4, Draft2020),
    ("type", Draft4, Draft2020), ("unevaluatedItems", Draft2019, Draft2020),
    ("unevaluatedProperties", Draft2019, Draft2020), ("uniqueItems", Draft4, Draft2020),
];

/// Whether this keyword can refuse a value, in some dialect.
pub fn is_constraint(keyword: &str) -> bool {
    keyword != "format" && KEYWORDS.iter().any(|row| row.0 == keyword)
}

/// The pointer that each dynamic anchor stands for on the way to a subschema.
type Scope = Rc<BTreeMap<String, String>>;

/// Reads what the root reaches. With `unused`, a reference elsewhere must lead somewhere too.
pub(crate) fn read(root: &Value, unused: bool) -> Result<Graph, Unread> {
    let resources = &Resources::of(root)?;
    let graph = Graph { nodes: Vec::new(), pointers: Vec::new(), is_recursive: false };
    let mut reader =
        Reader { root, resources, graph, known: HashMap::default(), queue: Vec::new() };
    reader.schema(root, String::new(), &Scope::default());
    for pointer in resources.referring.iter().filter(|_| unused) {
        reader.schema(root.pointer(pointer).unwrap_or(root), pointer.clone(), &Scope::default());
    }
    while let Some(site) = reader.queue.pop() {
        if !site.scope.is_empty() && reader.known.len() > MOST_SCOPED {
            return Err(Unread::TooLarge);
        }
        reader.fill(site)?;
    }
    reader.graph.digest(root)?;
    Ok(reader.graph)
}

struct Reader<'a> {
    root: &'a Value,
    resources: &'a Resources,
    graph: Graph,
    known: HashMap<(*const Value, Scope), Id>,
    queue: Vec<Site<'a>>,
}

/// A subschema, and the keyword of it that is being read.
struct Site<'a> {
    id: Id,
    schema: &'a Value,
    owner: usize,
    resource: usize,
    dialect: Dialect,
    scope: Scope,
    keyword: &'static str,
}

impl<'a> Reader<'a> {
    fn node(&mut self, owner: usize, keyword: &'static str, rule: Rule) -> Id {
        self.graph.nodes.push(Node { rule, keyword, owner, digest: 0, may: ANY, must: 0 });
        self.graph.nodes.len() - 1
    }

    fn add(&mut self, site: &Site<'_>, rule: Rule) -> Id {
        self.node(site.owner, site.keyword, rule)
    }

    /// The node of a subschema, which is filled in later.
    fn schema(&mut self, schema: &'a Value, pointer: String, scope: &Scope) -> Id {
        let (resource, mut scope) = (self.resources.around(&pointer), Rc::clone(scope));
        for (name, target) in &self.resources.all[resource].dynamic {
            if !scope.contains_key(name) {
                Rc::make_mut(&mut scope).insert(name.clone(), target.clone());
            }
        }
        let id = self.graph.nodes.len();
        let known = *self.known.entry((schema, Rc::clone(&scope))).or_insert(id);
        if known == id {
            let (owner, dialect) =
                (self.graph.pointers.len(), self.resources.all[resource].dialect);
            self.graph.pointers.push(pointer);
            self.node(owner, "", Rule::All(Vec::new()));
            self.queue.push(Site { id, schema, owner, resource, dialect, scope, keyword: "" });
        }
        known
    }

    /// The subschema under `keyword`, and then under `key` if there is one.
    fn under(&mut self, site: &Site<'_>, keyword: &str, key: Option<&str>, held: &'a Value) -> Id {
        let last = key.map(step).unwrap_or_default();
        let pointer = [&self.graph.pointers[site.owner], "/", keyword, &last].concat();
        self.schema(held, pointer, &site.scope)
    }

    fn list(&mut self, site: &Site<'_>, held: &'a Value) -> Option<Vec<Id>> {
        let each = held.as_array().filter(|list| !list.is_empty())?.iter().enumerate();
        Some(
            each.map(|(at, it)| self.under(site, site.keyword, Some(&at.to_string()), it))
                .collect(),
        )
    }

    fn fill(&mut self, mut site: Site<'a>) -> Result<(), Unread> {
        let malformed = |reader: &Self, site: &Site<'_>| {
            let last = if site.keyword.is_empty() { String::new() } else { step(site.keyword) };
            let pointer = reader.graph.pointers[site.owner].clone() + &last;
            Unread::Malformed { pointer, why: "it has the wrong type or value".into() }
        };
        let keywords = match site.schema {
            Value::Object(keywords) if !number::is_number(site.schema) => keywords,
            Value::Bool(true) => return Ok(()),
            Value::Bool(false) => {
                self.graph.nodes[site.id].rule = Rule::Kinds(0);
                return Ok(());
            }
            _ => return Err(malformed(self, &site)),
        };
        let (mut rules, mut last) = (Vec::new(), Vec::new());
        let is_hidden = site.dialect.hides_siblings(site.schema);
        for (name, held) in keywords.iter().filter(|(name, _)| !is_hidden || *name == "$ref") {
            let row =
                KEYWORDS.binary_search_by_key(&name.as_str(), |row| row.0).map(|at| KEYWORDS[at]);
            let Some(row) = row.ok().filter(|row| (row.1..=row.2).contains(&site.dialect)) else {
                continue;
            };
            site.keyword = row.0;
            match (site.keyword, held) {
                ("unevaluatedItems", _) => last.push((site.keyword, ARRAY, held)),
                ("unevaluatedProperties", _) => last.push((site.keyword, OBJECT, held)),
                ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(to)) => {
                    let rule =
                        self.reference(&site, to).ok_or_else(|| Unread::Dangling(to.clone()))?;
                    rules.push(self.add(&site, rule));
                }
                _ => {
                    let own = self.keyword(&site, held).ok_or_else(|| malformed(self, &site))?;
                    rules.extend(own.into_iter().map(|rule| self.add(&site, rule)));
                }
            }
        }
        let beside = if last.is_empty() { Vec::new() } else { rules.clone() };
        for (keyword, kind, held) in last {
            let (schema, beside) = (self.under(&site, keyword, None, held), beside.clone());
            rules.push(self.node(site.owner, keyword, Rule::Unevaluated { kind, beside, schema }));
        }
        self.graph.nodes[site.id].rule = Rule::All(rules);
        Ok(())
    }

    fn reference(&mut self, site: &Site<'_>, to: &str) -> Option<Rule> {
        let mut pointer = match self.resources.resolve(site.resource, to)? {
            Target::Pointer(pointer) => pointer,
            Target::Meta(dialect) => return Some(Rule::Meta(dialect)),
        };
        let anchor = (to.split_once('#').unwrap_or_default().1.to_owned(), pointer.clone());
        let anchors = &self.resources.all[self.resources.around(&pointer)].dynamic;
        if site.keyword != "$ref" && anchors.contains(&anchor) {
            pointer = site.scope.get(&anchor.0).cloned().unwrap_or(pointer);
        }
        Some(Rule::All(vec![self.schema(self.root.pointer(&pointer)?, pointer, &site.scope)]))
    }

    /// `None` if it is malformed.
    fn keyword(&mut self, site: &Site<'a>, held: &'a Value) -> Option<Vec<Rule>> {
        let (keyword, schema) = (site.keyword, site.schema);
        let keys = |keyword: &str| schema[keyword].as_object().into_iter().flat_map(Map::keys);
        let tuple = if site.dialect == Draft2020 { "prefixItems" } else { "items" };
        let tuple = schema[tuple].as_array().map(Vec::len);
        let rule = match keyword {
            "type" => Rule::Kinds(match held {
                Value::Array(names) => {
                    names.iter().try_fold(0, |all, it| Some(all | kinds(it)?))?
                }
                name => kinds(name)?,
            }),
            "const" => self.listed(site, std::slice::from_ref(held)),
            "enum" => self.listed(site, held.as_array()?),
            "format" => {
                return Some(Vec::from_iter(held.as_str().map(|it| Rule::Format(it.into()))));
            }
            "pattern" => Rule::Pattern(Pattern::of(held.as_str()?)),
            "multipleOf" => {
                Rule::Multiple(numeric(held).filter(|it| number::order(it, &0.into()).is_gt())?)
            }
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                let is_least = keyword.ends_with("inimum");
                let flag = &schema[if is_least { "exclusiveMinimum" } else { "exclusiveMaximum" }];
                let is_exclusive =
                    keyword.starts_with('e') || (site.dialect == Draft4 && flag == true);
                let side = if is_least { Greater } else { Less };
                Rule::Bound { limit: numeric(held)?, side, is_exclusive }
            }
            "minLength" => Rule::Size(STRING, count(held)?, usize::MAX),
            "maxLength" => Rule::Size(STRING, 0, count(held)?),
            "minItems" => Rule::Size(ARRAY, count(held)?, usize::MAX),
            "maxItems" => Rule::Size(ARRAY, 0, count(held)?),
            "minProperties" => Rule::Size(OBJECT, count(held)?, usize::MAX),
            "maxProperties" => Rule::Size(OBJECT, 0, count(held)?),
            "uniqueItems" => return Some(Vec::from_iter(held.as_bool()?.then_some(Rule::Unique))),
            "required" => return required(held),
            "allOf" => Rule::All(self.list(site, held)?),
            "anyOf" => Rule::Any(self.list(site, held)?),
            "oneOf" => Rule::One(self.list(site, held)?),
            "not" => Rule::Not(self.under(site, keyword, None, held)),
            "if" => Rule::If(["if", "then", "else"].map(|keyword| match schema.get(keyword) {
                Some(held) => self.under(site, keyword, None, held),
                None => self.add(site, Rule::All(Vec::new())),
            })),
            "properties" | "patternProperties" => {
                let rule = |(key, held): (&String, &'a Value)| {
                    let names = match keyword {
                        "properties" => Names::One(key.clone()),
                        _ => Names::Matching(Pattern::of(key)),
                    };
                    Rule::Members(names, self.under(site, keyword, Some(key), held))
                };
                return Some(held.as_object()?.iter().map(rule).collect());
            }
            "additionalProperties" => {
                let patterns = keys("patternProperties").map(|it| Pattern::of(it)).collect();
                let names = Names::Other(keys("properties").cloned().collect(), patterns);
                Rule::Members(names, self.under(site, keyword, None, held))
            }
            "propertyNames" => Rule::Keys(self.under(site, keyword, None, held)),
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                return held.as_object()?.iter().map(|it| self.dependent(site, it)).collect();
            }
            "prefixItems" | "items"
                if keyword != "items" || (site.dialect < Draft2020 && held.is_array()) =>
            {
                let each = self.list(site, held)?.into_iter().enumerate();
                return Some(each.map(|(at, id)| Rule::Items(at..at + 1, id)).collect());
            }
            "additionalItems" if tuple.is_none() => return Some(Vec::new()),
            "items" | "additionalItems" => {
                Rule::Items(tuple.unwrap_or(0)..usize::MAX, self.under(site, keyword, None, held))
            }
            "contains" => {
                let given = |keyword| schema.get(keyword).filter(|_| site.dialect >= Draft2019);
                Rule::Contains {
                    schema: self.under(site, keyword, None, held),
                    least: given("minContains").map_or(Some(1), count)?,
                    most: given("maxContains").map_or(Some(usize::MAX), count)?,
                    evaluates: site.dialect == Draft2020,
                }
            }
            _ => return None,
        };
        Some(vec![rule])
    }

    fn all(&mut self, site: &Site<'_>, rules: impl IntoIterator<Item = Rule>) -> Id {
        let ids = rules.into_iter().map(|rule| self.add(site, rule)).collect();
        self.add(site, Rule::All(ids))
    }

    fn dependent(&mut self, site: &Site<'_>, (name, held): (&String, &'a Value)) -> Option<Rule> {
        let then = match (site.keyword, held.is_array()) {
            ("dependentRequired", _) | ("dependencies", true) => self.all(site, required(held)?),
            _ => self.under(site, site.keyword, Some(name), held),
        };
        let is_there = self.all(site, [Rule::Kinds(OBJECT), Rule::Required(name.clone())]);
        Some(Rule::If([is_there, then, self.all(site, [])]))
    }

    /// An array or an object is spelt out as rules, so that the search can vary each part of it.
    fn listed(&mut self, site: &Site<'_>, values: &[Value]) -> Rule {
        let (containers, scalars): (Vec<_>, Vec<_>) =
            values.iter().partition(|it| value::kind(it) & (ARRAY | OBJECT) != 0);
        let mut scalars: Vec<Value> = scalars.into_iter().map(value::written_whole).collect();
        scalars.sort_by(value::order);
        scalars.dedup_by(|a, b| value::order(a, b).is_eq());
        if containers.is_empty() {
            return Rule::Listed(scalars);
        }
        let mut branches = vec![self.add(site, Rule::Listed(scalars))];
        for container in containers {
            let (kind, size) = (value::kind(container), value::size(container));
            let mut rules = vec![Rule::Kinds(kind), Rule::Size(kind, size, size)];
            let mut equal = |part: &Value| {
                let rule = self.listed(site, std::slice::from_ref(part));
                self.add(site, rule)
            };
            for (at, item) in container.as_array().into_iter().flatten().enumerate() {
                rules.push(Rule::Items(at..at + 1, equal(item)));
            }
            for (name, member) in container.as_object().into_iter().flatten() {
                rules.push(Rule::Required(name.clone()));
                rules.push(Rule::Members(Names::One(name.clone()), equal(member)));
            }
            branches.push(self.all(site, rules));
        }
        Rule::Any(branches)
    }
}

fn kinds(name: &Value) -> Option<Kinds> {
    let names = ["string", "integer", "number", "boolean", "object", "array", "null"];
    let at = names.iter().position(|known| name == known)?;
    Some([STRING, INTEGER, NUMBER, BOOLEAN, OBJECT, ARRAY, NULL][at])
}

fn numeric(held: &Value) -> Option<Value> {
    number::is_number(held).then(|| value::written_whole(held))
}

/// A count that no value could reach is as good as the largest.
fn count(held: &Value) -> Option<usize> {
    let count = (value::kind(held) == INTEGER).then(|| number::rounded(held))?;
    (count >= 0.0).then_some(count as usize)
}

fn required(names: &Value) -> Option<Vec<Rule>> {
    names.as_array()?.iter().map(|name| Some(Rule::Required(name.as_str()?.into()))).collect()
}

#[test]
fn the_keywords_are_sorted() {
    assert!(KEYWORDS.is_sorted());
}
