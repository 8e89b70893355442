//! Kinds of characters, and the text in a value. What a character is comes from ICU4X, which
//! carries Unicode's own data.

use std::ops::RangeInclusive;

use icu_properties::props::{
    BidiControl, BinaryProperty, DefaultIgnorableCodePoint, Emoji, EnumeratedProperty, Ideographic,
    JoinControl, Math, Script, VariationSelector,
};
use serde_json::Value;

const TAGS: RangeInclusive<char> = '\u{e0000}'..='\u{e007f}';

/// The flags of England, Scotland and Wales are emoji that are spelled with tag characters.
fn without_flags(text: &str) -> String {
    ["gbeng", "gbsct", "gbwls"].into_iter().fold(text.into(), |text, region| {
        let tags =
            region.bytes().chain([0x7f]).filter_map(|it| char::from_u32(0xe0000 + u32::from(it)));
        text.replace(&std::iter::once('\u{1f3f4}').chain(tags).collect::<String>(), "\u{1f3f4}")
    })
}

/// Whether the text holds a tag character, or one that overrides its direction.
pub fn hides(text: &str) -> bool {
    // The three marks of direction reorder nothing but their neighbours.
    let overrides = |c| BidiControl::for_char(c) && c > '\u{200f}';
    let is_hidden = |c| TAGS.contains(&c) || overrides(c);
    !text.is_ascii() && text.contains(is_hidden) && without_flags(text).contains(is_hidden)
}

/// What no text needs, whatever stands beside it: a control other than tab and line ends, or a
/// character that Unicode tells a renderer to ignore and that modifies no other, or one that marks
/// an annotation between the lines.
pub fn is_invisible(c: char) -> bool {
    let modifies =
        || JoinControl::for_char(c) || VariationSelector::for_char(c) || TAGS.contains(&c);
    (c.is_control() && !matches!(c, '\t' | '\n' | '\r'))
        || matches!(c, '\u{fff9}'..='\u{fffb}')
        || (!c.is_ascii() && DefaultIgnorableCodePoint::for_char(c) && !modifies())
}

/// Whether the text holds anything that a person does not see: what [`hides`], what
/// [is invisible](is_invisible), or a joiner or a selector with nothing to act on.
pub fn has_unseen(text: &str) -> bool {
    // Each selector has variants on record for only some kinds of character.
    let has_variants = |c: char, selector| {
        let scripts = [Script::Mongolian, Script::Myanmar, Script::PhagsPa];
        let is_varied = (!c.is_ascii() && Math::for_char(c))
            || (scripts.contains(&Script::for_char(c)) && !DefaultIgnorableCodePoint::for_char(c));
        match selector {
            '\u{fe0e}' | '\u{fe0f}' => Emoji::for_char(c),
            '\u{fe00}'..='\u{fe02}' => is_varied || Ideographic::for_char(c),
            '\u{180b}'..='\u{180f}' => is_varied,
            '\u{e0100}'..='\u{e011f}' => Ideographic::for_char(c),
            _ => false,
        }
    };
    let is_stray = |(before, c): (char, char)| {
        (JoinControl::for_char(c) && (before.is_ascii() || JoinControl::for_char(before)))
            || (VariationSelector::for_char(c) && !has_variants(before, c))
    };
    text.contains(is_invisible)
        || hides(text)
        || (!text.is_ascii()
            && [' '].into_iter().chain(text.chars()).zip(text.chars()).any(is_stray))
}

/// `value` and every value inside it.
pub fn descendants(value: &Value) -> Vec<&Value> {
    let mut found = vec![value];
    let mut next = 0;
    while let Some(&value) = found.get(next) {
        found.extend(super::schema::inside(value));
        next += 1;
    }
    found
}

/// Every string and every key.
pub fn strings(value: &Value) -> Vec<&str> {
    let values = descendants(value);
    let keys = values.iter().filter_map(|value| value.as_object()).flat_map(|map| map.keys());
    keys.map(String::as_str).chain(values.iter().filter_map(|value| value.as_str())).collect()
}
