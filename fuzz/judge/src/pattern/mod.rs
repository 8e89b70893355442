//! ECMAScript's patterns: whether a string matches, and a string that matches some and not others.
//!
//! regress has no limit on backtracking, and `rand_regex` knows neither look-ahead, lengths nor
//! complements. So a [machine](machine) does both jobs, and regress confirms where that is cheap.

mod machine;
mod parse;
mod search;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
use regress::{Flags, Regex};

use self::machine::Machine;
use self::parse::{Part, Tree};
pub(crate) use self::search::{Unsure, string};
use crate::deeper;

const LONGEST_BYTES: usize = 16 * 1024;
const REMEMBERED: usize = 128;
/// States and moves, past which a machine starts afresh.
const LARGEST_MACHINE: usize = 20_000;
/// What other engines give a meaning, and ECMAScript's legacy syntax takes for plain letters.
const FOREIGN: [&str; 7] = [r"\A", r"\Z", r"\z", r"\p", r"\P", r"\u{", "[[:"];
/// One or more of each kind of character that patterns tell apart, the plainest first.
const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ\
    -_.,:;!?/@#$%&*+=~^|<>()[]{}'`\"\\ \n\t😀éÉ中٣\u{a0}\r\u{2028}\u{b}\u{c}\u{1}\u{7f}\0";

thread_local! {
    static RECENT: RefCell<HashMap<String, Rc<Pattern>>> = RefCell::default();
}

pub(crate) struct Pattern {
    pub(crate) source: String,
    /// `None` inside if it cannot be read, which costs only the strings that it applies to.
    program: OnceCell<Option<Program>>,
}

impl std::hash::Hash for Pattern {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}

struct Program {
    regex: Regex,
    tree: Tree,
    machine: RefCell<Machine>,
    /// The characters beyond [`ALPHABET`] that matter to it.
    extras: OnceCell<Vec<char>>,
}

impl Pattern {
    pub(crate) fn of(source: &str) -> Rc<Pattern> {
        RECENT.with_borrow_mut(|recent| {
            if recent.len() > REMEMBERED {
                recent.clear();
            }
            let new = || Rc::new(Pattern { source: source.to_owned(), program: OnceCell::new() });
            Rc::clone(recent.entry(source.to_owned()).or_insert_with(new))
        })
    }

    /// The pattern that matches just these strings.
    pub(crate) fn of_words<'a>(words: impl Iterator<Item = &'a str>) -> Rc<Pattern> {
        let words: Vec<String> = words.map(regress::escape).collect();
        Pattern::of(&format!("^(?:{})$", words.join("|")))
    }

    fn program(&self) -> Option<&Program> {
        let read = |unicode| {
            let flags = Flags { unicode, no_opt: true, ..Flags::default() };
            let tree = parse::parse(&self.source, flags)?;
            let regex = Regex::with_flags(&self.source, flags).ok()?;
            let (machine, extras) = (Machine::new(false).into(), OnceCell::new());
            Some(Program { regex, tree, machine, extras })
        };
        // Real tools write `\_` and `[\w-.]`, which only the legacy syntax allows.
        let legacy = || read(false).filter(|_| !FOREIGN.iter().any(|it| self.source.contains(it)));
        let is_short = self.source.len() <= LONGEST_BYTES;
        let program = || deeper(|| is_short.then(|| read(true).or_else(legacy))?);
        self.program.get_or_init(program).as_ref()
    }

    /// Whether a [`string`] that is made for it may not match after all.
    pub(crate) fn is_approximate(&self) -> bool {
        self.program().is_some_and(|program| program.tree.is_approximate)
    }

    /// `None` if the pattern cannot be read, or the answer would take too long.
    pub(crate) fn matches(&self, text: &str) -> Option<bool> {
        let program = self.program()?;
        if program.tree.is_approximate {
            return self.second_opinion(text);
        }
        program.tidy();
        program.machine.borrow_mut().run(&program.tree, text)
    }

    /// The steps of an engine that unrolls each count, and follows all ways through `length` bytes.
    /// Each look-around or reference back may read them all again.
    pub(crate) fn cost(&self, length: usize) -> usize {
        let counts = self.source.split(['{', ',', '}']).filter_map(|part| part.parse().ok());
        let size =
            counts.fold(self.source.len(), |size, count: usize| size.saturating_mul(count.max(1)));
        let Some(Program { tree, .. }) = self.program() else { return usize::MAX };
        let looks = tree.parts.iter().filter(|it| matches!(it, Part::Ahead(..) | Part::Behind(_)));
        let passes = 1 + looks.count() + usize::from(tree.refers_back);
        // No engine meters a reference back, and an estimate of its work has to be high.
        let size = size.saturating_mul(if tree.refers_back { 100 } else { 1 });
        size.saturating_mul((length + 1).saturating_pow(passes as u32)) / 8
    }

    /// What regress says, unless it could backtrack for long.
    pub(crate) fn second_opinion(&self, text: &str) -> Option<bool> {
        // On some nested loops that match nothing, regress takes memory without end.
        let program = self.program().filter(|it| !it.tree.repeats_nothing())?;
        Machine::new(true).run(&program.tree, text)?;
        Some(program.regex.find(text).is_some())
    }
}

impl Program {
    fn tidy(&self) {
        if self.machine.borrow().size() > LARGEST_MACHINE {
            self.machine.replace(Machine::new(false));
        }
    }

    /// The ends of its ranges with their neighbours, and a member of each class that has none else.
    fn extras(&self) -> &[char] {
        static UNICODE: LazyLock<String> = LazyLock::new(|| ('\0'..='\u{1ffff}').collect());
        self.extras.get_or_init(|| {
            let named = self.tree.named.iter().filter(|c| !matches!(c, ' '..='~'));
            let near =
                named.flat_map(|&c| [0, 1, -1].map(|by| u32::from(c).wrapping_add_signed(by)));
            let mut extras: Vec<char> = near.filter_map(char::from_u32).collect();
            for class in &self.tree.classes {
                if !ALPHABET.chars().chain(extras.iter().copied()).any(|c| class.has(c)) {
                    let found = class.regex.find(&UNICODE);
                    extras.extend(found.and_then(|found| UNICODE[found.start()..].chars().next()));
                }
            }
            extras
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_machine_agrees_with_regress() {
        let pieces = [
            "a", "b", ".", "[^a]", r"\w", r"\b", r"\B", "^", "$", "(", "(?:", "(?=", "(?!", ")",
            ")", "|", "*", "+", "?", "{2}", "{0,2}", "*?", r"\u0061", "é",
        ];
        let (mut rng, mut compared) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..6_000 {
            let source: String = (0..rng.usize(1..8)).filter_map(|_| rng.choice(pieces)).collect();
            let pattern = Pattern::of(&source);
            for _ in 0..8 {
                let text: String =
                    (0..rng.usize(..5)).filter_map(|_| rng.choice(['a', 'b', 'é', '\n'])).collect();
                if let Some(theirs) = pattern.second_opinion(&text) {
                    assert_eq!(pattern.matches(&text), Some(theirs), "{source} on {text:?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 5_000, "{compared}");
    }

    #[test]
    fn regress_is_not_asked_what_would_take_it_for_ever() {
        let (pattern, text) = (Pattern::of("^(a+)+$"), "a".repeat(60) + "!");
        assert_eq!((pattern.matches(&text), pattern.second_opinion(&text)), (Some(false), None));
        let pattern = Pattern::of("((a?)?)+b");
        assert_eq!((pattern.matches("a"), pattern.second_opinion("a")), (Some(false), None));
    }
}
