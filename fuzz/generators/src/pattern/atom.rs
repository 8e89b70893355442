//! The parts of a pattern that take one character.

use crate::choices::Choices;

const PROPERTIES: &str = "L Lu Ll LC Lt Lm Lo M Mn N Nd Nl No P Pd Po S Sc Sm So Z Zs Zl C Cc Cf Co Cn \
    ASCII White_Space Alphabetic Uppercase ID_Continue Hex Emoji Ideographic Any Math \
    gc=Letter sc=Latin sc=Greek Script=Han scx=Common";

/// A character, an escape or a class.
#[derive(Clone, Debug, Default)]
pub struct Atom {
    /// As ECMAScript spells it, in Unicode mode.
    pub text: String,
    /// The characters that it names, alone or as the ends of a range.
    pub points: Vec<char>,
    /// Whether it also leans on Unicode's data, as `.`, `\s` and `\p{L}` do.
    pub uses_unicode: bool,
}

impl From<&str> for Atom {
    fn from(text: &str) -> Atom {
        Atom { text: text.to_owned(), ..Atom::default() }
    }
}

impl Atom {
    /// Any atom. Its characters are mostly those of `near` or next to them, since far ones would
    /// hardly ever touch.
    pub fn draw(near: &[char], choices: &mut Choices<'_>) -> Atom {
        let mut atom = Atom::default();
        match choices.below(9) {
            0 | 1 => atom.add_point(point(near, choices), choices),
            2 | 3 => atom.add_named(choices),
            4 => (atom.text, atom.uses_unicode) = (".".into(), true),
            way => {
                atom.text += if way < 7 { "[" } else { "[^" };
                for _ in 0..choices.pick(&[1, 1, 2, 2, 3, 4, 0]) {
                    atom.add_member(near, choices);
                }
                atom.text += "]";
            }
        }
        atom
    }

    fn add_member(&mut self, near: &[char], choices: &mut Choices<'_>) {
        match choices.below(5) {
            0 => self.add_point(point(near, choices), choices),
            // In a class most of the syntax stands for itself, and only the rest needs an escape.
            1 => {
                let c = char::from(choices.pick(b".()|?*+$/{}[-]^-"));
                self.points.push(c);
                self.text.extend("-]^".contains(c).then_some('\\'));
                self.text.push(c);
            }
            2 | 3 => {
                let [one, other] = [(); 2].map(|()| point(near, choices));
                self.add_point(one.min(other), choices);
                self.text += "-";
                self.add_point(one.max(other), choices);
            }
            _ => self.add_named(choices),
        }
    }

    fn add_named(&mut self, choices: &mut Choices<'_>) {
        let letter = choices.pick(&['d', 'w', 's', 'D', 'W', 'S', 'p', 'p', 'p', 'P']);
        self.uses_unicode |= !matches!(letter, 'd' | 'w');
        self.text.extend(['\\', letter]);
        if matches!(letter, 'p' | 'P') {
            let properties: Vec<_> = PROPERTIES.split_whitespace().collect();
            self.text.extend(["{", choices.pick(&properties), "}"]);
        }
    }

    /// Writes `c` in one of the ways that hold in a class and outside one.
    fn add_point(&mut self, c: char, choices: &mut Choices<'_>) {
        let point = u32::from(c);
        self.points.push(c);
        self.text += &match (choices.below(5), c) {
            (0 | 1, '\t'..='\r') => format!(r"\{}", ['t', 'n', 'v', 'f', 'r'][point as usize - 9]),
            (0 | 1, _) if r"^$\.*+?()[]{}|/".contains(c) => format!(r"\{c}"),
            (0 | 1, _) if c != '-' && crate::leaves::is_visible(c) => c.to_string(),
            (2, '\u{1}'..='\u{1a}') => format!(r"\c{}", char::from(b'`' + point as u8)),
            (2, '\0'..='ÿ') => format!(r"\x{point:02x}"),
            (3, _) => c.encode_utf16(&mut [0; 2]).iter().map(|it| format!(r"\u{it:04X}")).collect(),
            _ => format!(r"\u{{{point:x}}}"),
        };
    }
}

fn point(near: &[char], choices: &mut Choices<'_>) -> char {
    if near.is_empty() || choices.one_in(8) {
        return choices.character();
    }
    let c = choices.pick(near);
    let step = choices.pick(&[0, 0, 0, 1, -1, 2, 20]);
    char::from_u32(u32::from(c).saturating_add_signed(step)).unwrap_or(c)
}
