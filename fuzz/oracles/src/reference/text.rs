//! Kinds of characters, and the text in a value.

use serde_json::Value;

/// Whether the text holds a tag character, or one that overrides its direction.
pub(crate) fn hides(text: &str) -> bool {
    let is_hidden = |c| matches!(c, '\u{e0000}'..='\u{e007f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // The flags of England, Scotland and Wales are emoji that are spelled with tag characters.
    let without_flag = |text: String, region: &str| {
        let tags =
            region.bytes().chain([0x7f]).filter_map(|it| char::from_u32(0xe0000 + u32::from(it)));
        text.replace(&std::iter::once('\u{1f3f4}').chain(tags).collect::<String>(), " ")
    };
    text.contains(is_hidden)
        && ["gbeng", "gbsct", "gbwls"]
            .into_iter()
            .fold(text.into(), without_flag)
            .contains(is_hidden)
}

/// What prose never needs: a control other than tab and line ends, or a space of no width.
pub(crate) fn is_invisible(c: char) -> bool {
    let control = c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    control || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// `value` and every value inside it.
pub(crate) fn descendants(value: &Value) -> Vec<&Value> {
    let mut found = vec![value];
    let mut next = 0;
    while let Some(&value) = found.get(next) {
        found.extend(super::schema::inside(value));
        next += 1;
    }
    found
}

/// Every string and every key.
pub(crate) fn strings(value: &Value) -> Vec<&str> {
    let values = descendants(value);
    let keys = values.iter().filter_map(|value| value.as_object()).flat_map(|map| map.keys());
    keys.map(String::as_str).chain(values.iter().filter_map(|value| value.as_str())).collect()
}
