//! The mutator's words, read from libFuzzer's dictionary so that there is one list of them.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;

static WORDS: LazyLock<HashMap<&str, Vec<Vec<u8>>>> = LazyLock::new(|| {
    let mut words: HashMap<_, Vec<_>> = HashMap::new();
    let lines = include_str!("../../list.dict").lines();
    for (name, quoted) in
        lines.filter(|line| !line.starts_with('#')).filter_map(|l| l.split_once('='))
    {
        words.entry(name).or_default().push(unescape(&quoted[1..quoted.len() - 1]));
    }
    words
});

/// One of the dictionary's entries that have this name.
pub(super) fn pick(name: &str, rng: &mut Rng) -> &'static [u8] {
    rng.choice(&WORDS[name]).expect("a name has at least one entry")
}

fn unescape(mut text: &str) -> Vec<u8> {
    let mut word = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        word.extend_from_slice(plain.as_bytes());
        let (byte, length) = match escape.strip_prefix('x') {
            Some(hex) => (u8::from_str_radix(&hex[..2], 16).expect("two hex digits"), 3),
            None => (escape.as_bytes()[0], 1),
        };
        word.push(byte);
        text = &escape[length..];
    }
    word.extend_from_slice(text.as_bytes());
    word
}
