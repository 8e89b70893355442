//! Merges the subschemas that apply to one value into one shape.

use std::collections::HashSet;

use smallvec::SmallVec;

use super::Obstacle;
use super::graph::{Field, Key, KeyId, Member, Node, Rest, Shape};
use super::lower::{Lowering, describes_more_properties};
use crate::Code;
use crate::export::report::Quoted;
use crate::model::{Canonical, Decimal, Json, Keyword, SiteId, Text, Types};

/// A property while its descriptions are gathered.
struct Draft {
    key: KeyId,
    /// Each schema for it, after the subschema whose `properties` holds it.
    described: SmallVec<[(SiteId, SiteId); 1]>,
    required_by: Option<SiteId>,
}

impl Lowering<'_> {
    pub(super) fn merge(&mut self, site: SiteId, owners: &[SiteId]) -> Result<Node, Obstacle> {
        let mut shape = Shape::new(owners.first().copied().unwrap_or(site), self.types(owners));
        if let Some(values) = self.allowed_values(owners, shape.types)? {
            shape.types = values.iter().fold(Types::NONE, |all, value| all | Types::of(value));
            shape.members = Some(self.show(shape.site, values));
        } else if shape.types == Types::ALL && self.rules.open_api {
            self.infer_type(&mut shape, owners);
        }
        if shape.types == Types::NONE {
            return Ok(Node::Union(Vec::new()));
        }
        for &owner in owners {
            self.constrain(&mut shape, owner)?;
        }
        if shape.members.is_none() && shape.types.has(Types::OBJECT) {
            self.fields(&mut shape, owners)?;
            shape.rest = self.rest(shape.site, owners)?;
        }
        if shape.members.is_none() && shape.types.has(Types::ARRAY) {
            self.items(&mut shape, owners)?;
        }
        Ok(Node::Shape(Box::new(shape)))
    }

    fn types(&self, owners: &[SiteId]) -> Types {
        owners.iter().fold(Types::ALL, |types, &owner| match self.outline.schema(owner) {
            Json::Bool(false) => Types::NONE,
            schema if schema.get("not").is_some_and(Json::accepts_anything) => Types::NONE,
            schema => types & schema.get("type").and_then(Types::named).unwrap_or(Types::ALL),
        })
    }

    /// A schema with `properties` and no `type` is about objects, though it accepts any other value.
    fn infer_type(&mut self, shape: &mut Shape, owners: &[SiteId]) {
        let keywords = owners.iter().flat_map(|&owner| self.outline.schema(owner).members());
        let spoken_of = keywords.filter_map(|(keyword, _)| Types::constrained_by(keyword));
        if let Some(types) = spoken_of.reduce(|all, types| all | types) {
            shape.types = types;
            let what = "the missing `type` is taken from the other keywords";
            self.report(Code::ExportNarrowed, shape.site, "", what);
        }
    }

    /// The values that every `enum` and `const` allows, if there is one.
    fn allowed_values(
        &mut self,
        owners: &[SiteId],
        types: Types,
    ) -> Result<Option<Vec<Json>>, Obstacle> {
        let mut allowed: Option<Vec<(Canonical, &Json)>> = None;
        for &owner in owners {
            let schema = self.outline.schema(owner);
            let lists = [
                schema.get("enum").map(Json::items),
                schema.get("const").map(std::slice::from_ref),
            ];
            for list in lists.into_iter().flatten() {
                self.budget.spend(list.iter().map(|value| 1 + value.size() / 8).sum())?;
                if let (None, [only]) = (&allowed, list) {
                    allowed = Some(vec![(only.canonical(), only)]);
                    continue;
                }
                let mut seen = HashSet::with_capacity(list.len());
                let listed = list.iter().map(|value| (value.canonical(), value));
                let listed: Vec<_> = listed.filter(|(key, _)| seen.insert(key.clone())).collect();
                match &mut allowed {
                    Some(allowed) => allowed.retain(|(key, _)| seen.contains(key)),
                    None => allowed = Some(listed),
                }
            }
        }
        let typed =
            |(_, value): (Canonical, &Json)| types.has(Types::of(value)).then(|| value.clone());
        Ok(allowed.map(|allowed| allowed.into_iter().filter_map(typed).collect()))
    }

    /// Where enums hold only strings, any other member is shown as its JSON text. Where they hold
    /// no quotes and line ends, those are shown as in a URL.
    fn show(&mut self, site: SiteId, values: Vec<Json>) -> Vec<Member> {
        let rules = self.rules;
        let fits = |value: &Json| rules.takes_member(value);
        if values.iter().all(fits) {
            return values
                .into_iter()
                .map(|value| Member { shown: value.clone(), value })
                .collect();
        }
        let how = if rules.open_api { "as JSON text" } else { "with `%22` for a quote, and so on" };
        self.report(Code::ExportEncoded, site, "", format_args!("allowed values are shown {how}"));
        let mut taken: HashSet<Text> = values.iter().filter_map(Json::as_text).cloned().collect();
        let show = |value: Json| {
            if fits(&value) {
                return Member { shown: value.clone(), value };
            }
            let mut text = match value.as_str().filter(|_| !rules.open_api) {
                Some(text) => percent_encoded(text),
                None => value.to_text(),
            };
            while taken.contains(text.as_str()) {
                text.push('_');
            }
            // The JSON texts of different values differ, so only a string can be in another's way.
            taken.extend(value.as_str().map(|_| text.as_str().into()));
            Member { shown: text.as_str().into(), value }
        };
        values.into_iter().map(show).collect()
    }

    fn constrain(&mut self, shape: &mut Shape, owner: SiteId) -> Result<(), Obstacle> {
        for (keyword, value) in self.outline.schema(owner).members() {
            if !Types::constrained_by(keyword).is_some_and(|types| shape.types.has(types)) {
                continue;
            }
            if matches!(
                &**keyword,
                "properties" | "required" | "additionalProperties" | "items" | "prefixItems"
            ) {
                if shape.members.is_some() {
                    self.dropped(owner, keyword);
                }
                continue;
            }
            self.budget.spend(1 + value.size() / 8)?;
            // It would be held against the respelled values.
            let mut members = shape.members.iter().flatten();
            if self.rules.has(keyword)
                && !self.rules.open_api
                && members.any(|it| it.shown != it.value)
            {
                self.dropped(owner, keyword);
                continue;
            }
            let pattern = value.as_str().filter(|_| keyword == "pattern");
            let respelled = pattern.and_then(|pattern| self.rules.patterns.respelled(pattern));
            let value = &respelled.map_or_else(|| value.clone(), |pattern| pattern.as_str().into());
            let mut lost = !self.rules.keeps(keyword, value);
            match shape.constraints.iter_mut().find(|(name, _)| name == keyword) {
                None => shape.constraints.push((keyword.clone(), value.clone())),
                // A bound that the provider takes is never given up for one that it refuses.
                Some((_, held)) if self.rules.keeps(keyword, held) == lost => {
                    if !lost {
                        *held = value.clone();
                    }
                }
                Some((_, held)) => match tighter(keyword, held, value) {
                    Some(true) => *held = value.clone(),
                    Some(false) => {}
                    None => lost = true,
                },
            }
            if lost {
                self.dropped(owner, keyword);
            }
        }
        Ok(())
    }

    fn fields(&mut self, shape: &mut Shape, owners: &[SiteId]) -> Result<(), Obstacle> {
        let rests: Vec<(SiteId, SiteId)> =
            owners.iter().filter_map(|&owner| Some((owner, self.additional(owner)?))).collect();
        let drafts = self.drafts(owners)?;
        shape.fields.reserve_exact(drafts.len());
        let mut schemas = SmallVec::<[SiteId; 2]>::new();
        for draft in &drafts {
            // Each of these joins the property's own schemas, to be read and merged with them.
            self.budget.spend(rests.len() * (6 + draft.described.len()))?;
            let unnamed = rests.iter().filter(|rest| draft.described.iter().all(|d| d.0 != rest.0));
            schemas.clear();
            draft.described.iter().for_each(|described| schemas.push(described.1));
            unnamed.for_each(|rest| schemas.push(rest.1));
            let edge = self.edge(draft.required_by.unwrap_or(shape.site), &schemas)?;
            let Key { name, shown, .. } = &self.graph.keys[draft.key];
            let is_respelled = shown != name;
            if is_respelled {
                let what = format_args!("{} is shown as `{shown}`", Quoted(name));
                self.report.at(Code::ExportEncoded, (self.outline, edge.site, ""), what);
            }
            let required = draft.required_by.is_some();
            shape.fields.push(Field { key: draft.key, is_respelled, required, edge });
        }
        Ok(())
    }

    /// The schema for the properties that `owner` does not name, unless patterns have a say in it.
    fn additional(&self, owner: SiteId) -> Option<SiteId> {
        let has_patterns = !self.outline.under(owner, Keyword::PatternProperties).is_empty();
        self.outline.under(owner, Keyword::AdditionalProperties).next().filter(|_| !has_patterns)
    }

    fn rest(&mut self, site: SiteId, owners: &[SiteId]) -> Result<Rest, Obstacle> {
        let outline = self.outline;
        let mut schemas: Vec<SiteId> = owners.iter().filter_map(|&o| self.additional(o)).collect();
        let closed = schemas.iter().any(|&schema| *outline.schema(schema) == Json::Bool(false));
        let mut keywords = owners.iter().flat_map(|&owner| outline.schema(owner).members());
        let free = !schemas.is_empty()
            || keywords.any(|(keyword, value)| describes_more_properties(keyword, value));
        schemas.retain(|&schema| !outline.schema(schema).accepts_anything());
        if !self.rules.has("additionalProperties") {
            for schema in schemas {
                self.dropped(outline.parent(schema), "additionalProperties");
            }
            return Ok(Rest::Unsaid);
        }
        Ok(match (closed, schemas.is_empty()) {
            (true, _) => Rest::Closed,
            (false, false) => Rest::Each(self.edge(site, &schemas)?),
            (false, true) if free => Rest::Free,
            (false, true) => Rest::Unsaid,
        })
    }

    fn items(&mut self, shape: &mut Shape, owners: &[SiteId]) -> Result<(), Obstacle> {
        let outline = self.outline;
        let items_of = |owner| outline.under(owner, Keyword::Items).next();
        let prefix_of = |owner| outline.under(owner, Keyword::PrefixItems);
        let length = owners.iter().map(|&owner| prefix_of(owner).len()).max().unwrap_or(0);
        self.budget.spend(length * owners.len())?;
        for index in 0..length {
            let at_index = |&owner| prefix_of(owner).nth(index).or(items_of(owner));
            let schemas: Vec<SiteId> = owners.iter().filter_map(at_index).collect();
            shape.prefix.push(self.edge(shape.site, &schemas)?);
        }
        let schemas: Vec<SiteId> = owners.iter().filter_map(|&owner| items_of(owner)).collect();
        if !schemas.is_empty() || shape.types != Types::ALL {
            shape.items = Some(self.edge(shape.site, &schemas)?);
        }
        if length > 0 && !self.rules.has("prefixItems") {
            let most = shape.constraints.iter().find(|(keyword, _)| &**keyword == "maxItems");
            let has_more =
                most.and_then(|most| most.1.as_f64()).is_none_or(|most| most > length as f64);
            shape.items.take_if(|_| !has_more);
            let branches = shape.prefix.iter().chain(&shape.items).copied().collect();
            shape.any_item = Some(self.graph.add_edge(shape.site, Node::Union(branches)));
            let what = "a tuple is exported as an array whose items may come in any order";
            self.report(Code::ExportLoosened, shape.site, "", what);
        }
        Ok(())
    }

    /// Every property that is described or required, in the schema's order.
    fn drafts(&mut self, owners: &[SiteId]) -> Result<Vec<Draft>, Obstacle> {
        let Lowering { outline, keys, graph, positions, budget, .. } = self;
        let properties = |owner| outline.under(owner, Keyword::Properties);
        let count = owners.iter().map(|&owner| properties(owner).len()).sum();
        let mut drafts: Vec<Draft> = Vec::with_capacity(count);
        let mut position = |key: KeyId, drafts: &mut Vec<Draft>| {
            // What an earlier shape has left there leads to another key, or to none.
            if drafts.get(positions[key]).is_none_or(|draft| draft.key != key) {
                positions[key] = drafts.len();
                drafts.push(Draft { key, described: SmallVec::new(), required_by: None });
            }
            budget.spend(1 + graph.keys[key].name.len() / 8).map(|()| positions[key])
        };
        for &owner in owners {
            for site in properties(owner) {
                let at = position(keys.of_property(site), &mut drafts)?;
                drafts[at].described.push((owner, site));
            }
        }
        for &owner in owners {
            let names = outline.schema(owner).items_of("required").iter();
            for key in names.filter_map(|name| keys.of_required(name)) {
                let at = position(key, &mut drafts)?;
                drafts[at].required_by = Some(owner);
            }
        }
        Ok(drafts)
    }
}

fn percent_encoded(text: &str) -> String {
    text.replace('%', "%25").replace('"', "%22").replace('\n', "%0A").replace('\r', "%0D")
}

/// Whether `new` implies `held`. `None` if neither is known to imply the other.
fn tighter(keyword: &str, held: &Json, new: &Json) -> Option<bool> {
    if held.canonical() == new.canonical() {
        return Some(false);
    }
    if keyword == "uniqueItems" {
        return Some(*new == Json::Bool(true));
    }
    let (Json::Number(new), Json::Number(held)) = (new, held) else { return None };
    let order = Decimal::of(new).order(&Decimal::of(held));
    match keyword {
        "multipleOf" => None,
        lower if lower.starts_with("min") || lower == "exclusiveMinimum" => Some(order.is_gt()),
        _ => Some(order.is_lt()),
    }
}
