//! What has been learnt from the code under test.

use std::sync::OnceLock;

use super::Number;
use super::harvest::Harvest;
use super::words::keywords_in;
use crate::choices::{Choices, hash, mix};

static CONSTANTS: OnceLock<Constants> = OnceLock::new();

/// Each with its hash.
struct Constants {
    words: Vec<(u64, String)>,
    characters: Vec<(u64, char)>,
    numbers: Vec<(u64, Number)>,
    /// The keywords of JSON Schema on each line that has any.
    lines: Vec<Vec<&'static str>>,
}

/// Harvests the strings and numbers of the code under test, which is Rust, Python or JavaScript.
///
/// From then on they are drawn as names, text and values, and as lengths, counts and depths, with
/// their neighbours on both sides. Only the first call in a process counts.
///
/// ```
/// use toolsieve_generators::Choices;
///
/// toolsieve_generators::learn([r#"if name == "tenant" and len(items) > 3 * 259: fail()"#]);
/// let mut choices = Choices::from_seed(1);
/// assert!((0..200).any(|_| choices.name() == "tenant"));
/// assert!((0..200).any(|_| choices.size(5_000) == 778));
/// ```
pub fn learn<S: AsRef<str>>(sources: impl IntoIterator<Item = S>) {
    CONSTANTS.get_or_init(|| {
        let (mut harvest, mut lines) = (Harvest::default(), Vec::new());
        for source in sources {
            harvest.add(source.as_ref());
            lines.extend(source.as_ref().lines().map(keywords_in).filter(|it| !it.is_empty()));
        }
        let numbers = harvest.numbers.iter();
        let numbers = numbers.filter_map(|it| Some((hash(it.as_bytes()), Number::parse(it)?)));
        harvest.characters.sort();
        let each = harvest.characters.chunk_by(char::eq).flat_map(|same| (0..).zip(same));
        Constants {
            lines,
            characters: each.map(|(time, &c)| (mix(time << 32 | u64::from(c)), c)).collect(),
            // The smallest numbers are drawn often enough anyway.
            numbers: numbers.filter(|(_, it)| it.as_size().is_none_or(|it| it > 3)).collect(),
            words: harvest.words.into_iter().map(|it| (hash(it.as_bytes()), it)).collect(),
        }
    });
}

impl Choices<'_> {
    /// A keyword from each of a few lines in a row, which most likely work on one thing.
    pub(crate) fn learnt_keywords(&mut self) -> Vec<&'static str> {
        let lines = CONSTANTS.get().map_or(&[][..], |it| &it.lines);
        let end = self.below(lines.len() + 3) + 1;
        let near = &lines[end.saturating_sub(6)..end.min(lines.len())];
        near.iter().map(|line| self.pick(line)).collect()
    }

    pub(crate) fn learnt_word(&mut self) -> Option<&'static str> {
        self.learnt(|constants| &constants.words, |_| true).map(String::as_str)
    }

    pub(crate) fn learnt_character(&mut self) -> Option<char> {
        self.learnt(|constants| &constants.characters, |_| true).copied()
    }

    pub(crate) fn learnt_number(&mut self, suits: impl Fn(&Number) -> bool) -> Option<Number> {
        self.learnt(|constants| &constants.numbers, suits).copied()
    }

    /// Rendezvous hashing: a saved input keeps its meaning when other constants come or go.
    fn learnt<T>(
        &mut self,
        among: fn(&Constants) -> &Vec<(u64, T)>,
        suits: impl Fn(&T) -> bool,
    ) -> Option<&'static T> {
        let point = self.below(1 << 14) as u64;
        let suitable = among(CONSTANTS.get()?).iter().filter(|(_, it)| suits(it));
        suitable.max_by_key(|(hash, _)| mix(hash ^ point)).map(|(_, it)| it)
    }
}

#[test]
fn literals_are_harvested_from_each_language() {
    let mut harvest = Harvest::default();
    harvest.add("fn f<'a>(x: &'a str) { x == \"a\\u{2028}\" && n > 16 * 1_024usize }\n// 99 'no'");
    harvest.add("if key in ('$id', \"it's\") or abs(x) < 1e-9: return 2**53");
    harvest.add("const cut = text.slice(0x40, 1 << 7) + `x-`, utf8 = 0.25, ends = ['/', '/'];");
    assert_eq!(harvest.characters, ['/', '/']);
    assert_eq!(Vec::from_iter(harvest.words), ["$id", "a\u{2028}", "it's", "x-"]);
    for number in ["16384", "0.000000001", "9007199254740992", "64", "128", "0.25"] {
        assert!(harvest.numbers.contains(number), "{number}");
    }
    assert!(!harvest.numbers.contains("99") && !harvest.numbers.contains("8"));
}
