//! The subschemas of a schema, numbered, so that nothing else has to walk it.

use std::collections::HashMap;
use std::ops::Range;

use super::json::{Json, Text};
use crate::json::{pointer, push_segment};

pub(super) type SiteId = usize;

pub(super) const ROOT: SiteId = 0;

/// How a keyword holds its subschemas.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    One,
    List,
    Map,
}

/// Older drafts' keywords are here for the survey of a schema as it was sent.
pub(super) fn holds(keyword: &str, value: &Json) -> Option<Holds> {
    Some(match (keyword, value) {
        (
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
            Json::Object(_),
        ) => Holds::Map,
        ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Json::Array(_)) => Holds::List,
        (
            "items"
            | "additionalItems"
            | "unevaluatedItems"
            | "contains"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "propertyNames"
            | "not"
            | "if"
            | "then"
            | "else"
            | "contentSchema",
            _,
        ) => Holds::One,
        _ => return None,
    })
}

/// Where under its keyword a subschema stands.
#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Only,
    Index(usize),
    Key(&'a Text),
}

/// One subschema and its place.
pub(super) struct Site<'a> {
    pub schema: &'a Json,
    pub parent: SiteId,
    pub keyword: &'a str,
    pub slot: Slot<'a>,
    /// How deep the value lies that it describes. The arguments themselves are at 1.
    pub level: usize,
    children: Vec<(&'a str, Range<SiteId>)>,
}

pub(super) struct Outline<'a> {
    /// The member of the tool that holds the schema.
    member: &'static str,
    pub sites: Vec<Site<'a>>,
}

impl<'a> Outline<'a> {
    pub(super) fn new(member: &'static str, schema: &'a Json) -> Outline<'a> {
        let (keyword, slot, children) = ("", Slot::Only, Vec::new());
        let mut sites = vec![Site { schema, parent: ROOT, keyword, slot, level: 1, children }];
        let mut parent = ROOT;
        while let Some(&Site { schema, level, .. }) = sites.get(parent) {
            for (keyword, value) in schema.members() {
                let Some(holds) = holds(keyword, value) else { continue };
                let descends = matches!(&**keyword, "properties" | "items" | "prefixItems");
                let level = level + usize::from(descends);
                let site =
                    |schema, slot| Site { schema, parent, keyword, slot, level, children: vec![] };
                let start = sites.len();
                match holds {
                    Holds::One => sites.push(site(value, Slot::Only)),
                    Holds::List => sites.extend(
                        value
                            .items()
                            .iter()
                            .enumerate()
                            .map(|(i, item)| site(item, Slot::Index(i))),
                    ),
                    Holds::Map => sites.extend(
                        value.members().iter().map(|(key, item)| site(item, Slot::Key(key))),
                    ),
                }
                let range = start..sites.len();
                sites[parent].children.push((keyword, range));
            }
            parent += 1;
        }
        Outline { member, sites }
    }

    pub(super) fn schema(&self, site: SiteId) -> &'a Json {
        self.sites[site].schema
    }

    /// The subschemas of `site` under `keyword`.
    pub(super) fn under(&self, site: SiteId, keyword: &str) -> Range<SiteId> {
        let found = self.sites[site].children.iter().find(|(name, _)| *name == keyword);
        found.map_or(0..0, |(_, range)| range.clone())
    }

    pub(super) fn key(&self, site: SiteId) -> Option<&'a Text> {
        if let Slot::Key(key) = self.sites[site].slot { Some(key) } else { None }
    }

    /// The pointer from the tool to `keyword` of `site`, or to `site` itself if `keyword` is empty.
    pub(super) fn pointer(&self, mut site: SiteId, keyword: &str) -> String {
        const LONGEST: usize = 1024;
        let mut steps = vec![(keyword, Slot::Only)];
        while site != ROOT {
            steps.push((self.sites[site].keyword, self.sites[site].slot));
            site = self.sites[site].parent;
        }
        let mut pointer = format!("/{}", self.member);
        for (keyword, slot) in steps.into_iter().rev().filter(|(keyword, _)| !keyword.is_empty()) {
            let index = if let Slot::Index(index) = slot { Some(index.to_string()) } else { None };
            let key = if let Slot::Key(key) = slot { Some(&**key) } else { index.as_deref() };
            for token in [Some(keyword), key].into_iter().flatten() {
                if pointer.len() + 2 * token.len() >= LONGEST {
                    return pointer;
                }
                push_segment(&mut pointer, token.chars());
            }
        }
        pointer
    }

    /// For each site with a `$ref`, the site that it leads to.
    pub(super) fn targets(&self) -> HashMap<SiteId, SiteId> {
        let references: Vec<(SiteId, &str)> = (0..self.sites.len())
            .filter_map(|site| Some((site, self.schema(site).get("$ref")?.as_str()?)))
            .collect();
        if references.is_empty() {
            return HashMap::new();
        }
        let by_key: ByKey<'_> = (self.sites.iter().enumerate())
            .filter_map(|(id, site)| Some(((site.parent, site.keyword, &**self.key(id)?), id)))
            .collect();
        let resolve = |(site, reference)| Some((site, self.resolve(reference, &by_key)?));
        references.into_iter().filter_map(resolve).collect()
    }

    fn resolve(&self, reference: &str, by_key: &ByKey<'_>) -> Option<SiteId> {
        let pointer = pointer::from_fragment(reference.strip_prefix('#')?)?;
        let mut tokens = pointer.split('/').skip(1);
        let mut site = ROOT;
        while let Some(keyword) = tokens.next() {
            let mut children = self.under(site, keyword);
            site = match holds(keyword, self.schema(site).get(keyword)?)? {
                Holds::One => children.next()?,
                Holds::List => children.nth(tokens.next()?.parse().ok()?)?,
                Holds::Map => {
                    let key = pointer::key(tokens.next()?);
                    *by_key.get(&(site, keyword, key.as_str()))?
                }
            };
        }
        Some(site)
    }
}

type ByKey<'a> = HashMap<(SiteId, &'a str, &'a str), SiteId>;
