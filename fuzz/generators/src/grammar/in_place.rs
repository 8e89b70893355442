//! Several subschemas that see the same value.

use super::large::filler_name;
use super::{Fork, Grammar, Kind, Shape, Site, style};
use crate::template::{Members, list, quote};

impl Grammar<'_, '_> {
    pub(super) fn junction(&mut self, site: &Site, kind: Kind) -> Shape {
        let keywords = ["anyOf", "allOf", "oneOf", "anyOf", "allOf", "if", "not", "items"];
        let keyword = keywords[self.fork(Fork::Junction, if self.is_free() { 8 } else { 4 })];
        let (site, mut members) = (site.beside(), Members::default());
        let count = [2, 2, 2, 3, 1][self.fork(Fork::Keyword, 5)];
        let is_tuple = keyword == "items" && kind == Kind::Array;
        let mut branches = match is_tuple {
            true => (0..count).map(|_| self.any(&site.inside()).schema).collect(),
            false => {
                self.branches(&site, kind, count, keyword.ends_with("Of") && keyword != "allOf")
            }
        };
        match keyword {
            _ if is_tuple => {
                let (tuple, rest) = match self.style.is(style::DRAFT_2020) {
                    true => ("prefixItems", "items"),
                    false => ("items", "additionalItems"),
                };
                self.widen(&mut branches, 300, |_| r#"{"type":"integer"}"#.into());
                members.set(tuple, list(branches));
                match self.choices.below(3) {
                    0 => {}
                    1 => members.set(rest, "false"),
                    _ => members.set(rest, self.any(&site.inside()).schema),
                }
            }
            "if" if self.style.is(style::SINCE_7) => {
                let keywords = self.choices.pick(&[["if", "then", "else"], ["if", "else", "then"]]);
                keywords.into_iter().zip(branches).for_each(|(key, it)| members.set(key, it));
            }
            "if" | "not" | "items" => {
                members.set("not", branches.swap_remove(0));
                branches.iter().take(1).for_each(|other| members.adopt(Members::of(other)));
            }
            "allOf" => {
                self.widen(&mut branches, 300, |_| "{}".into());
                members.set(keyword, list(branches));
            }
            _ => {
                if kind == Kind::Object && self.choices.one_in(2) {
                    self.tag(&mut branches, &mut members);
                }
                let filler = |n| format!(r#"{{"enum":["{}"]}}"#, filler_name(n));
                self.widen(&mut branches, 300, filler);
                members.set(keyword, list(branches));
            }
        }
        let closer = if kind == Kind::Array { "unevaluatedItems" } else { "unevaluatedProperties" };
        let may_close = matches!(kind, Kind::Object | Kind::Array) && closer != self.shunned;
        if may_close && self.style.is(style::SINCE_2019) && self.choices.one_in(3) {
            members.set(closer, "false");
        }
        members.into()
    }

    /// Schemas of which the later mostly echo the first. A union's may be about other kinds.
    fn branches(&mut self, site: &Site, kind: Kind, count: usize, is_union: bool) -> Vec<String> {
        let since = self.trail.len();
        let mut branches = vec![self.shape(site, kind).schema];
        for _ in 1..count {
            let branch = match self.choices.below(6) {
                0..2 if is_union && !site.is_top => self.any(site),
                2 if is_union && !site.is_top => {
                    self.shape(&Site { room: 0, ..site.clone() }, Kind::Null)
                }
                3 => self.shape(site, kind),
                _ => self.echoing(since, |this| this.shape(site, kind)),
            };
            branches.push(branch.schema);
        }
        branches
    }

    /// Makes a union discriminated. Now and then two branches share a tag, or a tag is optional.
    pub(super) fn tag(&mut self, branches: &mut [String], union: &mut Members) {
        let name = self.name(3);
        let kind = self.choices.pick(&[Kind::String, Kind::String, Kind::Integer, Kind::Boolean]);
        for (index, branch) in branches.iter_mut().enumerate() {
            let value = match kind == Kind::String && !self.choices.one_in(4) {
                true => quote(&self.name(index)),
                false => self.constant(kind),
            };
            let constant = match self.style.is(style::DRAFT_4) || self.choices.one_in(3) {
                true => format!(r#"{{"enum":[{value}]}}"#),
                false => format!(r#"{{"const":{value}}}"#),
            };
            let mut members = Members::of(branch);
            let properties = Members::of(members.get("properties").unwrap_or_default());
            members.set("properties", properties.with(&name, &constant).to_json());
            let listed = members.get("required").and_then(|it| serde_json::from_str(it).ok());
            let mut required: Vec<String> = listed.unwrap_or_default();
            if !required.contains(&name) && !self.choices.one_in(4) {
                required.push(name.clone());
                members.set("required", serde_json::Value::from(required).to_string());
            }
            *branch = members.to_json();
        }
        if self.style.is(style::PYDANTIC | style::OPENAPI) {
            union.set("discriminator", format!(r#"{{"propertyName":{}}}"#, quote(&name)));
        }
    }
}
