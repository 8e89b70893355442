//! Patterns of any shape and length, over a given set of atoms.

use arbitrary::Unstructured;

use super::pick;

/// A repeat without an upper bound.
pub(super) const MANY: usize = usize::MAX;

#[rustfmt::skip]
const COUNTS: &[(usize, usize)] = &[
    (0, 1), (0, 1), (0, MANY), (0, MANY), (1, MANY), (1, MANY), (2, MANY),
    (2, 2), (3, 3), (5, 5), (8, 8), (1, 3), (0, 8), (1, 20),
];

#[derive(Clone)]
pub(super) enum Tree {
    /// What takes one character.
    Atom(&'static str),
    /// What takes none.
    Assertion(&'static str),
    Sequence(Vec<Tree>),
    Choice(Vec<Tree>),
    Repeat(Box<Tree>, usize, usize),
    /// How the group opens, and its body.
    Look(&'static str, Box<Tree>),
}

/// What the patterns are made of.
pub(super) struct Parts {
    pub(super) atoms: &'static [&'static str],
    pub(super) assertions: &'static [&'static str],
    pub(super) looks: &'static [&'static str],
}

impl Tree {
    pub(super) fn any(parts: &Parts, depth: usize, choices: &mut Unstructured<'_>) -> Tree {
        let shapes = [
            "atom", "atom", "repeat", "repeat", "repeat", "choice", "choice", "sequence", "look",
            "at",
        ];
        let shape = if depth == 0 { "atom" } else { pick(choices, &shapes) };
        let count =
            if matches!(shape, "choice" | "sequence") { pick(choices, &[2, 2, 3]) } else { 1 };
        let inner = |choices: &mut Unstructured<'_>| Tree::any(parts, depth - 1, choices);
        match shape {
            "repeat" => {
                let (least, most) = pick(choices, COUNTS);
                Tree::Repeat(inner(choices).into(), least, most)
            }
            "choice" => Tree::Choice((0..count).map(|_| inner(choices)).collect()),
            "sequence" => Tree::Sequence((0..count).map(|_| inner(choices)).collect()),
            "look" => Tree::Look(pick(choices, parts.looks), inner(choices).into()),
            "at" => Tree::Assertion(pick(choices, parts.assertions)),
            _ => Tree::Atom(pick(choices, parts.atoms)),
        }
    }

    /// The pattern, with each atom as `spell` writes it.
    pub(super) fn written(&self, spell: fn(&str) -> String) -> String {
        let each =
            |parts: &[Tree]| parts.iter().map(|part| part.written(spell)).collect::<Vec<_>>();
        match self {
            Tree::Atom(atom) => spell(atom),
            Tree::Assertion(assertion) => (*assertion).to_owned(),
            Tree::Sequence(parts) => each(parts).concat(),
            Tree::Choice(branches) => format!("(?:{})", each(branches).join("|")),
            Tree::Repeat(body, least, MANY) => format!("(?:{}){{{least},}}", body.written(spell)),
            Tree::Repeat(body, least, most) => {
                format!("(?:{}){{{least},{most}}}", body.written(spell))
            }
            Tree::Look(opener, body) => format!("{opener}{})", body.written(spell)),
        }
    }
}
