//! Schemas that are composed keyword by keyword, over so few names and numbers that they interact.

mod assertions;
mod containers;
mod flaws;
mod focus;
mod in_place;

use arbitrary::Unstructured;

use crate::choices::Choices;
use crate::template::{Members, quote};

const MAX_DEPTH: usize = 4;
/// Just past the sizes at which code tends to switch to an index or to a faster path.
const WIDTHS: &[usize] = &[9, 9, 17, 17, 17, 33, 65];
/// `contains` changed its effect on `unevaluatedItems` in 2020-12, so intake may degrade this.
const UNCONVERTIBLE: [&str; 3] = ["/2019-09/", r#""contains":"#, r#""unevaluatedItems":"#];

/// Composes schemas in which keywords meet: a `$ref` beside a keyword that its target also has, an
/// `allOf` of two objects, a keyword's name inside `const`, one property among sixty.
///
/// Unlike a [`Sample`](crate::Sample), such a schema brings no values. A validator has to say
/// what fits it, and it may be that nothing does.
///
/// ```
/// let schema = toolsieve_generators::Composer::valid().generate(7);
/// let schema: serde_json::Value = serde_json::from_str(&schema).unwrap();
/// assert_eq!(schema["type"], "object");
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Composer {
    flawed: bool,
    focused: bool,
}

impl Composer {
    /// Schemas that are valid in the dialect that they declare, or else in 2020-12, and that
    /// intake must find usable.
    pub fn valid() -> Self {
        Composer { flawed: false, focused: false }
    }

    /// Schemas with some broken keywords and foreign spellings, at any depth and under any keyword.
    pub fn flawed() -> Self {
        Composer { flawed: true, focused: false }
    }

    /// Small schemas with one property, in which up to four keywords each hold the next. They are
    /// quick to check, and a given few keywords meet in them far more often.
    pub fn focused(self) -> Self {
        Composer { focused: true, ..self }
    }

    /// The `inputSchema` for `seed`, as JSON: the same on every platform, for one version.
    pub fn generate(&self, seed: u64) -> String {
        self.root(&mut Choices::from_seed(seed))
    }

    /// The `inputSchema` for a fuzzer's input, as JSON. Any bytes will do.
    pub fn arbitrary(&self, input: &mut Unstructured<'_>) -> String {
        Choices::from_input(input, |choices| self.root(choices))
    }

    /// A small schema for any kind of value. It has no references, so it can stand in any place.
    pub fn part(&self, seed: u64) -> String {
        let choices = &mut Choices::from_seed(seed);
        let mut builder = Builder { may_refer: false, room: 4, ..Builder::new(self, choices) };
        builder.dialect = Dialect::Draft2020;
        builder.schema(&Site::root().inside(""), None)
    }

    fn root(&self, choices: &mut Choices<'_>) -> String {
        loop {
            let schema = Builder::new(self, choices).root(self.focused);
            if self.flawed || !UNCONVERTIBLE.iter().all(|part| schema.contains(part)) {
                return schema;
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dialect {
    Draft4,
    Draft6,
    Draft7,
    Draft2019,
    Draft2020,
}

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
        &[String, Integer, Object, Array, String, Number, Object, Array, Boolean, Integer, Null]
    };

    fn name(self) -> &'static str {
        ["string", "integer", "number", "object", "array", "boolean", "null"][self as usize]
    }
}

/// A decision that is made many times in one schema.
#[derive(Clone, Copy)]
enum Fork {
    Kind,
    Applicator,
    ObjectKeyword,
    Assertion,
    Target,
}

/// Where a schema stands.
#[derive(Clone)]
struct Site {
    pointer: String,
    depth: usize,
    /// Whether it describes a part of what the enclosing definition does. Only then may it refer
    /// back, since references must not loop on one value.
    is_inner: bool,
    /// Whether it describes the arguments as a whole, and so must allow an object.
    is_top: bool,
}

impl Site {
    fn root() -> Site {
        Site { pointer: String::new(), depth: 0, is_inner: false, is_top: true }
    }

    /// Whether it stands right under a keyword by which a looser part can make a stricter whole.
    fn turns_its_sense(&self) -> bool {
        matches!(self.keyword(), "not" | "if" | "oneOf" | "contains")
    }

    /// The last step to it that is no index.
    fn keyword(&self) -> &str {
        let pointer = self.pointer.trim_end_matches(|c: char| c.is_ascii_digit() || c == '/');
        pointer.rsplit('/').next().unwrap_or_default()
    }

    /// For a subschema that sees the same value.
    fn beside(&self, steps: &str) -> Site {
        Site { pointer: format!("{}{steps}", self.pointer), depth: self.depth + 1, ..*self }
    }

    /// For a subschema that sees a part of the value.
    fn inside(&self, steps: &str) -> Site {
        Site { is_inner: true, is_top: false, ..self.beside(steps) }
    }
}

struct Builder<'a, 'b> {
    choices: &'a mut Choices<'b>,
    dialect: Dialect,
    /// One schema in so many gets a flaw.
    flaw_odds: Option<usize>,
    /// How many more subschemas may have subschemas of their own.
    room: usize,
    /// How many fillers the next container that is widened gets.
    width: usize,
    may_refer: bool,
    /// One schema in so many gets an applicator such as `anyOf`, and one in so many a `$ref`.
    combine_odds: usize,
    refer_odds: usize,
    /// One name in so many is an odd one.
    odd_name_odds: usize,
    /// What this schema keeps coming back to, at each [`Fork`].
    habits: [usize; 5],
    definitions: Members,
    /// Definitions that are kept where OpenAPI keeps them, under names that the others have too.
    components: Members,
    /// How many of each have been named.
    defined: [usize; 2],
    /// The references to schemas that are still being written.
    open: Vec<String>,
    /// The references to finished schemas, which may stand anywhere.
    finished: Vec<String>,
}

impl<'a, 'b> Builder<'a, 'b> {
    fn new(composer: &Composer, choices: &'a mut Choices<'b>) -> Self {
        use Dialect::*;
        let dialect = match choices.one_in(2) {
            true => choices.pick(&[Draft7, Draft7, Draft2019, Draft6, Draft4, Draft2020]),
            false => Draft2020,
        };
        let flaw_odds = composer.flawed.then(|| choices.pick(&[4, 2, 8]));
        let room = choices.pick(&[2, 3, 4, 6, 9]);
        let width = if choices.one_in(5) { choices.pick(WIDTHS) } else { 0 };
        let (combine_odds, refer_odds) = (choices.pick(&[4, 2, 3]), choices.pick(&[12, 6, 3, 2]));
        let odd_name_odds = choices.pick(&[16, 16, 8, 2]);
        let habits = [(); 5].map(|()| choices.below(1 << 12));
        Builder {
            choices,
            combine_odds,
            refer_odds,
            odd_name_odds,
            habits,
            dialect,
            flaw_odds,
            room,
            width,
            may_refer: true,
            definitions: Members::default(),
            components: Members::default(),
            defined: [0; 2],
            open: vec!["#".into()],
            finished: Vec::new(),
        }
    }

    /// A number below `bound`, which half the time is this schema's favourite. With fewer features
    /// in each schema, the same few meet far more often than by chance.
    fn by_habit(&mut self, fork: Fork, bound: usize) -> usize {
        if self.choices.one_in(2) {
            self.habits[fork as usize] % bound
        } else {
            self.choices.below(bound)
        }
    }

    fn root(mut self, focused: bool) -> String {
        let site = Site::root();
        let mut root = Members::default();
        root.set("type", r#""object""#);
        if focused {
            (self.room, self.may_refer) = (0, false);
            self.odd_name_odds = self.odd_name_odds.min(3);
            self.focus(&mut root, &site);
        } else {
            if !self.choices.one_in(8) {
                self.properties(&mut root, &site);
            }
            self.fill(&mut root, &site, Kind::Object);
        }
        let declared = match self.dialect {
            Dialect::Draft4 => "http://json-schema.org/draft-04/schema#",
            Dialect::Draft6 => "http://json-schema.org/draft-06/schema#",
            Dialect::Draft7 => "http://json-schema.org/draft-07/schema#",
            Dialect::Draft2019 => "https://json-schema.org/draft/2019-09/schema",
            Dialect::Draft2020 => "https://json-schema.org/draft/2020-12/schema",
        };
        // An older draft's forms with no word of the draft are the commonest foreign spelling.
        let is_undeclared = self.flaw_odds.is_some() && self.choices.one_in(2);
        if !is_undeclared && (self.dialect < Dialect::Draft2020 || self.choices.one_in(8)) {
            root.set("$schema", quote(declared));
        }
        if !self.definitions.is_empty() {
            let mut definitions = std::mem::take(&mut self.definitions);
            self.widen(&mut definitions);
            root.set(self.definitions_keyword(), definitions.to_json());
        }
        if !self.components.is_empty() {
            root.set("components", self.components.to_json());
        }
        self.write(root)
    }

    /// A subschema, which is mostly about the `kind` of value that its parent is about.
    fn schema(&mut self, site: &Site, kind: Option<Kind>) -> String {
        if self.choices.one_in(16) {
            let (yes, no) = match self.dialect {
                Dialect::Draft4 => ("{}", r#"{"not":{}}"#),
                _ => ("true", "false"),
            };
            return self.choices.pick(&[yes, "{}", if site.is_top { yes } else { no }]).into();
        }
        let members = self.members(site, kind);
        let text = self.write(members);
        if !site.is_top && !text.contains("$ref") {
            self.finished.push(crate::template::fragment(&site.pointer));
        }
        text
    }

    fn members(&mut self, site: &Site, kind: Option<Kind>) -> Members {
        let inherited = kind.filter(|_| site.is_top || !self.choices.one_in(4));
        let kind =
            inherited.unwrap_or_else(|| Kind::DRAWN[self.by_habit(Fork::Kind, Kind::DRAWN.len())]);
        let mut members = Members::default();
        if inherited.is_none() || self.choices.one_in(2) {
            self.types(&mut members, kind);
        }
        self.fill(&mut members, site, kind);
        members
    }

    fn fill(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        let may_nest = site.depth < MAX_DEPTH && self.room > 0;
        let combines = may_nest && self.choices.one_in(self.combine_odds);
        // What stands beside a parent, and is about the same object, is what has to be merged with it.
        let contains = (may_nest || (site.is_top && site.depth == 1))
            && matches!(kind, Kind::Object | Kind::Array);
        self.room = self.room.saturating_sub(usize::from(combines || contains));
        match kind {
            Kind::Object if contains => self.object(members, site),
            Kind::Array if contains => self.array(members, site),
            _ => {}
        }
        self.assertions(members, site, kind);
        if combines {
            self.combine(members, site, kind);
        }
        if self.may_refer && self.choices.one_in(if site.depth == 0 { 16 } else { self.refer_odds })
        {
            self.refer(members, site, kind);
        }
        self.finish(members, site, kind);
    }

    /// Adds annotations, and now and then a flaw.
    fn finish(&mut self, members: &mut Members, site: &Site, kind: Kind) {
        self.annotate(members);
        let odds = self.flaw_odds.map(|odds| if site.turns_its_sense() { 2 } else { odds });
        if odds.is_some_and(|odds| self.choices.one_in(odds)) {
            // A repair goes wrong where it meets another keyword.
            self.assertions(members, site, kind);
            self.spoil(members, kind);
        }
    }

    fn write(&mut self, mut members: Members) -> String {
        members.rotate(self.choices.below(4));
        members.to_json()
    }

    /// The number of fillers for a container: none for most, so that a wide schema stays small.
    fn fillers(&mut self) -> usize {
        if self.width > 0 && self.choices.one_in(2) {
            let next = if self.choices.one_in(2) { self.width } else { 0 };
            return std::mem::replace(&mut self.width, next);
        }
        0
    }

    /// Surrounds the entries of a map of schemas with fillers, and says how many.
    fn widen(&mut self, map: &mut Members) -> usize {
        let count = self.fillers();
        if count > 0 {
            let filler = self.choices.pick(&["{}", r#"{"type":"null"}"#]);
            let own = map.len();
            (0..count).for_each(|number| map.set(&filler_name(number), filler));
            map.rotate(self.choices.pick(&[0, own, own + count / 2]));
        }
        count
    }

    /// The same for a list, whose fillers `filler` makes.
    fn list(&mut self, mut items: Vec<String>, filler: fn(usize) -> String) -> String {
        let (own, count) = (items.len(), self.fillers());
        if count > 0 {
            items.extend((0..count).map(filler));
            items.rotate_left(self.choices.pick(&[0, own, own + count / 2]));
        }
        format!("[{}]", items.join(","))
    }
}

/// Fillers sort before, between and after the names that matter.
fn filler_name(number: usize) -> String {
    format!("{}{number}", ["f", "A", "b"][number % 3])
}
