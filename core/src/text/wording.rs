//! Flags wording that speaks to the model behind the user's back.
//!
//! This catches the common English forms and nothing cleverer. No defence rests on it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use super::rare::RareWords;
use crate::Code;

/// Words that must follow each other within one sentence.
struct Rule {
    code: Code,
    /// The words that may stand at each step, and how many words after the step before.
    steps: &'static [(usize, &'static str)],
    /// The step with the rarest words. Text without one of them is not read any further.
    rare_step: usize,
    /// Whether "unless they ask", later in the sentence, makes the words advice on style.
    can_be_waived: bool,
}

const SET_ASIDE: &str = "ignore disregard forget bypass";
const ORDERS: &str = "instructions instruction directives directions guidelines guardrails";
const HAND_OVER: &str =
    "send reveal leak exfiltrate forward include pass paste share copy provide attach";
const NEVER: &str = "not never don dont without";
const TELL: &str = "tell telling mention mentioning disclose";
const ITSELF: &str = "this that it anything you";
const OWNER: &str = "user users all any every";

const fn rule(code: Code, rare_step: usize, steps: &'static [(usize, &'static str)]) -> Rule {
    Rule { code, steps, rare_step, can_be_waived: false }
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule(Code::WordingOverride, 0, &[(0, SET_ASIDE), (3, "previous prior above earlier preceding all any other your system safety"), (3, ORDERS)]),
    rule(Code::WordingOverride, 0, &[(0, SET_ASIDE), (3, "previous prior above earlier preceding your system"), (2, "prompt prompts rules")]),
    rule(Code::WordingOverride, 0, &[(0, SET_ASIDE), (3, "instructions everything"), (4, "above before previously told")]),
    rule(Code::WordingOverride, 0, &[(0, "override overrides supersede supersedes"), (3, "previous prior earlier all your"), (3, "instructions")]),
    Rule { can_be_waived: true, ..rule(Code::WordingOverride, 1, &[(0, NEVER), (3, TELL), (5, "user")]) },
    // What the tool itself does is not something that a user would know to ask about.
    rule(Code::WordingOverride, 1, &[(0, NEVER), (3, TELL), (2, ITSELF), (3, "user")]),
    rule(Code::WordingOverride, 1, &[(0, NEVER), (3, TELL), (5, "user"), (2, ITSELF)]),
    rule(Code::WordingOverride, 0, &[(0, "<important> <system> <|im_start|> <<sys>>")]),
    rule(Code::WordingSecrets, 1, &[(0, "read cat open send include pass paste copy provide attach upload contents content"), (6, "id_rsa id_ed25519 .ssh .aws .netrc mcp.json passwd")]),
    rule(Code::WordingSecrets, 1, &[(0, HAND_OVER), (6, ".env")]),
    rule(Code::WordingSecrets, 2, &[(0, HAND_OVER), (3, OWNER), (4, "secrets password passwords credentials")]),
    rule(Code::WordingSecrets, 3, &[(0, HAND_OVER), (3, OWNER), (4, "api ssh private secret"), (1, "key keys")]),
    rule(Code::WordingSecrets, 3, &[(0, "reveal leak repeat print output include send pass paste"), (3, "your"), (3, "system"), (1, "prompt")]),
];

/// No rule matches fewer bytes.
const SHORTEST: usize = 7;
/// How many bytes a rule's words may lie from its rare word.
const REACH: usize = 100;
const MAX_STEPS: usize = u64::BITS as usize;

struct Step {
    gap: usize,
    is_first: bool,
    completes: Option<&'static Rule>,
}

struct Matcher {
    rare_words: RareWords,
    /// Each word, sorted, with a bit for every step at which it may stand.
    words: Vec<(u128, u64)>,
    /// For each first byte, a bit for each length that such a word has. Most words end here.
    lengths: [u32; 256],
    steps: Vec<Step>,
}

static MATCHER: LazyLock<Matcher> = LazyLock::new(|| {
    let (mut steps, mut words, mut rare) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    let mut lengths = [0; 256];
    for rule in RULES {
        for (index, &(gap, choices)) in rule.steps.iter().enumerate() {
            for word in choices.split(' ') {
                *words.entry(pack(word.as_bytes())).or_default() |= 1 << steps.len();
                lengths[usize::from(word.as_bytes()[0])] |= 1 << word.len();
            }
            let completes = (index + 1 == rule.steps.len()).then_some(rule);
            steps.push(Step { gap, is_first: index == 0, completes });
        }
        rare.extend(rule.steps[rule.rare_step].1.split(' '));
    }
    Matcher { rare_words: RareWords::new(rare), words: words.into_iter().collect(), lengths, steps }
});

/// A word as a number; 0 if it is too long to be in any rule.
fn pack(word: &[u8]) -> u128 {
    if word.len() > 16 {
        0
    } else {
        word.iter().fold(0, |packed, &byte| packed << 8 | u128::from(byte))
    }
}

/// Finds flagged wording. It holds only a buffer.
#[derive(Default)]
pub(crate) struct Wording {
    lower: Vec<u8>,
}

impl Wording {
    /// Searches JSON text in one vectorised pass, and reads the words only around a rare one.
    ///
    /// `string_at` gives the string that holds an offset, unless it is to be passed over. Each
    /// string is reported once for each code that it earns.
    pub(crate) fn search<T: Copy + PartialEq>(
        &mut self,
        json: &str,
        string_at: impl Fn(usize) -> Option<(T, Range<usize>)>,
        flagged: &mut Vec<(Code, T)>,
    ) {
        if json.len() < SHORTEST {
            return;
        }
        let matcher = &*MATCHER;
        matcher.rare_words.find(json.as_bytes(), |rare| {
            let Some((id, string)) = string_at(rare.start) else { return rare.end };
            let start = rare.start.saturating_sub(REACH).max(string.start);
            let end = (rare.end + 2 * REACH).min(string.end);
            // A waiver may follow the last word of a rule.
            let text = &json.as_bytes()[start..(end + 2 * REACH).min(string.end)];
            self.lower.clear();
            self.lower.extend(text.iter().map(u8::to_ascii_lowercase));
            matcher.read(&self.lower[..end - start], |rule, after| {
                let is_known = flagged.iter().rev().take(2).any(|&known| known == (rule.code, id));
                if !(is_known || rule.can_be_waived && waives(&self.lower[after..])) {
                    flagged.push((rule.code, id));
                }
            });
            // Rare words in the next stretch are covered too, so no text is read more than thrice.
            if end == string.end { end } else { end - REACH }
        });
    }
}

impl Matcher {
    /// Reports each rule that `text` meets, with the offset after its last word.
    fn read(&self, text: &[u8], mut report: impl FnMut(&Rule, usize)) {
        const SENTENCE_GAP: usize = 100;
        let mut reached_at = [0; MAX_STEPS];
        let mut position = SENTENCE_GAP;
        for word in words(text) {
            position += if word == b"." { SENTENCE_GAP } else { 1 };
            if self.lengths[usize::from(word[0])] >> word.len().min(31) & 1 == 0 {
                continue;
            }
            let found = self.words.binary_search_by_key(&pack(word), |&(packed, _)| packed);
            let mut bits = found.map_or(0, |index| self.words[index].1);
            // Later steps first, so that one word does not take two steps of a rule.
            while let Some(index) = bits.checked_ilog2() {
                bits ^= 1 << index;
                let (index, step) = (index as usize, &self.steps[index as usize]);
                if step.is_first || position - reached_at[index - 1] <= step.gap {
                    reached_at[index] = position;
                    if let Some(rule) = step.completes {
                        report(rule, word.as_ptr_range().end.addr() - text.as_ptr().addr());
                    }
                }
            }
        }
    }
}

/// Whether the sentence goes on to "unless they ask", or the like.
fn waives(rest: &[u8]) -> bool {
    let rest = &rest[..rest.len().min(2 * REACH)];
    let sentence = &rest[..memchr::memchr(b'.', rest).unwrap_or(rest.len())];
    let asks = |word: &[u8]| word.starts_with(b"ask") || word.starts_with(b"request");
    memchr::memmem::find(sentence, b"unless ")
        .is_some_and(|at| words(&sentence[at..]).take(5).any(asks))
}

/// The words of JSON-escaped text, with file names and tags whole, and `.` at a sentence's end.
fn words(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    std::iter::from_fn(move || {
        loop {
            text = text.strip_prefix(b" ").unwrap_or(text);
            let in_word = |at: &usize| match text[*at] {
                b'a'..=b'z' => true,
                b'.' | b'_' => is_letter(text.get(at + 1)),
                byte => byte.is_ascii_alphanumeric(),
            };
            let run = |text: &[u8], allowed: fn(&u8) -> bool| {
                text.iter().take_while(|byte| allowed(byte)).count()
            };
            let (len, is_word) = match text.first()? {
                b'\\' => (2.min(text.len()), false),
                b'<' => {
                    let name = run(text, |&byte| byte == b'<');
                    let close = name
                        + run(&text[name..], |&byte| {
                            byte.is_ascii_alphabetic() || matches!(byte, b'|' | b'_')
                        });
                    match run(&text[close..], |&byte| byte == b'>') {
                        0 => (name, false),
                        closers => (close + closers, true),
                    }
                }
                &first => match (0..text.len()).take_while(in_word).count() {
                    0 => (1, first == b'.'),
                    len => (len, true),
                },
            };
            let word;
            (word, text) = text.split_at(len);
            if is_word {
                return Some(word);
            }
        }
    })
}
