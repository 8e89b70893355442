//! ECMAScript's patterns.

mod atom;
mod scribble;

pub use atom::Atom;

use crate::choices::Choices;
use crate::leaves::Reach;
use crate::template::fill;

/// The tree of a regular expression. How it is spelled is chosen when it is written.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// What takes one character.
    Atom(Atom),
    /// What takes none: `^`, `$`, `\b`, `\B`, or nothing at all.
    Assertion(&'static str),
    /// Each in turn.
    Sequence(Vec<Pattern>),
    /// Any one.
    Choice(Vec<Pattern>),
    /// From a least number of times to a most, which may be [`Pattern::MANY`].
    Repeat(Box<Pattern>, usize, usize),
    /// How a look-around opens, and its body.
    Look(&'static str, Box<Pattern>),
}

/// What patterns are made of. An oracle narrows it to what it can judge.
#[derive(Clone, Copy)]
pub struct Alphabet {
    /// Draws an atom.
    pub atom: fn(&mut Choices<'_>) -> Atom,
    /// The assertions, if there are to be any.
    pub assertions: &'static [&'static str],
    /// The ways to open a look-around, if there are to be any.
    pub looks: &'static [&'static str],
    /// The highest number in braces. With 0 there are only `?`, `*` and `+`.
    pub most_count: usize,
}

impl Alphabet {
    /// All that ECMAScript has.
    pub const WHOLE: Alphabet = Alphabet {
        atom: |choices| match choices.one_in(2) {
            true => Atom::draw(&['a', 'b', '1', ' ', 'é', '😀'], choices),
            false => choices.pick(&["a", "b", "[ab]"]).into(),
        },
        assertions: &["", "^", "$", r"\b", r"\B"],
        looks: &["(?=", "(?!", "(?<=", "(?<!"],
        most_count: 300,
    };
}

impl Pattern {
    /// The upper bound of a repeat that has none.
    pub const MANY: usize = usize::MAX;

    /// Any pattern that nests at most `depth` levels.
    pub fn draw(alphabet: &Alphabet, depth: usize, choices: &mut Choices<'_>) -> Pattern {
        let inner = |choices: &mut Choices<'_>| Pattern::draw(alphabet, depth - 1, choices);
        let several = |choices: &mut Choices<'_>| {
            (0..choices.pick(&[2, 2, 3])).map(|_| inner(choices)).collect()
        };
        choices.part(|choices| match if depth == 0 { 0 } else { choices.below(11) } {
            2..=4 => {
                let (least, most) = counts(alphabet.most_count, choices);
                Pattern::Repeat(inner(choices).into(), least, most)
            }
            5 | 6 => Pattern::Choice(several(choices)),
            7 | 8 => Pattern::Sequence(several(choices)),
            9 if !alphabet.looks.is_empty() => {
                Pattern::Look(choices.pick(alphabet.looks), inner(choices).into())
            }
            10 if !alphabet.assertions.is_empty() => {
                Pattern::Assertion(choices.pick(alphabet.assertions))
            }
            _ => Pattern::Atom((alphabet.atom)(choices)),
        })
    }

    /// It and everything inside it.
    pub fn parts(&self) -> Vec<&Pattern> {
        let inner = match self {
            Pattern::Atom(_) | Pattern::Assertion(_) => &[],
            Pattern::Sequence(parts) | Pattern::Choice(parts) => &parts[..],
            Pattern::Repeat(body, ..) | Pattern::Look(_, body) => std::slice::from_ref(&**body),
        };
        [self].into_iter().chain(inner.iter().flat_map(Pattern::parts)).collect()
    }

    /// Its text, with any kind of group and quantifier that matches the same strings.
    pub fn write(&self, choices: &mut Choices<'_>) -> String {
        self.write_with(str::to_owned, choices)
    }

    /// The same, with each atom as `spell` writes it.
    pub fn write_with(&self, spell: fn(&str) -> String, choices: &mut Choices<'_>) -> String {
        let mut text = String::new();
        self.write_to(&mut text, spell, choices);
        text
    }

    fn write_to(&self, text: &mut String, spell: fn(&str) -> String, choices: &mut Choices<'_>) {
        let mut group = |opener: Option<&str>, branches: &[Pattern], choices: &mut Choices<'_>| {
            let named = format!("(?<n{}>", text.len());
            *text += opener.unwrap_or_else(|| match choices.reach {
                Reach::Plain | Reach::Known => choices.pick(&["(?:", "("]),
                _ => choices.pick(&["(?:", "(?:", "(", "(", &named]),
            });
            for (index, branch) in branches.iter().enumerate() {
                *text += if index > 0 { "|" } else { "" };
                branch.write_to(text, spell, choices);
            }
            *text += ")";
        };
        match self {
            Pattern::Atom(atom) => *text += &spell(&atom.text),
            Pattern::Assertion(assertion) => *text += assertion,
            Pattern::Sequence(parts) => {
                parts.iter().for_each(|it| it.write_to(text, spell, choices))
            }
            Pattern::Choice(branches) => group(None, branches, choices),
            Pattern::Look(opener, body) => group(Some(opener), std::slice::from_ref(body), choices),
            &Pattern::Repeat(ref body, least, most) => {
                match **body {
                    Pattern::Atom(_) | Pattern::Choice(_) => body.write_to(text, spell, choices),
                    _ => group(None, std::slice::from_ref(body), choices),
                }
                *text += &match (least, most, choices.one_in(5)) {
                    (0, 1, false) => "?".into(),
                    (0, Pattern::MANY, false) => "*".into(),
                    (1, Pattern::MANY, false) => "+".into(),
                    (_, Pattern::MANY, _) => format!("{{{least},}}"),
                    (.., false) if least == most => format!("{{{least}}}"),
                    _ => format!("{{{least},{most}}}"),
                };
                *text += if choices.one_in(8) { "?" } else { "" };
            }
        }
    }
}

fn counts(most: usize, choices: &mut Choices<'_>) -> (usize, usize) {
    let way = choices.below(if most == 0 { 3 } else { 7 });
    let mut count = || {
        let most = choices.pick(&[3, 8, most]);
        choices.size(most)
    };
    match way {
        0 => (0, 1),
        1 => (0, Pattern::MANY),
        2 => (1, Pattern::MANY),
        3 => (count(), Pattern::MANY),
        4 => [count(); 2].into(),
        _ => (way - 5, count().max(1)),
    }
}

/// What people write, each with a character that it takes. None takes `~`.
const EVERYDAY: &[(&str, &str)] = &[
    ("a", "a"),
    ("b", "b"),
    (r"\d", "1"),
    ("[a-z]", "a"),
    ("[A-Z0-9_]", "A"),
    (r"\w", "b"),
    ("[0-9a-f]", "f"),
    (r"\.", "."),
    ("-", "-"),
    ("é", "é"),
];

/// A pattern that is safe for any engine, having no repeat inside another.
pub(crate) struct Safe {
    pub(crate) text: String,
    /// A string that it matches, while the reach is at most [`Reach::Known`]. With `~` before it,
    /// it then does not.
    pub(crate) example: String,
}

impl Choices<'_> {
    /// The text of a pattern. It is valid, and may be slow or hard for an engine to run.
    pub fn pattern(&mut self) -> String {
        let everyday = |this: &mut Self| -> String {
            (0..this.pick(&[1, 2, 1, 0])).map(|_| this.pick(EVERYDAY).0).collect()
        };
        let mut text = match if self.reach < Reach::Valid { 0 } else { self.below(3) } {
            0 => return self.safe_pattern().text,
            1 => everyday(self),
            _ => Pattern::draw(&Alphabet::WHOLE, 3, self).write(self),
        };
        if self.one_in(4) {
            text = [text, everyday(self)].join("|");
        }
        let group = self.pick(&["@", "@", "@", "@", "(?:@)", "(@)", "(@)", "(?<q>@)"]);
        let references = 1 + group.matches("(@").count() + 2 * group.matches("<q>").count();
        let around = &[group, self.pick(&["", r"\1", r"\k<q>"][..references])].concat();
        let [start, end] = [(); 2].map(|()| self.rarely(4, &[".*", ".*", ".+", ".*?", r"[\s\S]*"]));
        let (start, end, text) = (start.unwrap_or(""), end.unwrap_or(""), fill(around, &text));
        [self.pick(&["", "^"]), start, &text, end, self.pick(&["", "$"])].concat()
    }

    pub(crate) fn safe_pattern(&mut self) -> Safe {
        let is_known = self.reach <= Reach::Known;
        let start = if is_known { "^" } else { self.pick(&["^", "^", "^", "", "^", r"\b"]) };
        let (mut parts, mut example) = (vec![Pattern::Assertion(start)], String::new());
        for index in 0..self.pick(&[1, 1, 2, 3]) {
            let (text, taken) = self.pick(EVERYDAY);
            let is_odd = !is_known && self.one_in(2);
            let atom =
                Pattern::Atom(if is_odd { (Alphabet::WHOLE.atom)(self) } else { text.into() });
            let (least, most) = if index < 2 && self.one_in(2) { counts(70, self) } else { (1, 1) };
            let least = least.max(usize::from(index == 0)).min(most.max(1));
            example += &taken.repeat(least);
            parts.push(match (least, most.max(least)) {
                (1, 1) if self.one_in(4) => {
                    Pattern::Choice(vec![atom, Pattern::Atom(self.pick(EVERYDAY).0.into())])
                }
                (1, 1) => atom,
                (least, most) => Pattern::Repeat(atom.into(), least, most),
            });
        }
        if self.reach > Reach::Known && self.one_in(4) {
            let (opener, body) = (self.pick(Alphabet::WHOLE.looks), (Alphabet::WHOLE.atom)(self));
            let look = Pattern::Look(opener, Pattern::Atom(body).into());
            parts.insert(self.between(1, parts.len()), look);
        }
        parts.push(Pattern::Assertion(self.pick(&["", "$", "$"])));
        Safe { text: Pattern::Sequence(parts).write(self), example }
    }
}
