//! Keywords whose subschemas see a part of an object or of an array.

use super::{Builder, Dialect, Fork, Kind, Site, filler_name};
use crate::template::{Members, quote, step};

const NAMES: &[&str] = &["a", "b", "c"];
/// Keywords, names that need escapes in a pointer, and names that providers have respelled alike.
const ODD_NAMES: &[&str] = &[
    "type",
    "properties",
    "$ref",
    "required",
    "default",
    "a/b~c",
    "a b",
    "a_b",
    "a.b",
    "a-b",
    "1a",
    "é",
    "a_name_that_goes_on_and_on_until_no_provider_has_room_for_all_of_it",
];

impl Builder<'_, '_> {
    pub(super) fn name(&mut self) -> &'static str {
        let names = if self.choices.one_in(self.odd_name_odds) { ODD_NAMES } else { NAMES };
        self.choices.pick(names)
    }

    /// Some names, each once, as JSON.
    pub(super) fn names(&mut self) -> Vec<String> {
        let mut names = vec![quote(self.name())];
        if self.choices.one_in(3) {
            names.push(quote(self.name()));
            names.dedup();
        }
        names
    }

    pub(super) fn properties(&mut self, members: &mut Members, site: &Site) {
        let (mut properties, mut required) = (Members::default(), Vec::new());
        for _ in 0..self.choices.pick(&[1, 1, 2, 2, 3]) {
            let name = self.name();
            if properties.get(name).is_none() {
                let site = site.inside(&format!("/properties{}", step(name)));
                properties.set(name, self.schema(&site, None));
                required.extend(self.choices.one_in(2).then(|| quote(name)));
            }
        }
        let fillers = self.widen(&mut properties);
        if fillers > 0 && self.choices.one_in(2) {
            required.extend((0..fillers).map(|number| quote(&filler_name(number))));
            required.rotate_right(self.choices.pick(&[0, fillers, fillers / 2]));
        }
        members.set("properties", properties.to_json());
        if !required.is_empty() {
            members.set("required", format!("[{}]", required.join(",")));
        }
    }

    pub(super) fn object(&mut self, members: &mut Members, site: &Site) {
        if site.depth > 0 && !self.choices.one_in(5) {
            self.properties(members, site);
        }
        for _ in 0..self.choices.pick(&[0, 1, 0, 1, 2]) {
            let keywords = [
                ("additionalProperties", Dialect::Draft4),
                ("additionalProperties", Dialect::Draft4),
                ("additionalProperties", Dialect::Draft4),
                ("required", Dialect::Draft4),
                ("patternProperties", Dialect::Draft4),
                ("unevaluatedProperties", Dialect::Draft2019),
                ("dependentRequired", Dialect::Draft2019),
                ("propertyNames", Dialect::Draft6),
            ];
            let (keyword, since) = keywords[self.by_habit(Fork::ObjectKeyword, keywords.len())];
            if self.dialect < since || members.get(keyword).is_some() {
                continue;
            }
            let value = match keyword {
                "required" => format!("[{}]", self.names().join(",")),
                "dependentRequired" => {
                    format!("{{{}:[{}]}}", quote(self.name()), self.names().join(","))
                }
                "patternProperties" => {
                    let pattern = self.choices.pick(&["^a", "b", "^x-", "c$"]);
                    let site = site.inside(&format!("/{keyword}{}", step(pattern)));
                    format!("{{{}:{}}}", quote(pattern), self.schema(&site, None))
                }
                "propertyNames" => self.schema(&site.inside(&step(keyword)), Some(Kind::String)),
                _ => self.rest(site, keyword),
            };
            members.set(keyword, value);
        }
    }

    /// The keywords for a tuple, and for the items after it.
    pub(super) fn tuple_keywords(&self) -> (&'static str, &'static str) {
        match self.dialect {
            Dialect::Draft2020 => ("prefixItems", "items"),
            _ => ("items", "additionalItems"),
        }
    }

    pub(super) fn count_contained(&mut self, members: &mut Members) {
        for keyword in ["minContains", "maxContains"] {
            if self.dialect >= Dialect::Draft2019 && self.choices.one_in(2) {
                members.set(keyword, self.choices.pick(&["1", "2", "0"]));
            }
        }
    }

    pub(super) fn array(&mut self, members: &mut Members, site: &Site) {
        let (tuple, rest) = self.tuple_keywords();
        match self.choices.below(8) {
            5 | 6 => {
                let item = |index| self.schema(&site.inside(&format!("/{tuple}/{index}")), None);
                let items: Vec<_> = [0, 1].into_iter().map(item).collect();
                members.set(tuple, format!("[{}]", items.join(",")));
                if self.choices.one_in(2) {
                    members.set(rest, self.rest(site, rest));
                }
            }
            7 => {}
            _ => members.set("items", self.schema(&site.inside("/items"), None)),
        }
        if self.dialect >= Dialect::Draft6 && self.choices.one_in(3) {
            members.set("contains", self.schema(&site.inside("/contains"), None));
            self.count_contained(members);
        }
        if self.dialect >= Dialect::Draft2019 && self.choices.one_in(6) {
            members.set("unevaluatedItems", self.rest(site, "unevaluatedItems"));
        }
    }

    /// The schema for whatever its siblings leave over, which is mostly `false`.
    pub(super) fn rest(&mut self, site: &Site, keyword: &str) -> String {
        match self.choices.below(5) {
            0..3 => "false".into(),
            _ => self.schema(&site.inside(&step(keyword)), None),
        }
    }
}
