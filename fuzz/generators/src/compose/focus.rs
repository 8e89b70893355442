//! Small schemas about one thing: a few keywords in a row, each of which holds the next.
//!
//! Most bugs need only two or three keywords to meet. Here every keyword that holds a subschema is
//! as likely as any other at each step, and a check has nothing else to spend its time on.

use super::{Builder, Dialect, Kind, Site};
use crate::template::{Members, fragment, quote, step};

/// A way in which one schema holds the next.
#[derive(Clone, Copy)]
enum Link {
    Property(&'static str),
    /// A keyword with one subschema for the members of an object.
    Members(&'static str),
    PatternProperties,
    /// The same for the items of an array.
    Items(&'static str),
    Tuple,
    /// Two subschemas that follow the same path, and so say different things about one place.
    Pair(&'static str),
    OrNull,
    Not,
    Condition,
    /// Half the time, what the target says is said again beside the reference.
    Reference,
}

const LINKS: &[(Link, Dialect)] = {
    use {Dialect::*, Link::*};
    &[
        (Property(""), Draft4),
        (Property(""), Draft4),
        (Property(""), Draft4),
        (Members("additionalProperties"), Draft4),
        (Members("additionalProperties"), Draft4),
        (Members("unevaluatedProperties"), Draft2019),
        (PatternProperties, Draft4),
        (Items("items"), Draft4),
        (Items("contains"), Draft6),
        (Items("unevaluatedItems"), Draft2019),
        (Tuple, Draft4),
        (Pair("allOf"), Draft4),
        (Pair("allOf"), Draft4),
        (Pair("anyOf"), Draft4),
        (Pair("oneOf"), Draft4),
        (OrNull, Draft4),
        (Not, Draft4),
        (Condition, Draft7),
        (Reference, Draft4),
        (Reference, Draft4),
    ]
};

impl Link {
    /// The kind of value that it takes apart, if it does.
    fn container(self) -> Option<Kind> {
        match self {
            Link::Property(_) | Link::Members(_) | Link::PatternProperties => Some(Kind::Object),
            Link::Items(_) | Link::Tuple => Some(Kind::Array),
            _ => None,
        }
    }
}

/// The links that are still to be written, and the kind of value at their end.
#[derive(Clone, Copy)]
struct Path<'p> {
    links: &'p [Link],
    end: Kind,
}

impl Path<'_> {
    fn kind(self) -> Kind {
        self.links.iter().find_map(|link| link.container()).unwrap_or(self.end)
    }
}

impl Builder<'_, '_> {
    pub(super) fn focus(&mut self, root: &mut Members, site: &Site) {
        let mut links: Vec<_> =
            (0..self.choices.pick(&[1, 2, 2, 3])).map(|_| self.link()).collect();
        // The root describes an object, and mostly names its property itself.
        let at = usize::from(links[0].container().is_none() && self.choices.one_in(4));
        links.insert(at, Link::Property(self.name()));
        let end = self.choices.pick(Kind::DRAWN);
        self.follow(root, site, Path { links: &links, end });
    }

    fn link(&mut self) -> Link {
        match self.choices.pick(LINKS) {
            (link, since) if since <= self.dialect && !matches!(link, Link::Property(_)) => link,
            _ => Link::Property(self.name()),
        }
    }

    fn along(&mut self, site: &Site, path: Path<'_>) -> String {
        let mut members = Members::default();
        if path.links.is_empty() && site.is_inner && self.choices.one_in(8) {
            members.set("$ref", r##""#""##);
        } else {
            self.types(&mut members, path.kind());
            self.follow(&mut members, site, path);
        }
        self.write(members)
    }

    fn follow(&mut self, members: &mut Members, site: &Site, path: Path<'_>) {
        let kind = path.kind();
        match path.links.split_first() {
            Some((&link, links)) => {
                self.hold(members, site, link, Path { links, ..path });
                if link.container().is_some() && self.choices.one_in(3) {
                    self.close(members, site, kind);
                }
            }
            None if self.choices.one_in(3) => self.constants(members, site, kind),
            None => self.assertion(members, kind),
        }
        if self.choices.one_in(6) {
            self.assertion(members, kind);
        }
        self.finish(members, site, kind);
    }

    fn hold(&mut self, members: &mut Members, site: &Site, link: Link, rest: Path<'_>) {
        match link {
            Link::Property(name) => {
                let name = if self.choices.one_in(4) { self.name() } else { name };
                let mut properties = Members::default();
                let inner = site.inside(&format!("/properties{}", step(name)));
                properties.set(name, self.along(&inner, rest));
                self.widen(&mut properties);
                members.set("properties", properties.to_json());
                if self.choices.one_in(2) {
                    members.set("required", format!("[{}]", quote(name)));
                }
            }
            Link::Members(keyword) | Link::Items(keyword) => {
                members.set(keyword, self.along(&site.inside(&step(keyword)), rest));
                if keyword == "contains" {
                    self.count_contained(members);
                }
            }
            Link::PatternProperties => {
                let inner = self.along(&site.inside("/patternProperties/^a"), rest);
                members.set("patternProperties", format!(r#"{{"^a":{inner}}}"#));
            }
            Link::Tuple => {
                let keyword = self.tuple_keywords().0;
                let inner = self.along(&site.inside(&format!("/{keyword}/0")), rest);
                members.set(keyword, format!("[{inner}]"));
            }
            Link::Pair(keyword) => {
                let branch = |index| self.along(&site.beside(&format!("/{keyword}/{index}")), rest);
                members.set(keyword, format!("[{}]", [0, 1].map(branch).join(",")));
            }
            Link::OrNull => {
                let inner = self.along(&site.beside("/anyOf/0"), rest);
                members.set("anyOf", format!(r#"[{inner},{{"type":"null"}}]"#));
            }
            Link::Not => members.set("not", self.along(&site.beside("/not"), rest)),
            Link::Condition => {
                for keyword in ["if", self.choices.pick(&["then", "else"])] {
                    members.set(keyword, self.along(&site.beside(&step(keyword)), rest));
                }
            }
            Link::Reference => {
                let (container, name) = self.name_a_definition();
                let pointer = step(container) + &step(&name);
                let reference = quote(&fragment(&pointer));
                let target = self.along(&Site { pointer, ..site.beside("") }, rest);
                self.add_definition(container, &name, target);
                if self.choices.one_in(2) {
                    self.follow(members, site, rest);
                }
                members.set("$ref", reference);
            }
        }
    }

    /// Says what holds for the members or items that nothing else speaks of.
    fn close(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        let is_unevaluated = self.dialect >= Dialect::Draft2019 && self.choices.one_in(3);
        let keyword = match (kind, is_unevaluated) {
            (Kind::Object, true) => "unevaluatedProperties",
            (Kind::Object, false) => "additionalProperties",
            (_, true) => "unevaluatedItems",
            (_, false) => self.tuple_keywords().1,
        };
        if members.get(keyword).is_none() {
            members.set(keyword, self.rest(site, keyword));
        }
    }
}
