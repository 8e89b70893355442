//! Schemas and tools in which keywords meet.

use crate::choices::Choices;
use crate::grammar::Grammar;
use crate::grammar::style::DENSEST;
use crate::grammar::tool::some_style;
use crate::leaves::Reach;

/// Composes schemas in which keywords meet: a `$ref` beside a keyword that its target also has, an
/// `allOf` of two objects, a keyword's name inside `const`, one property among hundreds.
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
    reach: Reach,
    focused: bool,
    dense: bool,
}

impl Composer {
    /// Schemas that are valid in the dialect that they declare, or else in 2020-12, and that
    /// intake must find usable.
    pub fn valid() -> Self {
        Composer { reach: Reach::Usable, focused: false, dense: false }
    }

    /// Any valid schema: also past intake's limits, with hidden text, `__proto__` or slow patterns.
    pub fn unbounded() -> Self {
        Composer { reach: Reach::Valid, focused: false, dense: false }
    }

    /// The same, with some broken keywords and foreign spellings, under any keyword.
    pub fn flawed() -> Self {
        Composer { reach: Reach::Flawed, focused: false, dense: false }
    }

    /// Schemas that mostly have one property to an object, and so a few keywords in a row. They
    /// are quick to check, and a given few keywords meet in them far more often.
    pub fn focused(self) -> Self {
        Composer { focused: true, ..self }
    }

    /// Only small schemas of 2020-12, in which a few keywords about one kind of value meet: above
    /// all the [learnt](crate::learn) ones. Otherwise one schema in four is of that style.
    pub fn dense(self) -> Self {
        Composer { dense: true, ..self }
    }

    /// `schema` with one small edit: a keyword more or less, a twin of a subschema, or a value that
    /// looks like the old one. It mostly stays valid.
    pub fn near_miss(&self, schema: &str, choices: &mut Choices<'_>) -> String {
        Grammar::new(self.reach, DENSEST, choices).edit(schema)
    }

    /// An `inputSchema`, as JSON.
    pub fn draw(&self, choices: &mut Choices<'_>) -> String {
        self.grammar(true, choices).root().0.to_json()
    }

    /// A whole tool, as JSON.
    pub fn tool(&self, choices: &mut Choices<'_>) -> String {
        self.grammar(true, choices).tool("").to_json()
    }

    /// A small schema of 2020-12 for any kind of value. It has no references, so it can stand in
    /// any place.
    pub fn part(&self, choices: &mut Choices<'_>) -> String {
        self.grammar(false, choices).part()
    }

    /// The `inputSchema` for `seed`: the same on every platform, for one version.
    pub fn generate(&self, seed: u64) -> String {
        self.draw(&mut Choices::from_seed(seed))
    }

    fn grammar<'a, 'b>(&self, any_dialect: bool, choices: &'a mut Choices<'b>) -> Grammar<'a, 'b> {
        let is_dense = self.dense || choices.one_in(4);
        let style = if is_dense { DENSEST } else { some_style(any_dialect, choices) };
        let mut grammar = Grammar::new(self.reach, style, choices);
        if self.focused {
            grammar.focus();
        }
        grammar
    }
}
