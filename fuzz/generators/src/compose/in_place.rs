//! Keywords whose subschemas see the same value as their parent, references among them.

use super::{Builder, Dialect, Fork, Kind, Site, filler_name};
use crate::template::{Members, fragment, quote, step};

const MAX_DEFINITIONS: usize = 3;

impl Builder<'_, '_> {
    pub(super) fn combine(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        match self.by_habit(Fork::Applicator, 12) {
            0..3 => self.branches(members, site, kind, "anyOf"),
            3..5 => self.branches(members, site, kind, "allOf"),
            5..7 => self.branches(members, site, kind, "oneOf"),
            7 | 8 if self.dialect >= Dialect::Draft7 => {
                let left_out = self.choices.pick(&["else", "then", ""]);
                for keyword in ["if", "then", "else"].into_iter().filter(|it| *it != left_out) {
                    members.set(keyword, self.schema(&site.beside(&step(keyword)), Some(kind)));
                }
            }
            9 if kind == Kind::Object => self.dependencies(members, site),
            _ => members.set("not", self.schema(&site.beside("/not"), Some(kind))),
        }
        let unevaluated = match kind {
            Kind::Object => "unevaluatedProperties",
            Kind::Array => "unevaluatedItems",
            _ => return,
        };
        let is_free = self.dialect >= Dialect::Draft2019 && members.get(unevaluated).is_none();
        if is_free && self.choices.one_in(4) {
            members.set(unevaluated, self.rest(site, unevaluated));
        }
    }

    fn branches(&mut self, members: &mut Members, site: &Site, kind: Kind, keyword: &str) {
        let is_union = keyword != "allOf";
        let tag = (is_union && kind == Kind::Object && self.choices.one_in(3)).then_some("kind");
        let mut branches = Vec::new();
        for index in 0..self.choices.pick(&[2, 2, 2, 1, 3]) {
            let site = site.beside(&format!("/{keyword}/{index}"));
            let is_alike = site.is_top || !is_union || self.choices.one_in(2);
            branches.push(match tag {
                Some(tag) => self.tagged(&site, tag, index),
                None => self.schema(&site, is_alike.then_some(kind)),
            });
        }
        let filler: fn(usize) -> String = match is_union {
            true => |number| format!(r#"{{"enum":["{}"]}}"#, filler_name(number)),
            false => |_| "{}".into(),
        };
        // Fillers come last, since a reference may already lead into a branch.
        branches.extend((0..self.fillers()).map(filler));
        members.set(keyword, format!("[{}]", branches.join(",")));
    }

    /// A branch of a discriminated union. Now and then two share a tag, or a tag is optional.
    fn tagged(&mut self, site: &Site, tag: &str, index: usize) -> String {
        let value = ["a", "b", "c"][if self.choices.one_in(6) { 0 } else { index }];
        let constant = match self.dialect >= Dialect::Draft6 && !self.choices.one_in(3) {
            true => format!(r#"{{"const":"{value}"}}"#),
            false => format!(r#"{{"enum":["{value}"]}}"#),
        };
        let (mut members, mut properties) = (Members::default(), Members::default());
        let name = self.name();
        let inner = site.inside(&format!("/properties{}", step(name)));
        properties.set(tag, constant);
        properties.set(name, self.schema(&inner, None));
        members.set("properties", self.write(properties));
        if !self.choices.one_in(4) {
            members.set("type", r#""object""#);
        }
        if !self.choices.one_in(4) {
            members.set("required", format!("[{}]", quote(tag)));
        }
        self.write(members)
    }

    fn dependencies(&mut self, members: &mut Members, site: &Site) {
        let is_old = self.dialect <= Dialect::Draft7;
        let keyword = if is_old { "dependencies" } else { "dependentSchemas" };
        let mut entries = Members::default();
        for _ in 0..self.choices.pick(&[1, 2]) {
            let name = self.name();
            if entries.get(name).is_some() {
                continue;
            }
            let site = site.beside(&format!("/{keyword}{}", step(name)));
            let entry = match is_old && self.choices.one_in(2) {
                true => format!("[{}]", self.names().join(",")),
                false => self.schema(&site, Some(Kind::Object)),
            };
            entries.set(name, entry);
        }
        members.set(keyword, entries.to_json());
    }

    pub(super) fn definitions_keyword(&self) -> &'static str {
        if self.dialect >= Dialect::Draft2019 { "$defs" } else { "definitions" }
    }

    /// Adds a `$ref`. Half the time it stands alone, and otherwise beside what the schema has.
    pub(super) fn refer(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        let known = match self.by_habit(Fork::Target, 5) {
            2 | 4 if site.is_inner => &self.open[..],
            3 if !site.is_top => &self.finished[..],
            _ => &[],
        };
        let target = match known {
            [] if self.defined.iter().sum::<usize>() == MAX_DEFINITIONS => return,
            [] => self.define(site, kind),
            known => known[self.choices.below(known.len())].clone(),
        };
        let prefix = fragment(&site.pointer) + "/";
        let holds_a_target = self.finished.iter().any(|known| known.starts_with(&prefix));
        if site.depth > 0 && !holds_a_target && !self.choices.one_in(2) {
            *members = Members::default();
        }
        members.set("$ref", quote(&target));
    }

    /// Writes a definition about the same kind of value, and returns the reference to it.
    fn define(&mut self, from: &Site, kind: Kind) -> String {
        let (container, name) = self.name_a_definition();
        let pointer = step(container) + &step(&name);
        let reference = fragment(&pointer);
        let site = Site { pointer, depth: from.depth.max(1), is_inner: false, is_top: from.is_top };
        self.open.push(reference.clone());
        let members = self.members(&site, Some(kind));
        self.open.pop();
        let text = self.write(members);
        self.add_definition(container, &name, text);
        self.finished.push(reference.clone());
        reference
    }

    /// The root's keyword under which a new definition goes, and its name there.
    pub(super) fn name_a_definition(&mut self) -> (&'static str, String) {
        let is_component = self.flaw_odds.is_some() && self.choices.one_in(3);
        let count = &mut self.defined[usize::from(is_component)];
        *count += 1;
        let name = format!("{}{count}", self.choices.pick(&["d", "d", "d", "a/b~ %"]));
        (if is_component { "components" } else { self.definitions_keyword() }, name)
    }

    pub(super) fn add_definition(&mut self, container: &str, name: &str, schema: String) {
        match container {
            "components" => self.components.set(name, schema),
            _ => self.definitions.set(name, schema),
        }
    }
}
