//! The one grammar of schemas. Its [`Reach`] says how far it goes, and its style whose hand it
//! imitates. Each production also says which values fit it, as far as that is known.

mod annotations;
mod dense;
mod flaws;
mod in_place;
mod large;
mod near_miss;
mod objects;
mod references;
mod scalars;
pub(crate) mod style;
pub(crate) mod tool;
pub(crate) mod values;
pub(crate) mod wrappers;

use std::collections::VecDeque;

use self::dense::Manner;
use self::references::Scope;
use self::style::Style;
use self::values::Values;
use self::wrappers::{WRAPPERS, Wrapper};
use crate::choices::Choices;
use crate::leaves::Reach;
use crate::template::{Members, quote};

/// What a schema's keywords are about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    String,
    Integer,
    Number,
    Object,
    Array,
    Boolean,
    Null,
}

impl Kind {
    const DRAWN: &[Kind] = {
        use Kind::*;
        &[
            String, Integer, Object, Array, String, Number, Object, Array, Boolean, Number, Object,
            Null,
        ]
    };

    fn name(self) -> &'static str {
        ["string", "integer", "number", "object", "array", "boolean", "null"][self as usize]
    }
}

/// A decision about a schema's outline, as against its details.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fork {
    Kind,
    Production,
    Wrapper,
    Name,
    Keyword,
    Junction,
    Target,
}

/// A schema as JSON, with its values if the reach is [`Reach::Known`].
struct Shape {
    schema: String,
    values: Values,
}

impl From<Members> for Shape {
    fn from(members: Members) -> Shape {
        Shape { schema: members.to_json(), values: Values::default() }
    }
}

/// Where a schema stands.
#[derive(Clone)]
struct Site {
    /// How many more levels of subschemas it may have.
    room: usize,
    /// Its pointer, if only `properties` lead to it.
    pointer: Option<String>,
    /// Whether it describes a part of what the enclosing definition does. Only then may it refer
    /// back, since references must not loop on one value.
    is_inner: bool,
    /// Whether it describes the arguments as a whole, and so must allow an object.
    is_top: bool,
}

impl Site {
    /// For a subschema that sees the same value.
    fn beside(&self) -> Site {
        Site { room: self.room.saturating_sub(1), pointer: None, ..*self }
    }

    /// For a subschema that sees a part of the value.
    fn inside(&self) -> Site {
        Site { is_inner: true, is_top: false, ..self.beside() }
    }
}

pub(crate) struct Grammar<'a, 'b> {
    choices: &'a mut Choices<'b>,
    /// The reach to go back to.
    outer_reach: Reach,
    style: Style,
    is_focused: bool,
    /// The few names that this schema uses again and again, so that its keywords meet.
    names: Vec<String>,
    /// What they all start with, as the names of one API often do.
    prefix: String,
    /// One name in so many is an odd one, and one subschema in so many gets a flaw.
    odd_name_odds: usize,
    flaw_odds: usize,
    /// What this schema keeps coming back to, at each [`Fork`].
    habits: [usize; 7],
    /// The forks that were taken, and those that are being taken again.
    trail: Vec<(Fork, usize)>,
    echo: VecDeque<(Fork, usize)>,
    /// How many more containers may be wide. Few are, so that a schema stays quick to judge.
    wide: usize,
    /// `contains` changed its effect on `unevaluatedItems` after 2019-09, so a schema of that
    /// dialect which must stay usable does without one of them.
    shunned: &'static str,
    scope: Scope,
    /// How many anchors and identifiers have been named.
    identifiers: usize,
    /// Only the dense style has one.
    manner: Manner,
}

impl Drop for Grammar<'_, '_> {
    fn drop(&mut self) {
        self.choices.reach = self.outer_reach;
    }
}

impl<'a, 'b> Grammar<'a, 'b> {
    pub(crate) fn new(reach: Reach, style: Style, choices: &'a mut Choices<'b>) -> Self {
        let outer_reach = std::mem::replace(&mut choices.reach, reach);
        let shuns = reach <= Reach::Usable && style.is(style::DRAFT_2019);
        let mut grammar = Grammar {
            outer_reach,
            style,
            is_focused: style.is(style::DENSE),
            names: Vec::new(),
            prefix: if choices.one_in(12) { choices.stretched("", 80) } else { String::new() },
            odd_name_odds: choices.pick(&[16, 6, 2, 2]),
            flaw_odds: choices.pick(&[4, 2, 8]),
            habits: [(); 7].map(|()| choices.below(FORKS)),
            trail: Vec::new(),
            echo: VecDeque::new(),
            wide: if style.is(style::DENSE) { 0 } else { choices.pick(&[0, 0, 0, 0, 0, 1, 0, 2]) },
            shunned: if shuns { choices.pick(&["contains", "unevaluatedItems"]) } else { "\0" },
            scope: Scope::default(),
            identifiers: 0,
            manner: Manner::default(),
            choices,
        };
        if style.is(style::DENSE) {
            grammar.take_a_manner();
        }
        grammar
    }

    /// Keeps each object to one property, so that a few keywords in a row are all there is.
    pub(crate) fn focus(&mut self) {
        self.is_focused = true;
    }

    /// A schema that takes an object, as the root of `inputSchema` must.
    pub(crate) fn root(&mut self) -> (Members, Values) {
        // Drawn within a property, the names would keep the shrinker from dropping that.
        self.name(2);
        let room = self.choices.pick(if self.is_focused { &[2, 3, 3, 4] } else { &[1, 2, 3, 3] });
        let site = Site { room, pointer: Some(String::new()), is_inner: false, is_top: true };
        if self.style.is(style::SINCE_6) && self.choices.one_in(6) {
            self.scope.address = Some("https://schemas.invalid/root".into());
        }
        if self.style.is(style::DENSE) {
            let mut root = self.dense_root(&site);
            self.scope.address.iter().for_each(|address| root.set("$id", quote(address)));
            self.close_scope(&mut root);
            return (root, Values::default());
        }
        let Shape { schema, mut values } = self.object(&site);
        let mut root = Members::of(&schema);
        if self.reach() > Reach::Known && self.choices.one_in(4) {
            self.meet(&mut root, &site, Kind::Object);
        }
        if self.knows() && self.style.is(style::DIALECTS | style::ZOD) && self.choices.one_in(8) {
            let properties = Members::of(root.get("properties").unwrap_or_default());
            root.set("properties", properties.with("again", r##"{"$ref":"#"}"##).to_json());
            values.recur_under("again");
        }
        // An older draft's forms with no word of the draft are the commonest foreign spelling.
        let is_undeclared = self.reach() == Reach::Flawed && self.choices.one_in(2);
        if let Some(uri) = self.style.declared.filter(|_| !is_undeclared) {
            root.set("$schema", quote(uri));
        }
        self.scope.address.iter().for_each(|address| root.set("$id", quote(address)));
        if self.style.is(style::SINCE_2019) && self.choices.one_in(24) {
            root.set("$vocabulary", "{}");
        }
        if self.reach() > Reach::Plain {
            self.annotate(&mut root, Kind::Object, None);
        }
        self.spoil(&mut root, Kind::Object);
        self.close_scope(&mut root);
        self.order(&mut root);
        (root, values)
    }

    /// A small schema for any kind of value. It has no references, so it can stand in any place.
    pub(crate) fn part(&mut self) -> String {
        self.scope.is_closed = true;
        let room = self.choices.pick(&[0, 1, 1, 2]);
        self.any(&Site { room, pointer: None, is_inner: true, is_top: false }).schema
    }

    fn reach(&self) -> Reach {
        self.choices.reach
    }

    fn knows(&self) -> bool {
        self.reach() == Reach::Known
    }

    /// Whether keywords may meet in ways that no library writes, and whose values are not known.
    fn is_free(&self) -> bool {
        !self.knows() && self.style.is(style::DIALECTS)
    }

    /// A number below `bound`, which is often this schema's favourite. With fewer features in each
    /// schema, the same few meet far more often than by chance.
    fn fork(&mut self, fork: Fork, bound: usize) -> usize {
        let echoed = self.echo.pop_front();
        let number = match (echoed, self.choices.below(12)) {
            (Some((same, number)), ..11) if same == fork => number,
            (_, 7..11) if fork != Fork::Name => self.habits[fork as usize],
            _ => self.choices.below(FORKS),
        };
        if echoed.is_some_and(|(other, _)| other != fork) {
            self.echo.clear();
        }
        self.trail.push((fork, number));
        number % bound.max(1)
    }

    fn fork_among<'t, T>(
        &mut self,
        fork: Fork,
        options: &'t [T],
        suits: impl Fn(&T) -> bool,
    ) -> Option<&'t T> {
        let mut suitable = options.iter().filter(|option| suits(option));
        let position = self.fork(fork, suitable.clone().count());
        suitable.nth(position)
    }

    /// Draws with much the outline that the forks from `since` on gave, and other details. Two such
    /// schemas say different things about one place.
    fn echoing<T>(&mut self, since: usize, draw: impl FnOnce(&mut Self) -> T) -> T {
        if !self.echo.is_empty() {
            return draw(self);
        }
        self.echo.extend(&self.trail[since..]);
        let drawn = draw(self);
        self.echo.clear();
        drawn
    }

    /// This schema's name with that number. No two are the same.
    fn name(&mut self, number: usize) -> String {
        while self.names.len() <= number {
            let mut name = match self.choices.one_in(self.odd_name_odds) {
                true => self.choices.name(),
                false => char::from(b'a' + self.names.len() as u8).to_string(),
            };
            name.insert_str(0, &self.prefix);
            self.choices.words.push(name.clone());
            // The known values use these for what no keyword names.
            while self.names.contains(&name) || ["stray", "again", "x-a"].contains(&&*name) {
                name += "2";
            }
            self.names.push(name);
        }
        self.names[number].clone()
    }

    fn any(&mut self, site: &Site) -> Shape {
        let kind = Kind::DRAWN[self.fork(Fork::Kind, Kind::DRAWN.len())];
        self.shape(site, kind)
    }

    /// A subschema that is mostly about one kind of value.
    fn shape(&mut self, site: &Site, kind: Kind) -> Shape {
        let part = self.choices.begin();
        let shape = if self.style.is(style::DENSE) {
            Shape { schema: self.dense(site, kind), values: Values::default() }
        } else if self.is_free() && self.choices.one_in(20) {
            let (yes, no) = match self.style.is(style::DRAFT_4) {
                true => ("{}", r#"{"not":{}}"#),
                false => ("true", "false"),
            };
            let schema = self.choices.pick(&[yes, "{}", if site.is_top { yes } else { no }]);
            Shape { schema: schema.into(), values: Values::default() }
        } else {
            let Shape { schema, mut values } = self.production(site, kind);
            let mut members = Members::of(&schema);
            if self.is_free() && site.room > 0 && self.choices.one_in(5) {
                self.meet(&mut members, site, kind);
            }
            // Many a keyword goes with another, and code forgets that it can also stand without.
            if self.is_free() && site.pointer.is_none() && self.choices.one_in(10) {
                let keys: Vec<_> = members.keys().filter(|key| !key.ends_with("imum")).collect();
                let lost = keys.get(self.choices.below(keys.len())).copied().unwrap_or_default();
                members = members.without(lost);
            }
            self.retype(&mut members, kind);
            self.annotate(&mut members, kind, values.fits.first());
            self.spoil(&mut members, kind);
            self.order(&mut members);
            values.trim();
            Shape { schema: members.to_json(), values }
        };
        self.choices.end(part);
        shape
    }

    fn production(&mut self, site: &Site, kind: Kind) -> Shape {
        let way = if site.room == 0 { 0 } else { self.fork(Fork::Production, 16) };
        let shape = match (way, kind) {
            (1..5, Kind::Object) => Some(self.object(site)),
            (5..8, Kind::Object) | (1..8, Kind::Array) => self.wrapped(site, kind, Some(kind)),
            (8 | 9, _) => self.wrapped(site, kind, None),
            (10..13, _) if self.knows() => self.wrapped(site, kind, None),
            (10..13, _) if !self.style.is(style::BY_HAND) => Some(self.junction(site, kind)),
            (13.., _) => self.reference(site, kind),
            _ => None,
        };
        shape.unwrap_or_else(|| self.scalar(site, kind))
    }

    /// A wrapper that takes apart such a container, or else one that sees the same value.
    fn wrapped(&mut self, site: &Site, kind: Kind, container: Option<Kind>) -> Option<Shape> {
        let wrapper = self.wrapper(|wrapper| wrapper.container() == container)?;
        let inner = match container {
            Some(_) => self.any(&site.inside()),
            None => self.shape(&site.beside(), kind),
        };
        Some(self.wrap(wrapper, &inner, "").unwrap_or(inner))
    }

    fn wrapper(&mut self, suits: impl Fn(&Wrapper) -> bool) -> Option<&'static Wrapper> {
        let (style, shunned) = (self.style, self.shunned);
        let suits = |it: &Wrapper| style.is(it.styles) && !it.schema.contains(shunned) && suits(it);
        self.fork_among(Fork::Wrapper, WRAPPERS, suits)
    }

    /// `None` if no value would be known to miss.
    fn wrap(&mut self, wrapper: &Wrapper, inner: &Shape, definition: &str) -> Option<Shape> {
        let names = [0, 1, 2].map(|number| quote(&self.name(number)));
        let marks = wrappers::Marks { names, definition, identifier: self.identifiers };
        let values =
            if self.knows() { inner.values.inside(wrapper, &marks)? } else { Values::default() };
        Some(Shape { schema: marks.fill(wrapper.schema, &inner.schema), values })
    }

    /// Puts the keywords of another schema beside those of `members`.
    fn meet(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        let other = self.production(&Site { pointer: None, ..site.clone() }, kind);
        let mut other = Members::of(&other.schema);
        // Until 2019-09 a `$ref` hides what stands beside it, and a reference may lead there.
        if site.pointer.is_some() && !self.style.is(style::SINCE_2019) {
            other = other.without("$ref");
        }
        members.adopt(other);
    }

    fn order(&mut self, members: &mut Members) {
        match self.style.is(style::PYDANTIC) {
            true => members.sort(),
            false => members.rotate(self.choices.pick(&[0, 0, 1, 2, 3])),
        }
    }
}

/// Enough that any remainder is about as likely as any other.
const FORKS: usize = 1 << 12;
