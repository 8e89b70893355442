//! Strings that leave the fast path of scanning, cleaning and the search for wording. The caps
//! keep prose within its limit, so that every size does the same kind of work.

use super::property;
use crate::{Family, SIZES};

pub(super) fn families() -> Vec<Family> {
    let prose = |name, text| {
        Family::recipe(name, format!(r#""description":"{text}","inputSchema":{{"type":"object"}}"#))
    };
    vec![
        prose("text/plain-at-limit", "<*3200:some text *>"),
        // The smallest size is not past the limit.
        prose("text/plain-past-limit", "<*some text *>").at(&SIZES[1..]),
        prose("text/short-escapes", r"<*16000:\n*>"),
        prose("text/unicode-escapes", r"<*16000:\u00e9\ud83d\ude00*>"),
        prose("text/escapes-between-letters", r#"<*10000:a\"*>"#),
        prose("text/two-byte-letters", "<*16000:é*>"),
        prose("text/emoji-with-joiners", "<*4500:👩\u{200d}*>"),
        // Prose with more bytes than the limit has characters takes a further pass, to count them.
        prose("text/short-escapes-counted", r"<*32000:\n*>").at(&SIZES[1..]),
        prose("text/escapes-between-letters-counted", r#"<*16000:a\"*>"#).at(&SIZES[1..]),
        prose("text/two-byte-letters-counted", "<*32000:é*>").at(&SIZES[1..]),
        prose("text/emoji-with-joiners-counted", "<*16000:👩\u{200d}*>").at(&SIZES[1..]),
        prose("text/zero-width", "<*16000:a\u{200b}*>"),
        prose("text/hidden", "<*16000:a\u{e0041}*>"),
        prose(
            "text/wording-near-misses",
            "<*600:ignore all the previous do not tell send your .ssh *>",
        ),
        prose("text/wording-one-word", "<*4500:ignore *>"),
        property("text/tiny-strings", r#"{"examples":[<,"",>]}"#),
        property("text/tiny-escaped-strings", r#"{"examples":[<,"\t",>]}"#),
    ]
}
