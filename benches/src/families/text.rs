//! Strings that leave the fast path of scanning, cleaning and the search for wording.

use super::property;
use crate::Family;

pub(super) fn families() -> Vec<Family> {
    let prose = |name, text| {
        Family::recipe(name, format!(r#""description":"{text}","inputSchema":{{"type":"object"}}"#))
    };
    vec![
        prose("text/plain-at-limit", "«3200×some text »"),
        prose("text/plain-past-limit", "«some text »"),
        prose("text/short-escapes", r"«32000×\n»"),
        prose("text/unicode-escapes", r"«\u00e9\ud83d\ude00»"),
        prose("text/escapes-between-letters", r#"«a\"»"#),
        prose("text/two-byte-letters", "«32000×é»"),
        prose("text/emoji-with-joiners", "«👩\u{200d}»"),
        prose("text/zero-width", "«a\u{200b}»"),
        prose("text/hidden", "«a\u{e0041}»"),
        prose("text/wording-near-misses", "«ignore all the previous do not tell send your .ssh »"),
        prose("text/wording-one-word", "«ignore »"),
        property("text/tiny-strings", r#"{"examples":[‹""›]}"#),
        property("text/tiny-escaped-strings", r#"{"examples":[‹"\t"›]}"#),
    ]
}
