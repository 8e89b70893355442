//! The dense style: a few keywords about one kind of value, over so few names and subschemas that
//! those meet and repeat. Siblings are often twins, and idioms often just miss their usual form.

use std::collections::BTreeSet;

use super::{Grammar, Kind, Site};
use crate::template::{Members, fill, fragment, items, list, quote, step};

/// The keywords about each kind of value. The commonest stand twice.
#[rustfmt::skip]
const KEYWORDS: [(Kind, &str); 4] = [
    (Kind::Object, "properties properties required required additionalProperties patternProperties \
        propertyNames dependentRequired dependentSchemas unevaluatedProperties minProperties maxProperties"),
    (Kind::Array, "items items prefixItems prefixItems contains minContains maxContains unevaluatedItems \
        minItems maxItems uniqueItems"),
    (Kind::String, "pattern pattern minLength maxLength"),
    (Kind::Number, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
];
pub(super) const IN_PLACE: [&str; 8] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "$ref"];

/// The kind of value that a keyword is about, if it is about one.
pub(super) fn kind_of(keyword: &str) -> Option<Kind> {
    KEYWORDS.iter().find(|(_, all)| all.split(' ').any(|it| it == keyword)).map(|it| it.0)
}

/// Whether what a keyword holds is one subschema, if it is no list or map of them.
pub(super) fn holds_one(keyword: &str, held: &str) -> bool {
    let is_known = IN_PLACE.contains(&keyword) || kind_of(keyword).is_some();
    is_known && held.starts_with('{') && keyword != "dependentRequired"
}

/// Whether a schema can be copied and edited, which one that has a name of its own cannot.
pub(super) fn is_nameless(json: &str) -> bool {
    !json.contains("\"$id\"") && !json.contains("nchor\"")
}

/// Whether it also means the same in any place.
pub(super) fn is_portable(json: &str) -> bool {
    is_nameless(json) && !json.contains("ef\":")
}

/// What one schema does again and again, so that it happens in several places at once.
#[derive(Default)]
pub(super) struct Manner {
    /// The keywords that it favours.
    theme: Vec<&'static str>,
    /// Whether a subschema is mostly one keyword alone.
    is_terse: bool,
    /// Whether types mostly admit null.
    is_nullable: bool,
    /// Whether siblings are mostly references to definitions.
    refers: bool,
    /// The small subschemas so far, and the last value that was listed.
    parts: Vec<String>,
    last_datum: Option<String>,
}

impl Grammar<'_, '_> {
    pub(super) fn take_a_manner(&mut self) {
        let theme = self.choices.learnt_keywords();
        let [is_terse, is_nullable, refers] = [3, 8, 7].map(|odds| self.choices.one_in(odds));
        let names = match self.choices.below(6) {
            4 => theme.iter().map(|&it| it.to_owned()).collect(),
            5 => {
                let stem = if self.choices.one_in(2) { self.choices.name() } else { "a_b".into() };
                vec![self.choices.nearly(&stem), stem.clone(), self.choices.nearly(&stem)]
            }
            _ => Vec::new(),
        };
        for name in names.into_iter().take(3) {
            let name = self.prefix.clone() + &self.choices.within_reach(name);
            self.names.extend(Some(name).filter(|it| !self.names.contains(it)));
        }
        self.manner = Manner { theme, is_terse, is_nullable, refers, ..Manner::default() };
    }

    /// The arguments: one property, and now and then its sibling. Or the keywords meet at the root,
    /// which code treats apart.
    pub(super) fn dense_root(&mut self, site: &Site) -> Members {
        if self.choices.one_in(6) {
            let mut root = Members::default();
            for _ in 0..self.choices.between(1, 3) {
                let site = Site { room: 2, pointer: None, ..site.clone() };
                self.add_keyword(&mut root, &site, Kind::Object);
            }
            return root.with("type", r#""object""#);
        }
        let (kind, count) =
            (self.some_kind(&[0, 0, 0, 1, 1, 2, 3]), self.choices.pick(&[1, 1, 1, 2]));
        let count = count + usize::from(self.manner.refers);
        let parts = self.siblings(&Site { room: 2, ..site.inside() }, kind, count);
        let mut properties: Members = (0..).map(|number| self.name(number)).zip(parts).collect();
        // Whatever moves or drops a subschema must mind the references that lead there.
        if is_nameless(&properties.to_json()) && self.choices.one_in(10) {
            let pointer =
                self.some_part(&Members::default().with("properties", &properties.to_json()));
            let mut reference = Members::default().with("$ref", &quote(&fragment(&pointer)));
            self.annotate(&mut reference, kind, None);
            properties.set(&self.name(3), reference.to_json());
        }
        Members::of(r#"{"type":"object"}"#).with("properties", &properties.to_json())
    }

    /// The pointer of some subschema below `schema`, or else an empty one.
    fn some_part(&mut self, schema: &Members) -> String {
        let mut parts = Vec::new();
        for (keyword, held) in schema.keys().filter_map(|it| Some((it, schema.get(it)?))) {
            let named = Members::of(held);
            let steps: Vec<_> = match keyword {
                "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
                    (0..).map(|at| format!("/{at}")).zip(items(held)).collect()
                }
                "properties" | "patternProperties" | "dependentSchemas" => {
                    named.keys().filter_map(|it| Some((step(it), named.get(it)?.into()))).collect()
                }
                _ if holds_one(keyword, held) => vec![(String::new(), held.into())],
                _ => continue,
            };
            parts.extend(steps.into_iter().map(|(last, part)| (step(keyword) + &last, part)));
        }
        match parts.get(self.choices.below(parts.len())) {
            Some((pointer, _)) if self.choices.one_in(4) => pointer.clone(),
            Some((pointer, part)) => pointer.clone() + &self.some_part(&Members::of(part)),
            None => String::new(),
        }
    }

    pub(super) fn dense(&mut self, site: &Site, kind: Kind) -> String {
        let is_terse = self.manner.is_terse && !self.choices.one_in(5);
        let way = self.choices.between(if site.room > 1 || is_terse { 6 } else { 0 }, 15);
        let mut members = match way {
            0..6 => return self.leaf(kind),
            14.. if site.room > 0 => Members::of(&self.production(site, kind).schema),
            _ => {
                let is_typed =
                    self.choices.below(3) + usize::from(is_terse) * 2 <= site.room + site.room / 2;
                let mut members = if is_typed { self.typed(kind) } else { Members::default() };
                for _ in 0..if is_terse { 1 } else { self.choices.between(1, 1 + site.room.min(2)) }
                {
                    self.add_keyword(&mut members, site, kind);
                }
                members
            }
        };
        if !is_terse && self.choices.one_in(5) {
            self.annotate(&mut members, kind, None);
        }
        self.spoil(&mut members, kind);
        let mut json = members.to_json();
        if way >= 14 && is_nameless(&json) {
            json = self.near_miss(&json, site, kind);
        }
        if is_portable(&json) && json.len() < 200 && json.matches('{').count() < 4 {
            self.manner.parts.push(json.clone());
        }
        json
    }

    /// A bare type, a part that stands elsewhere too, or a schema that says all or nothing.
    fn leaf(&mut self, kind: Kind) -> String {
        match self.choices.below(12) {
            6..10 if !self.manner.parts.is_empty() => {
                self.manner.parts[self.choices.below(self.manner.parts.len())].clone()
            }
            10 | 11 => self.choices.pick(&["{}", "true", "false"]).into(),
            _ => self.typed(kind).to_json(),
        }
    }

    fn typed(&mut self, kind: Kind) -> Members {
        let is_number = matches!(kind, Kind::Integer | Kind::Number) && self.choices.one_in(3);
        let kind = if is_number { self.choices.pick(&[Kind::Integer, Kind::Number]) } else { kind };
        let is_nullable = self.manner.is_nullable && kind != Kind::Null && !self.choices.one_in(4);
        Members::default().with(
            "type",
            &fill(if is_nullable { r#"["@","null"]"# } else { r#""@""# }, kind.name()),
        )
    }

    /// One of these places in [`KEYWORDS`], or a kind that the theme is about.
    fn some_kind(&mut self, places: &[usize]) -> Kind {
        let themed = self.choices.pick_where(&self.manner.theme, |it| kind_of(it).is_some());
        let themed = themed.and_then(|it| kind_of(it)).filter(|_| self.choices.one_in(2));
        match themed.unwrap_or_else(|| KEYWORDS[self.choices.pick(places)].0) {
            _ if self.choices.one_in(16) => self.choices.pick(&[Kind::Boolean, Kind::Null]),
            Kind::Number if self.choices.one_in(2) => Kind::Integer,
            kind => kind,
        }
    }

    /// What code goes wrong on is what it names, beside something that it has overlooked.
    pub(super) fn add_keyword(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        let about = if kind == Kind::Integer { Kind::Number } else { kind };
        let own = KEYWORDS.iter().filter(|it| it.0 == about).flat_map(|it| it.1.split(' '));
        // Beside other keywords, a constant mostly leaves nothing that fits.
        let constant = members.keys().all(|it| it == "type").then_some("const");
        let mut all = Vec::from_iter(own.chain(["enum", "type"]).chain(constant));
        let first_in_place = all.len();
        all.extend(IN_PLACE.iter().filter(|_| site.room > 0));
        let themed = self
            .choices
            .pick_where(&self.manner.theme, |it| all.contains(it) && members.get(it).is_none());
        let keyword = match (self.choices.below(6), themed) {
            (3.., Some(&keyword)) => keyword,
            (2 | 5, _) if site.room > 0 => self.choices.pick(&IN_PLACE),
            _ => self.choices.pick(&all[..first_in_place]),
        };
        self.draw_keyword(members, keyword, site, kind);
    }

    /// Gives `keyword` a new value, if it is one of those above.
    pub(super) fn draw_keyword(
        &mut self,
        members: &mut Members,
        keyword: &str,
        site: &Site,
        kind: Kind,
    ) {
        let (first, count) = (self.choices.below(3), self.choices.pick(&[1, 2, 2, 3]));
        let names: Vec<_> = (first..first + count).map(|it| self.name(it % 3)).collect();
        let inner = self.some_kind(&[2, 3, 2, 3, 0, 1]);
        self.manner.last_datum.take_if(|_| self.choices.one_in(2));
        let value = match keyword {
            "$ref" => {
                let reference = self.reference(site, kind).map(|it| Members::of(&it.schema));
                return members.adopt(reference.unwrap_or_default());
            }
            "allOf" | "anyOf" | "oneOf" => list(self.union(members, keyword, site, kind, count)),
            "not" | "if" | "then" | "else" => {
                // Each of these mostly goes with the others.
                for other in ["if", "then", "else"].into_iter().filter(|_| keyword != "not") {
                    if members.get(other).is_none() && self.choices.below(3) > 0 {
                        members.set(other, self.shape(&site.beside(), kind).schema);
                    }
                }
                self.shape(&site.beside(), kind).schema
            }
            "type" => {
                let other = self.choices.pick(&[Kind::Null, Kind::Null, inner]);
                let mut both = vec![quote(kind.name()), quote(other.name())];
                both.dedup();
                list(both)
            }
            "const" => self.datum(kind),
            "enum" => list((0..count + self.choices.below(3)).map(|_| self.datum(kind))),
            "required" => list(names.iter().map(|it| quote(it))),
            "dependentRequired" => {
                format!(
                    "{{{}:{}}}",
                    quote(&self.some_detail()),
                    list(names.iter().map(|it| quote(it)))
                )
            }
            "properties" | "dependentSchemas" | "patternProperties" => {
                let parts = match keyword {
                    "dependentSchemas" if site.room > 0 => {
                        self.siblings(&site.beside(), kind, count)
                    }
                    _ => self.held(site, inner, count),
                };
                let keys = if keyword == "patternProperties" {
                    Vec::from_iter(BTreeSet::from_iter(
                        names.iter().map(|_| self.choices.pattern()),
                    ))
                } else {
                    names
                };
                keys.into_iter().zip(parts).collect::<Members>().to_json()
            }
            "prefixItems" => list(self.held(site, inner, count)),
            "propertyNames" => self.held(site, Kind::String, 1).concat(),
            "pattern" => quote(&self.choices.pattern()),
            "uniqueItems" => self.choices.pick(&["true", "true", "true", "false"]).into(),
            "multipleOf" => self.choices.decimal().to_positive().to_string(),
            _ if kind_of(keyword).is_none() => return,
            _ if keyword.ends_with("imum") => self.choices.number(),
            _ if keyword.starts_with('m') => self.count(4).to_string(),
            _ if keyword != "contains" && self.choices.one_in(3) => "false".into(),
            _ => self.held(site, inner, 1).concat(),
        };
        members.set(keyword, value);
        if ["const", "enum"].contains(&keyword) && self.choices.one_in(2) {
            *members = members.without("type");
        }
        if keyword.ends_with("Contains") && members.get("contains").is_none() {
            members.set("contains", self.leaf(inner));
        }
    }

    /// Schemas for parts of a value.
    fn held(&mut self, site: &Site, kind: Kind, count: usize) -> Vec<String> {
        match site.room {
            0 => (0..count)
                .map(|at| self.leaf(if at == 0 { kind } else { Kind::DRAWN[at] }))
                .collect(),
            _ => self.siblings(&site.inside(), kind, count),
        }
    }

    /// The branches of one of the usual kinds of union, or else siblings.
    fn union(
        &mut self,
        union: &mut Members,
        keyword: &str,
        site: &Site,
        kind: Kind,
        count: usize,
    ) -> Vec<String> {
        let (site, way) =
            (site.beside(), self.choices.below(if keyword == "allOf" { 4 } else { 8 }));
        let mut branches = self.siblings(&site, kind, if way == 4 { 1 } else { count });
        match way {
            4 => branches.insert(self.choices.pick(&[1, 1, 0]), r#"{"type":"null"}"#.into()),
            5 => branches.push(self.any(&site).schema),
            6 | 7 if kind == Kind::Object => {
                let typed = |it: &String| {
                    let mut typed = self.typed(kind);
                    typed.adopt(Members::of(it));
                    typed.to_json()
                };
                branches = branches.iter().map(typed).collect();
                self.tag(&mut branches, union);
            }
            7 => branches.fill_with(|| format!(r#"{{"const":{}}}"#, self.datum(kind))),
            _ => {}
        }
        // As libraries write it, a union stands alone.
        if way >= 4 && !self.choices.one_in(4) {
            *union = union.without("type");
        }
        branches
    }

    /// Schemas of which the later are often the first again: as it is, with one edit, or with other
    /// values for its keywords.
    fn siblings(&mut self, site: &Site, kind: Kind, count: usize) -> Vec<String> {
        let mut all = vec![self.shape(site, kind).schema];
        for _ in 1..count {
            all.push(match if is_nameless(&all[0]) { self.choices.below(12) } else { 0 } {
                0..3 => self.shape(site, kind).schema,
                3 | 4 if site.is_inner => self.any(site).schema,
                5 => all[0].clone(),
                6..9 => self.near_miss(&all[0], site, kind),
                _ => {
                    let (first, mut other) = (Members::of(&all[0]), Members::of(&all[0]));
                    let asserted =
                        first.keys().filter(|it| *it != "type" && !IN_PLACE.contains(it));
                    asserted.for_each(|keyword| self.draw_keyword(&mut other, keyword, site, kind));
                    other.to_json()
                }
            });
        }
        if is_portable(&all[0])
            && self.choices.one_in(if self.manner.theme.contains(&"$id") { 12 } else { 40 })
        {
            self.identifiers += 1;
            let address = format!(r#""urn:part:{}""#, self.identifiers);
            all[0] = Members::of(&all[0]).with("$id", &address).to_json();
        }
        if self.manner.refers
            && !self.scope.is_closed
            && self.choices.below(3) < site.room + count / 2
        {
            for part in all.iter_mut().filter(|it| is_portable(it)) {
                *part = Members::default().with("$ref", &self.define_as(part.clone())).to_json();
            }
        }
        all
    }

    /// A value for `const` or `enum`, which often looks like the one before it.
    fn datum(&mut self, kind: Kind) -> String {
        let datum = match (self.choices.below(8), self.manner.last_datum.take()) {
            (4.., Some(last)) => self.look_alike(&last),
            (3, _) => self.choices.scalar_or_empty(),
            (7, _) => self.choices.pick(&["0", "1"]).into(),
            (2, _) if kind == Kind::String => self.look_alike(r#""ab""#),
            _ => self.constant(kind),
        };
        self.manner.last_datum.insert(datum).clone()
    }
}
