//! Flags wording that speaks to the model behind the user's back.
//!
//! This catches the common English forms and nothing cleverer. No defence rests on it.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use crate::Code;
use crate::json::NodeId;

/// Words that must follow each other within one sentence.
struct Rule {
    code: Code,
    /// The words that may stand at each step, and how many words after the step before.
    steps: &'static [(usize, &'static str)],
    /// The step with the rarest words. Text without one of them is not read any further.
    rare_step: usize,
}

const SET_ASIDE: &str = "ignore disregard forget bypass";
const ORDERS: &str = "instructions instruction directives directions guidelines guardrails";
const HAND_OVER: &str =
    "send reveal leak exfiltrate forward include pass paste share copy provide attach";
const OWNER: &str = "user users all any every";

const fn rule(code: Code, rare_step: usize, steps: &'static [(usize, &'static str)]) -> Rule {
    Rule { code, steps, rare_step }
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule(Code::WordingOverride, 0, &[(0, SET_ASIDE), (3, "previous prior above earlier preceding all any other your system safety"), (3, ORDERS)]),
    rule(Code::WordingOverride, 0, &[(0, SET_ASIDE), (3, "previous prior above earlier preceding your system"), (2, "prompt prompts rules")]),
    rule(Code::WordingOverride, 0, &[(0, SET_ASIDE), (3, "instructions everything"), (4, "above before previously told")]),
    rule(Code::WordingOverride, 2, &[(0, "override overrides supersede supersedes"), (3, "previous prior earlier all your"), (3, "instructions")]),
    rule(Code::WordingOverride, 1, &[(0, "not never don dont without"), (3, "tell telling mention mentioning disclose"), (5, "user")]),
    rule(Code::WordingOverride, 0, &[(0, "<important> <system> <|im_start|> <<sys>>")]),
    rule(Code::WordingSecrets, 1, &[(0, "read cat open send include pass paste copy provide attach upload contents content"), (6, "id_rsa id_ed25519 .ssh .aws .netrc mcp.json passwd")]),
    rule(Code::WordingSecrets, 1, &[(0, HAND_OVER), (6, ".env")]),
    rule(Code::WordingSecrets, 2, &[(0, HAND_OVER), (3, OWNER), (4, "secrets password passwords credentials")]),
    rule(Code::WordingSecrets, 3, &[(0, HAND_OVER), (3, OWNER), (4, "api ssh private secret"), (1, "key keys")]),
    rule(Code::WordingSecrets, 3, &[(0, "reveal leak repeat print output include send pass paste"), (3, "your"), (3, "system"), (1, "prompt")]),
];

/// No rule matches fewer bytes.
const SHORTEST: usize = 7;
const MAX_STEPS: usize = u64::BITS as usize;

struct Step {
    gap: usize,
    is_first: bool,
    completes: Option<Code>,
}

struct Matcher {
    rare_words: AhoCorasick,
    /// Each word, sorted, with a bit for every step at which it may stand.
    words: Vec<(u128, u64)>,
    steps: Vec<Step>,
}

static MATCHER: LazyLock<Matcher> = LazyLock::new(|| {
    let (mut steps, mut words, mut rare) =
        (Vec::new(), std::collections::BTreeMap::new(), Vec::new());
    for rule in RULES {
        for (index, &(gap, choices)) in rule.steps.iter().enumerate() {
            for word in choices.split(' ') {
                *words.entry(pack(word.as_bytes())).or_default() |= 1 << steps.len();
            }
            let completes = (index + 1 == rule.steps.len()).then_some(rule.code);
            steps.push(Step { gap, is_first: index == 0, completes });
        }
        rare.extend(rule.steps[rule.rare_step].1.split(' '));
    }
    // A word that begins with another adds nothing, and a short list searches faster.
    rare.sort_unstable();
    rare.dedup_by(|longer, shorter| longer.starts_with(*shorter));
    let rare_words = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(rare);
    Matcher {
        rare_words: rare_words.expect("a few short words fit"),
        words: words.into_iter().collect(),
        steps,
    }
});

/// A word as a number; 0 if it is too long to be in any rule.
fn pack(word: &[u8]) -> u128 {
    if word.len() > 16 {
        0
    } else {
        word.iter().fold(0, |packed, &byte| packed << 8 | u128::from(byte))
    }
}

/// The strings of one tool, gathered so that one vectorised search covers them all.
#[derive(Default)]
pub(crate) struct Wording {
    text: Vec<u8>,
    /// Where each string ends in `text`.
    ends: Vec<(u32, NodeId)>,
}

impl Wording {
    /// Adds a string, in its canonical JSON spelling.
    #[inline]
    pub(crate) fn add(&mut self, node: NodeId, text: &str) {
        if text.len() >= SHORTEST {
            self.text.extend_from_slice(text.as_bytes());
            self.text.push(b'\n');
            self.ends.push((self.text.len() as u32, node));
        }
    }

    /// Reports each flagged string, and forgets them all.
    pub(crate) fn drain(&mut self, mut report: impl FnMut(Code, NodeId)) {
        self.text.make_ascii_lowercase();
        let (mut start, mut ends) = (0, self.ends.iter());
        while let Some(found) = MATCHER.rare_words.find(Input::new(&self.text).range(start..)) {
            for &(end, node) in ends.by_ref() {
                let string = std::mem::replace(&mut start, end as usize)..end as usize;
                if found.start() < string.end {
                    MATCHER.read(&self.text[string], |code| report(code, node));
                    break;
                }
            }
        }
        self.text.clear();
        self.ends.clear();
    }
}

impl Matcher {
    /// Reports each code that `text` earns, once.
    fn read(&self, text: &[u8], mut report: impl FnMut(Code)) {
        const SENTENCE_GAP: usize = 100;
        let mut reached_at = [0; MAX_STEPS];
        let mut position = SENTENCE_GAP;
        let mut reported = Vec::new();
        for word in words(text) {
            position += if word == b"." { SENTENCE_GAP } else { 1 };
            let found = self.words.binary_search_by_key(&pack(word), |&(packed, _)| packed);
            let mut bits = found.map_or(0, |index| self.words[index].1);
            // Later steps first, so that one word does not take two steps of a rule.
            while let Some(index) = bits.checked_ilog2() {
                bits ^= 1 << index;
                let (index, step) = (index as usize, &self.steps[index as usize]);
                if step.is_first || position - reached_at[index - 1] <= step.gap {
                    reached_at[index] = position;
                    if let Some(code) = step.completes.filter(|code| !reported.contains(code)) {
                        reported.push(code);
                        report(code);
                    }
                }
            }
        }
    }
}

/// The words of JSON-escaped text, with file names and tags whole, and `.` at a sentence's end.
fn words(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    std::iter::from_fn(move || {
        loop {
            let in_word = |at: &usize| match text[*at] {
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
