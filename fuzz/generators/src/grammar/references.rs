//! Definitions, and the ways to refer to them.

use super::style::*;
use super::wrappers::{Marks, Sense, Wrapper, wrappers};
use super::{Fork, Grammar, Kind, Shape, Site};
use crate::leaves::Reach;
use crate::template::{Members, fragment, pointer_to, quote, step, unquote};

/// What `#` leads into: the root, or a subschema with an identifier.
#[derive(Default)]
pub(super) struct Scope {
    /// Whether nothing here may refer, since it is not known where it will stand.
    pub(super) is_closed: bool,
    /// Its identifier, if it has one.
    pub(super) address: Option<String>,
    /// Each with the root's keyword that holds it. One that is still being written is empty.
    definitions: Vec<(&'static str, String, String)>,
    /// The references to schemas that are still being written, beside `#`.
    open: Vec<String>,
    /// The references to finished schemas, which may stand anywhere.
    finished: Vec<String>,
}

impl Scope {
    /// Lets later references lead to a property, as those of Zod do.
    pub(super) fn offer(&mut self, reference: String, schema: &str) {
        self.finished.extend((!schema.contains("$ref")).then_some(reference));
    }

    /// Lets references lead to the definitions that `root` has already.
    pub(super) fn adopt(&mut self, root: &Members) {
        let defined = Members::of(root.get("$defs").unwrap_or_default());
        self.definitions.extend(defined.keys().map(|name| ("$defs", name.into(), String::new())));
        self.finished.extend(defined.keys().map(|name| fragment(&format!("/$defs{}", step(name)))));
    }

    /// The finished definition that a reference, as JSON, points at.
    pub(super) fn definition(&self, reference: &str) -> Option<String> {
        let is_it = |keyword, name| quote(&fragment(&(step(keyword) + &step(name)))) == reference;
        let found = self.definitions.iter().find(|it| is_it(it.0, &it.1) && !it.2.is_empty());
        found.filter(|_| !self.is_closed).map(|it| it.2.clone())
    }
}

impl Grammar<'_, '_> {
    pub(super) fn reference(&mut self, site: &Site, kind: Kind) -> Option<Shape> {
        if self.scope.is_closed || self.style.is(BY_HAND) {
            return None;
        }
        let way = self.fork(Fork::Target, 12);
        let recursive = [&self.scope.open[..], &["#".into()]].concat();
        let known = match way {
            _ if self.knows() => &[],
            3 | 4 if site.is_inner => &recursive[..],
            5..8 if !site.is_top => &self.scope.finished[..],
            _ => &[],
        };
        if !known.is_empty() {
            let target = known[known.len() - 1 - self.choices.below(known.len())].clone();
            return Some(Members::default().with("$ref", &self.spell(&target)).into());
        }
        match way {
            8 | 9 if !site.is_top => self.by_the_table(site),
            2 if self.reach() > Reach::Known && self.style.is(DRAFT_2020) && !site.is_top => {
                self.buried(site, kind)
            }
            10 | 11 if self.style.is(DIALECTS) => Some(self.resource(site, kind)),
            _ => Some(self.definition(site, kind)),
        }
    }

    /// A reference to a new definition. What that says may be echoed beside the reference.
    fn definition(&mut self, from: &Site, kind: Kind) -> Shape {
        let ((slot, reference), since) = (self.reserve(), self.trail.len());
        self.scope.open.push(reference.clone());
        let Shape { schema, values } = self.shape(&Site { is_inner: false, ..from.beside() }, kind);
        self.scope.open.pop();
        self.scope.definitions[slot].2 = schema;
        let mut members = Members::default().with("$ref", &self.spell(&reference));
        if self.is_free() && self.choices.one_in(3) {
            let sibling = self.echoing(since, |this| this.shape(&from.beside(), kind));
            members.adopt(Members::of(&sibling.schema));
        }
        self.scope.finished.push(reference);
        Shape { schema: members.to_json(), values }
    }

    /// A reference to a part of a definition, by its pointer, an anchor or an identifier.
    fn buried(&mut self, site: &Site, kind: Kind) -> Option<Shape> {
        const HOLE: &str = "\0";
        let wrapper =
            self.wrapper(|it| it.container().is_some() && it.schema.matches('@').count() == 1)?;
        let part = self.shape(&Site { is_inner: false, ..site.beside() }, kind).schema;
        let around = Shape { schema: HOLE.into(), values: Default::default() };
        let (around, (slot, definition)) =
            (self.wrap(wrapper, &around, "")?.schema, self.reserve());
        self.identifiers += 1;
        let (name, named) = (
            format!("n{}", self.identifiers),
            Members::default().with("allOf", &format!("[{part}]")),
        );
        let (part, target) = match self.choices.below(4) {
            1 | 2 => (named.with("$anchor", &quote(&name)).to_json(), format!("#{name}")),
            3 if !part.contains("ef\":") => {
                let address = format!("urn:schema:{name}");
                (named.with("$id", &quote(&address)).to_json(), address)
            }
            _ => (part, definition + &fragment(&pointer_to(&around, HOLE)?)[1..]),
        };
        self.scope.definitions[slot].2 = around.replace(HOLE, &part);
        Some(Members::default().with("$ref", &self.spell(&target)).into())
    }

    /// A reference as JSON. A fragment may follow its document's address, or the last step of that.
    fn spell(&mut self, fragment: &str) -> String {
        let address = self.scope.address.as_deref().filter(|_| fragment.starts_with('#'));
        let address = address.unwrap_or_default();
        let last = address.rsplit('/').next().unwrap_or_default();
        quote(&[self.choices.pick(&["", "", address, last]), fragment].concat())
    }

    /// The reference, as JSON, to a new definition that is `schema`.
    pub(super) fn define_as(&mut self, schema: String) -> String {
        let (slot, reference) = self.reserve();
        self.scope.definitions[slot].2 = schema;
        quote(&reference)
    }

    /// A place for a definition, and the reference to it. Each scope counts from the same names.
    fn reserve(&mut self) -> (usize, String) {
        let is_foreign = self.reach() == Reach::Flawed && self.choices.one_in(4);
        let keyword = match self.style.definitions {
            _ if is_foreign => "components",
            "$defs" if self.is_free() && self.choices.one_in(8) => "definitions",
            keyword => keyword,
        };
        let shared = self.style.is(DENSE).then(|| self.name(self.scope.definitions.len() % 3));
        let neighbours = self.scope.definitions.iter().filter(|it| it.0 == keyword);
        let mut name = match self.choices.one_in(self.odd_name_odds + 1) {
            false if shared.is_some() => shared.unwrap_or_default(),
            true => self.choices.name(),
            false => char::from(b'A' + (neighbours.clone().count() % 26) as u8).to_string(),
        };
        while neighbours.clone().any(|it| it.1 == name) {
            name += "2";
        }
        self.choices.words.push(name.clone());
        let reference = fragment(&(step(keyword) + &step(&name)));
        self.scope.definitions.push((keyword, name, String::new()));
        (self.scope.definitions.len() - 1, reference)
    }

    /// Gives the scope's root its definitions.
    pub(super) fn close_scope(&mut self, root: &mut Members) {
        let definitions = std::mem::take(&mut self.scope.definitions);
        for keyword in ["$defs", "definitions", "components"] {
            let held = definitions.iter().filter(|it| it.0 == keyword && !it.2.is_empty());
            let mut held: Vec<_> = held.map(|it| (it.1.clone(), it.2.clone())).collect();
            if !held.is_empty() {
                self.widen(&mut held, 300, |n| (super::large::filler_name(n), "{}".into()));
                let mut all = Members::of(root.get(keyword).unwrap_or_default());
                all.adopt(Members::from_iter(held));
                root.set(keyword, all.to_json());
            }
        }
    }

    /// A schema with an identifier and definitions of its own, in place or behind a reference.
    fn resource(&mut self, site: &Site, kind: Kind) -> Shape {
        let (outer, inside) =
            (std::mem::take(&mut self.scope), Site { is_inner: false, ..site.beside() });
        self.identifiers += 1;
        let address = format!("https://schemas.invalid/n{}", self.identifiers);
        self.scope.address = Some(address.clone());
        let Shape { schema, values } = match self.choices.one_in(3) {
            true => self.shape(&inside, kind),
            false => self.definition(&Site { room: site.room, ..inside }, kind),
        };
        let mut members = Members::default().with("allOf", &format!("[{schema}]"));
        self.close_scope(&mut members);
        self.scope = outer;
        let address = quote(&address);
        members.set(if self.style.is(DRAFT_4) { "id" } else { "$id" }, &address);
        if site.pointer.is_some() && self.choices.one_in(2) {
            // Under one more keyword, so that what is put beside it stays in the outer scope.
            return Shape { schema: format!(r#"{{"allOf":[{}]}}"#, members.to_json()), values };
        }
        let pointer = self.define_as(members.to_json());
        let target = if self.choices.one_in(2) { address } else { pointer };
        Shape { schema: Members::default().with("$ref", &target).to_json(), values }
    }

    fn by_the_table(&mut self, site: &Site) -> Option<Shape> {
        let style = self.style;
        let suits = |definition: &Wrapper| style.is(definition.styles);
        let available = |reference: &Reference| reference.definitions.iter().any(suits);
        let reference = self.fork_among(Fork::Wrapper, REFERENCES, available)?;
        let definition = self.choices.pick_where(reference.definitions, suits)?;
        // From inside an embedded resource, `#` does not reach the definitions.
        self.scope.is_closed = definition.schema.contains("id\":");
        let inner = self.any(&Site { is_inner: false, ..site.beside() });
        self.scope.is_closed = false;
        let (slot, pointer) = self.reserve();
        self.identifiers += 1;
        let Shape { schema, values } = self.wrap(definition, &inner, &pointer)?;
        self.scope.definitions[slot].2 = schema;
        let marks = Marks { definition: &pointer, identifier: self.identifiers, ..Marks::plain() };
        let schema = marks.fill(reference.usage, "");
        self.scope.finished.extend(Members::of(&schema).get("$ref").and_then(unquote));
        Some(Shape { schema, values })
    }
}

struct Reference {
    /// The schema that stands where the reference is used.
    usage: &'static str,
    definitions: &'static [Wrapper],
}

const REFERENCES: &[Reference] = &[
    Reference {
        usage: r##"{"$ref":"%d"}"##,
        definitions: wrappers! {
            DIALECTS | LIBRARIES => r##"{"type":"object","properties":{%a:@,%b:{"type":"array","items":{"$ref":"%d"}}}}"##
                value r#"{%b:[{%b:[{%a:@}]}]}"# misses r#"{%b:[1]}"#;
            SINCE_2019 => r##"{"$ref":"%d/$defs/base","unevaluatedProperties":false,"$defs":{"base":{"properties":{%a:@}}}}"##
                value r#"{%a:@}"# misses r#"{"stray":1}"#;
            // Two definitions that refer to each other.
            DIALECTS => r##"{"properties":{%a:@,"stray":{"type":"object","properties":{%b:{"$ref":"%d"}}},%c:{"$ref":"%d/properties/stray"}}}"##
                value r#"{%c:{%b:{%a:@}}}"# misses r#"{%c:1}"#;
        },
    },
    // Beside `$ref`, an assertion counts from 2019-09 on, and not before.
    Reference {
        usage: r##"{"$ref":"%d","maxItems":0}"##,
        definitions: wrappers! { UNTIL_7 => r#"{"items":@}"# value "[@]"; },
    },
    Reference {
        usage: r##"{"minItems":1,"$ref":"%d"}"##,
        definitions: wrappers! { SINCE_2019 => r#"{"items":@}"# value "[@]" misses "[]"; },
    },
    // Into places that move when a schema is converted to 2020-12.
    Reference {
        usage: r##"{"$ref":"%d/items/1"}"##,
        definitions: wrappers! { UNTIL_2019 => r#"{"items":[{},@]}"# value "@"; },
    },
    Reference {
        usage: r##"{"$ref":"%d/additionalItems"}"##,
        definitions: wrappers! {
            UNTIL_2019 => r#"{"items":[{}],"additionalItems":@}"# value "@";
            UNTIL_2019 => r#"{"additionalItems":@}"# value "@";
        },
    },
    Reference {
        usage: r##"{"$ref":"%d/dependencies/a"}"##,
        definitions: wrappers! { UNTIL_7 => r#"{"dependencies":{"a":@,"b":["a"]}}"# value "@"; },
    },
    // Into a place that no dialect knows.
    Reference {
        usage: r##"{"$ref":"%d/components/schemas/Item"}"##,
        definitions: wrappers! { DIALECTS | OPENAPI => r#"{"components":{"schemas":{"Item":@}}}"# value "@"; },
    },
    // By anchor.
    Reference {
        usage: r##"{"$ref":"#%n"}"##,
        definitions: wrappers! {
            DRAFT_4 => r##"{"id":"#%n","allOf":[@]}"## value "@";
            DRAFT_6 | DRAFT_7 => r##"{"$id":"#%n","allOf":[@]}"## value "@";
            SINCE_2019 => r#"{"$anchor":"%n","allOf":[@]}"# value "@";
            DRAFT_2020 => r#"{"$dynamicAnchor":"%n","allOf":[@]}"# value "@";
        },
    },
    Reference {
        usage: r##"{"$dynamicRef":"#%n"}"##,
        definitions: wrappers! {
            DRAFT_2020 => r#"{"$anchor":"%n","allOf":[@]}"# value "@";
            DRAFT_2020 => r#"{"$dynamicAnchor":"%n","allOf":[@]}"# value "@";
        },
    },
    // By an embedded identifier, which gives `#` a new meaning inside.
    Reference {
        usage: r#"{"$ref":"urn:schema:%n"}"#,
        definitions: wrappers! { SINCE_6 => r#"{"$id":"urn:schema:%n","allOf":[@]}"# value "@"; },
    },
    Reference {
        usage: r#"{"$ref":"https://schemas.invalid/%n/main"}"#,
        definitions: wrappers! {
            DRAFT_4 => r##"{"id":"https://schemas.invalid/%n/main","items":{"$ref":"#/definitions/item"},"definitions":{"item":@}}"## value "[@]";
            SINCE_6 => r#"{"$id":"https://schemas.invalid/%n/main","items":{"$ref":"../%n/part"},"properties":{"p":{"$id":"part","allOf":[@]}}}"# value "[@]";
            // The outer resource takes the place of the inner one's extension point.
            DRAFT_2020 => r##"{"$id":"https://schemas.invalid/%n/main","$ref":"list","$defs":{"item":{"$dynamicAnchor":"%n","allOf":[@]},"list":{"$id":"list","items":{"$dynamicRef":"#%n"},"$defs":{"any":{"$dynamicAnchor":"%n"}}}}}"##
                value "[@]";
            DRAFT_2019 => r##"{"$id":"https://schemas.invalid/%n/main","$recursiveAnchor":true,"$ref":"tree","properties":{%a:@},"$defs":{"tree":{"$id":"tree","$recursiveAnchor":true,"properties":{%b:{"$recursiveRef":"#"}}}}}"##
                value r#"{%b:{%a:@}}"#;
            DRAFT_2019 => r##"{"$id":"https://schemas.invalid/%n/main","properties":{%a:@,%b:{"$recursiveRef":"#"}}}"##
                value r#"{%b:{%a:@}}"#;
        },
    },
];
