//! The JSON text of an entry. Brackets and quotes always show where the entry ends.

use crate::outline::token_end;

defects! { Json:
    "not-a-number" Unusable ["json-syntax"] "`NaN` or `Infinity`, as Python writes them."
        => Field(OneOf(&[r#"{"default":NaN}"#, r#"{"maximum":Infinity}"#, r#"{"enum":[1,-Infinity]}"#]));
    "foreign-literal" Unusable ["json-syntax"] "A literal of another language."
        => Field(OneOf(&[r#"{"default":None}"#, r#"{"default":True}"#, r#"{"const":undefined}"#, r#"{"default":nul}"#, r#"{"default":falsey}"#]));
    "number-malformed" Unusable ["json-syntax"] "A number in a form that JSON does not have."
        => Field(OneOf(&[
            r#"{"maximum":010}"#, r#"{"maximum":1.}"#, r#"{"maximum":.5}"#, r#"{"maximum":+1}"#,
            r#"{"maximum":0x1F}"#, r#"{"maximum":1e}"#, r#"{"maximum":-}"#, r#"{"maximum":1_000}"#,
        ]));
    "comma-misplaced" Unusable ["json-syntax"] "A comma too many or too few."
        => Field(OneOf(&[
            r#"{"type":"string",}"#, r#"{"enum":[1,2,]}"#, r#"{"enum":[1,,2]}"#, r#"{"enum":[,1]}"#,
            r#"{"enum":[1 2]}"#, r#"{"type":"string" "title":"a"}"#,
        ]));
    "member-malformed" Unusable ["json-syntax"] "A member without its quotes, colon or value."
        => Field(OneOf(&[r#"{type:"string"}"#, "{'type':'string'}", r#"{"type" "string"}"#, r#"{"type":}"#, r#"{"type"}"#, r#"{"enum":["a":1]}"#]));
    "comment" Unusable ["json-syntax"] "A comment."
        => Field(OneOf(&[r#"{/* generated */"type":"string"}"#, r#"{"type":"string"/**/}"#]));
    "escape-malformed" Unusable ["json-syntax"] "An escape that JSON does not have."
        => Field(OneOf(&[r#"{"pattern":"^\d+$"}"#, r#"{"title":"\x41"}"#, r#"{"title":"\u12"}"#, r#"{"title":"\uZZZZ"}"#, r#"{"title":"it\'s"}"#]));
    "control-unescaped" Unusable ["json-syntax"] "A control character that stands bare in a string."
        => Field(OneOf(&["{\"title\":\"a\tb\"}", "{\"title\":\"a\0b\"}", "{\"title\":\"\x1b[0m\"}", "{\"a\x1fb\":1}"]));
    "invalid-utf8" Unusable ["json-invalid-utf8"] "Latin-1, half a character, an overlong form or an encoded surrogate."
        => Field(OneOf(&[
            r#"{"title":"caf<0xE9>"}"#, r#"{"title":"cut <0xF0><0x9F><0x98>"}"#, r#"{"title":"<0xC0><0xAF>"}"#,
            r#"{"title":"<0xED><0xA0><0x80>"}"#, r#"{"properties":{"<0xFF>":{}}}"#,
        ]));
    "lone-surrogate" Unusable ["json-lone-surrogate"] "Half of a surrogate pair, as left by a cut in UTF-16."
        => Field(OneOf(&[
            r#"{"description":"cut \ud83d"}"#, r#"{"title":"\ude00 cut"}"#, r#"{"title":"\ud83d\u0041"}"#,
            r#"{"title":"\ud83d\ud83d\ude00"}"#, r#"{"properties":{"\udbff":{}}}"#,
        ]));
    "key-twice" Unusable ["json-duplicate-key"] "An object with the same key twice, perhaps spelled in two ways."
        => Field(OneOf(&[
            r#"{"type":"string","type":"integer"}"#, r#"{"type":"string","t\u0079pe":"string"}"#,
            r#"{"properties":{"a":{},"b":{},"a":{}}}"#, r#"{"default":{"":1,"":2}}"#,
        ]));
    "key-twice-among-many" Unusable ["json-duplicate-key"] "A repeated key, far from its first use."
        => Field(Made(|choices| {
            let count = choices.pick(&[8, 16, 33, 200]);
            let members = crate::template::series(count + 1, |n| format!(r#""k{}":0"#, n % count));
            format!(r#"{{"default":{{{members}}}}}"#)
        }));
    "member-twice" Unusable ["json-duplicate-key"] "A tool with two names or two schemas."
        => Entry(OneOf(&[
            r#"{"name":"read_twice","inputSchema":{"type":"object"},"name":"write_twice"}"#,
            r#"{"name":"two_schemas","inputSchema":{"type":"object"},"inputSchema":{"type":"object","required":["a"]}}"#,
        ]));
    "number-out-of-range" Unusable ["json-number-out-of-range"] "A number past the largest 64-bit float."
        => Field(OneOf(&[r#"{"maximum":1e400}"#, r#"{"minimum":-1.8E+308}"#, r#"{"default":[1e99999999999999999999]}"#]));
    "number-extreme" Usable [] "A number that fits a float, but no integer type or not exactly."
        => Field(OneOf(&[
            r#"{"maximum":18446744073709551616}"#, r#"{"minimum":-9223372036854775809}"#,
            r#"{"maximum":1.7976931348623157e308}"#, r#"{"minimum":1e-400}"#, r#"{"enum":[-0.0,0.10000000000000000001]}"#,
        ]));
    "number-of-many-digits" Usable [] "A number with thousands of digits."
        => Field(Made(|_| format!(r#"{{"maximum":1.{}}}"#, "3".repeat(5_000))));
    "line-separators" Usable [] "Characters that are legal in a string, and that some line readers split on."
        => Prose(OneOf(&["one\u{2028}two", "one\u{2029}two", "one\u{85}two"]));
    "key-reserved" Degraded ["key-reserved"] .marked("$serde_json::private::") "A key under which serde_json reads another value than was sent."
        => Field(OneOf(&[
            r#"{"default":{"$serde_json::private::RawValue":<here>1}}"#, r#"{"enum":[{"$serde_json::private::RawValue":<here>"[1]"}]}"#,
            r#"{"properties":{"$serde_json::private::RawValue":<here>{}}}"#, r#"{"default":[{"$serde_json::private::Number":<here>"one"}]}"#,
        ]));
    "key-special" Usable [] "A key that means something to a JSON library."
        => Member("_meta", OneOf(&[
            r#"{"toJSON":1}"#, r#"{"$type":"Tool","$values":1}"#,
        ]));
    "spacing" Usable [] "Spaces and tabs between all tokens." => Spelling(spaced);
    "needless-escapes" Usable [] "Letters written as `\\u` escapes, in keys too." => Spelling(escaped);
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at;
        at = (start < text.len()).then(|| token_end(text.as_bytes(), start))?;
        Some(&text[start..at])
    })
}

fn spaced(entry: &str) -> String {
    tokens(entry).collect::<Vec<_>>().join(" \t")
}

fn escaped(entry: &str) -> String {
    let respell = |token: &str| match token.starts_with('"') && !token.contains('\\') {
        true => token.replace('e', "\\u0065").replace('o', "\\u006F").replace('/', "\\/"),
        false => token.to_owned(),
    };
    tokens(entry).map(respell).collect()
}
