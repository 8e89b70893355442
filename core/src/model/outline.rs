//! A schema as a graph: its subschemas numbered, so that nothing else has to walk it, and its
//! references resolved.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Holds, Json, Keyword, Text};
use crate::IdMap;
use crate::json::{NameSet, pointer};

/// Subschemas are numbered level by level, so a parent comes before its children.
pub(crate) type SiteId = usize;

pub(crate) const ROOT: SiteId = 0;

/// Where under its keyword a subschema stands.
#[derive(Clone, Copy)]
pub(crate) enum Slot<'a> {
    Only,
    Index(usize),
    Key(&'a Text),
}

/// One subschema and its place. A schema can have one for every three bytes, so it is small.
struct Site {
    schema: Json,
    /// The group that it belongs to. The root's is 0.
    group: u32,
    /// The first of the groups that it holds. They end where those of the next site begin.
    held: u32,
    /// Where its `$ref` leads.
    target: Option<u32>,
}

/// The subschemas under one keyword of one schema.
struct Group {
    parent: u32,
    /// `None` for the group that holds the root.
    keyword: Option<Keyword>,
    /// The keyword's position among the members of the parent.
    member: u32,
    holds: Holds,
    sites: Range<u32>,
    level: u32,
}

pub(crate) struct Outline {
    /// The member of the tool that holds the schema.
    member: &'static str,
    sites: Vec<Site>,
    groups: Vec<Group>,
}

impl Outline {
    /// `schema` may be cleaned, or as a server sent it.
    pub(crate) fn new(member: &'static str, schema: &Json) -> Outline {
        let root =
            Group { parent: 0, keyword: None, member: 0, holds: Holds::One, sites: 0..1, level: 1 };
        let mut groups = Vec::with_capacity(4);
        groups.push(root);
        let mut found: SmallVec<[_; 32]> = SmallVec::from_slice(&[(schema, 0)]);
        let (mut sites, mut references) = (Vec::new(), Vec::new());
        while let Some(&(schema, group)) = found.get(sites.len()) {
            sites.reserve(found.len() - sites.len());
            let (parent, level) = (sites.len() as u32, groups[group as usize].level);
            let held = groups.len() as u32;
            sites.push(Site { schema: schema.clone(), group, held, target: None });
            for (member, (name, value)) in (0..).zip(schema.members()) {
                let Some(keyword) = Keyword::from_name(name) else { continue };
                if let (Keyword::Ref, Some(address)) = (keyword, value.as_str()) {
                    references.push((parent as SiteId, address));
                }
                let Some(holds) = keyword.holds(value) else { continue };
                let (group, start) = (groups.len() as u32, found.len() as u32);
                match holds {
                    Holds::One => found.push((value, group)),
                    Holds::List => found.extend(value.items().iter().map(|item| (item, group))),
                    Holds::Map => found.extend(value.members().iter().map(|it| (&it.1, group))),
                }
                let descends =
                    matches!(keyword, Keyword::Properties | Keyword::Items | Keyword::PrefixItems);
                let (sites, level) = (start..found.len() as u32, level + u32::from(descends));
                groups.push(Group { parent, keyword: Some(keyword), member, holds, sites, level });
            }
        }
        sites.shrink_to_fit();
        groups.shrink_to_fit();
        let mut outline = Outline { member, sites, groups };
        let mut resolver = Resolver { outline: &outline, by_key: IdMap::default() };
        let targets: Vec<_> = references.iter().map(|&(_, to)| resolver.resolve(to)).collect();
        for ((site, _), target) in references.into_iter().zip(targets) {
            outline.sites[site].target = target.map(|target| target as u32);
        }
        outline
    }

    /// Every subschema, the root first.
    #[inline]
    pub(crate) fn sites(&self) -> Range<SiteId> {
        0..self.sites.len()
    }

    #[inline]
    pub(crate) fn schema(&self, site: SiteId) -> &Json {
        &self.sites[site].schema
    }

    /// Where the `$ref` of `site` leads.
    #[inline]
    pub(crate) fn target(&self, site: SiteId) -> Option<SiteId> {
        self.sites[site].target.map(|target| target as SiteId)
    }

    /// Where each reference leads.
    pub(crate) fn targets(&self) -> impl Iterator<Item = SiteId> {
        self.sites().filter_map(|site| self.target(site))
    }

    /// Whether some subschema leads back to itself.
    pub(crate) fn is_recursive(&self) -> bool {
        // Whatever nothing leads to is taken away, until only loops and what hangs on them are left.
        let mut ways_in: Vec<usize> = self.sites().map(|site| usize::from(site != ROOT)).collect();
        self.targets().for_each(|target| ways_in[target] += 1);
        let mut free = Vec::from_iter((ways_in[ROOT] == 0).then_some(ROOT));
        let mut left = self.sites.len();
        while let Some(site) = free.pop() {
            left -= 1;
            for next in self.children(site).flat_map(|(_, sites)| sites).chain(self.target(site)) {
                ways_in[next] -= 1;
                free.extend((ways_in[next] == 0).then_some(next));
            }
        }
        left > 0
    }

    #[inline]
    fn group(&self, site: SiteId) -> &Group {
        &self.groups[self.sites[site].group as usize]
    }

    /// The root is its own parent.
    #[inline]
    pub(crate) fn parent(&self, site: SiteId) -> SiteId {
        self.group(site).parent as SiteId
    }

    /// The keyword that holds `site`, unless that is the root.
    #[inline]
    pub(crate) fn keyword(&self, site: SiteId) -> Option<Keyword> {
        self.group(site).keyword
    }

    /// How deep the value lies that `site` describes. The arguments themselves are at 1.
    #[inline]
    pub(crate) fn level(&self, site: SiteId) -> usize {
        self.group(site).level as usize
    }

    #[inline(always)]
    pub(crate) fn slot(&self, site: SiteId) -> Slot<'_> {
        let group = self.group(site);
        let index = site - group.sites.start as usize;
        match group.holds {
            Holds::One => Slot::Only,
            Holds::List => Slot::Index(index),
            Holds::Map => {
                let (_, map) = &self.schema(self.parent(site)).members()[group.member as usize];
                Slot::Key(&map.members()[index].0)
            }
        }
    }

    #[inline]
    pub(crate) fn key(&self, site: SiteId) -> Option<&Text> {
        if let Slot::Key(key) = self.slot(site) { Some(key) } else { None }
    }

    #[inline]
    fn held_by(&self, site: SiteId) -> &[Group] {
        let end = self.sites.get(site + 1).map_or(self.groups.len(), |next| next.held as usize);
        &self.groups[self.sites[site].held as usize..end]
    }

    /// Each keyword of `site` that holds subschemas, with those.
    #[inline]
    pub(crate) fn children(&self, site: SiteId) -> impl Iterator<Item = (Keyword, Range<SiteId>)> {
        self.held_by(site).iter().filter_map(|group| Some((group.keyword?, group.ids())))
    }

    /// The subschemas of `site` under `keyword`.
    #[inline]
    pub(crate) fn under(&self, site: SiteId, keyword: Keyword) -> Range<SiteId> {
        self.children(site).find(|(held, _)| *held == keyword).map_or(0..0, |(_, sites)| sites)
    }

    /// The pointer from the tool to `keyword` of `site`, or to `site` itself if `keyword` is empty.
    pub(crate) fn pointer(&self, site: SiteId, keyword: &str) -> String {
        let mut pointer = String::new();
        self.write_pointer(site, keyword, &mut pointer);
        pointer
    }

    /// Writes that pointer into an empty string.
    pub(crate) fn write_pointer(&self, mut site: SiteId, keyword: &str, out: &mut String) {
        const LONGEST: usize = 1024;
        let mut path = SmallVec::<[SiteId; 8]>::new();
        while site != ROOT {
            path.push(site);
            site = self.parent(site);
        }
        let has_room = |out: &String, token: &str| out.len() + 2 * token.len() < LONGEST;
        let mut digits = itoa::Buffer::new();
        out.push('/');
        out.push_str(self.member);
        for &site in path.iter().rev() {
            let holder = self.keyword(site).map_or("", Keyword::name);
            if !has_room(out, holder) {
                return;
            }
            out.push('/');
            out.push_str(holder);
            let key = match self.slot(site) {
                Slot::Only => continue,
                Slot::Index(index) => digits.format(index),
                Slot::Key(key) => key,
            };
            if !has_room(out, key) {
                return;
            }
            pointer::push_key(out, key);
        }
        if !keyword.is_empty() && has_room(out, keyword) {
            pointer::push_key(out, keyword);
        }
    }

    /// The schema with what `edit` gives in the place of some subschemas. It gets each one with
    /// the edits inside it already made. What no edit touches is shared, not copied.
    pub(crate) fn edited(&self, mut edit: impl FnMut(SiteId, &Json) -> Option<Json>) -> Json {
        // Children are numbered after their parents, so going backwards needs no recursion.
        let mut edits: Vec<Option<Json>> = vec![None; self.sites.len()];
        for site in self.sites().rev() {
            let mut members = None;
            for group in self.held_by(site) {
                if edits[group.ids()].iter().all(Option::is_none) {
                    continue;
                }
                let members = members.get_or_insert_with(|| self.schema(site).members().to_vec());
                let (_, value) = &mut members[group.member as usize];
                let current = |id: SiteId| edits[id].take().unwrap_or(self.schema(id).clone());
                let mut children = group.ids().map(current);
                *value = match group.holds {
                    Holds::One => children.next().unwrap_or(Json::Null),
                    Holds::List => Json::Array(children.collect()),
                    Holds::Map => {
                        let keys = value.members().iter().map(|(key, _)| key.clone());
                        Json::Object(keys.zip(children).collect())
                    }
                };
            }
            let rebuilt = members.map(|members| Json::Object(members.into()));
            edits[site] = edit(site, rebuilt.as_ref().unwrap_or(self.schema(site))).or(rebuilt);
        }
        edits.swap_remove(ROOT).unwrap_or_else(|| self.schema(ROOT).clone())
    }
}

impl Group {
    #[inline]
    fn ids(&self) -> Range<SiteId> {
        self.sites.start as SiteId..self.sites.end as SiteId
    }
}

/// Follows the `#/pointer` references of a cleaned schema, each step in constant time.
struct Resolver<'o> {
    outline: &'o Outline,
    /// For each map that a reference has entered, by its first site: its keys, in order.
    by_key: IdMap<SiteId, NameSet<'o>>,
}

impl Resolver<'_> {
    fn resolve(&mut self, reference: &str) -> Option<SiteId> {
        let outline = self.outline;
        let pointer = pointer::from_fragment(reference.strip_prefix('#')?)?;
        let mut tokens = pointer::segments(&pointer).skip(1);
        let mut site = ROOT;
        while let Some(name) = tokens.next() {
            let mut children = outline.under(site, Keyword::from_name(name)?);
            let first = children.clone().next()?;
            site = match outline.slot(first) {
                Slot::Only => first,
                Slot::Index(_) => children.nth(tokens.next()?.parse().ok()?)?,
                Slot::Key(_) => {
                    let index = || children.filter_map(|id| outline.key(id)).collect();
                    let keys = self.by_key.entry(first).or_insert_with(index);
                    first + keys.position(pointer::key(tokens.next()?).as_bytes())?
                }
            };
        }
        Some(site)
    }
}
