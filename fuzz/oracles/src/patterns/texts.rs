//! Texts that a pattern matches, or nearly matches. Chance alone gets past few of its parts.

use std::collections::HashMap;

use toolsieve_generators::{Choices, Pattern};

use super::atoms::compile;

/// In characters. With more loops than one, regress could take minutes on a long text.
const LONGEST: [usize; 2] = [700, 30];

pub(super) struct Texts<'p> {
    tree: &'p Pattern,
    letters: Vec<char>,
    /// The letters that each atom takes.
    taken: HashMap<&'p str, Vec<char>>,
    longest: usize,
}

impl<'p> Texts<'p> {
    pub(super) fn of(tree: &'p Pattern, choices: &mut Choices<'_>) -> Self {
        let mut letters = vec!['a', 'a', 'b', '1', ' ', 'é', '😀', choices.character()];
        let (mut taken, mut loops) = (HashMap::new(), 0);
        for part in tree.parts() {
            loops += usize::from(matches!(part, Pattern::Repeat(_, _, 2..)));
            let Pattern::Atom(atom) = part else { continue };
            letters.extend(&atom.points);
            taken.entry(atom.text.as_str()).or_insert_with(|| {
                let (atom, mut own) = (compile(&atom.text), letters.clone());
                own.retain(|c| atom.find(&c.to_string()).is_some());
                own
            });
        }
        Texts { tree, letters, taken, longest: LONGEST[usize::from(loops > 1)] }
    }

    pub(super) fn draw(&self, choices: &mut Choices<'_>) -> String {
        let (mut text, room) = (Vec::new(), choices.pick(&[12, 80, self.longest]));
        let room = room.min(self.longest);
        self.follow(self.tree, room, &mut text, choices);
        // An engine tries each start, and may remember what it met on the way.
        if choices.one_in(3) {
            let mut unit = text[..choices.between(0, 11).min(text.len())].to_vec();
            unit.extend((0..choices.between(1, 2)).map(|_| choices.pick(&self.letters)));
            text.splice(..0, unit.repeat(choices.between(room / 2, room) / unit.len()));
        }
        for _ in 0..choices.pick(&[0, 0, 1, 1, 2]) {
            let end = text.len().saturating_sub(choices.below(3));
            let at = [end, choices.between(0, text.len())][choices.below(2)];
            // Tables by character go wrong on another with the same low bits.
            let step = choices.pick(&[1, 1 << 7, 1 << 7, 1 << 8, 1 << 16]);
            let twin = text.get(at).and_then(|&c| char::from_u32(u32::from(c) + step));
            let new = [twin, Some(choices.pick(&self.letters)), None][choices.below(3)];
            text.splice(at..(at + choices.below(2)).min(text.len()), new);
        }
        text.into_iter().collect()
    }

    /// Adds what one way through `part` takes, while there is room.
    fn follow(&self, part: &Pattern, room: usize, text: &mut Vec<char>, choices: &mut Choices<'_>) {
        match part {
            Pattern::Atom(atom) => {
                let taken = &self.taken[atom.text.as_str()];
                text.extend(taken.get(choices.below(taken.len())));
            }
            Pattern::Sequence(parts) => {
                parts.iter().for_each(|part| self.follow(part, room, text, choices));
            }
            Pattern::Choice(branches) => {
                self.follow(&branches[choices.below(branches.len())], room, text, choices);
            }
            Pattern::Look(_, body) if !choices.one_in(3) => self.follow(body, room, text, choices),
            &Pattern::Repeat(ref body, least, most) => {
                let edges = [least.saturating_sub(1), most.saturating_add(1)];
                let count = choices.pick(&[least, least + 1, most, most, edges[0], edges[1]]);
                for _ in 0..count.min(room) {
                    if text.len() < room {
                        self.follow(body, room, text, choices);
                    }
                }
            }
            Pattern::Look(..) | Pattern::Assertion(_) => {}
        }
    }
}

#[test]
fn many_texts_match_and_many_do_not() {
    let atom = |text: &str| Pattern::Atom(text.into());
    let word = Pattern::Sequence(vec![atom("a"), atom("[^a-z]"), atom("b")]);
    let tree = Pattern::Repeat(word.into(), 4, 4);
    let (choices, engine) = (&mut Choices::from_seed(1), compile("^(?:a[^a-z]b){4}$"));
    let texts = Texts::of(&tree, choices);
    let matching = (0..200).filter(|_| engine.find(&texts.draw(choices)).is_some()).count();
    assert!((20..180).contains(&matching), "{matching}");
}
