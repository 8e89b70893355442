//! Edits that make one thing large, since a limit or a cost shows only at some size.

use fastrand::Rng;

use super::document::Document;
use super::pick_schema;
use super::vocabulary::pick;

/// Lengthens a string, mostly one of prose, towards the limits on text.
pub(super) fn stretch(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = match rng.bool() {
        true => doc.pick(rng, |place| doc.key(place) == b"description")?,
        false => doc.pick_opening(rng, b'"')?,
    };
    let at = place.value.start + 1;
    let chars = (1 << rng.u8(3..11)) + rng.usize(..3) - 1;
    let unit = rng.choice(["a", "a", "é", "a ", "😀", "aé€", "€aa"])?;
    Some(doc.replace(at..at, &[String::from_iter(unit.chars().cycle().take(chars)).as_bytes()]))
}

/// Puts zeros after a digit: of a bound, of a count in a pattern, or of anything else.
pub(super) fn magnify(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let last_digit = |place: &_| doc.value(place).iter().rposition(u8::is_ascii_digit);
    let is_scalar = |place: &_| !matches!(doc.value(place).first(), Some(b'{' | b'['));
    let place = doc.pick(rng, |place| is_scalar(place) && last_digit(place).is_some())?;
    let at = place.value.start + last_digit(place)? + 1;
    Some(doc.replace(at..at, &[&b"000000"[rng.usize(..6)..]]))
}

/// Gives a schema data that is deep and wide. Only there is any JSON at all passed on.
pub(super) fn add_data(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let (open, close) = rng.choice([("[", "]"), ("[", "]"), (r#"{"":"#, "}")])?;
    let [depth, width] = [1 << rng.u8(..6), 1 << rng.u8(..6)];
    let (open, close) = (open.repeat(depth), close.repeat(depth));
    let item = [open.as_bytes(), pick("value", rng), close.as_bytes()].concat();
    let keyword = rng.choice(["default", "const", "enum", "examples"])?;
    let member = [b"\"", keyword.as_bytes(), b"\":[", &vec![item; width].join(&b','), b"]"];
    Some(doc.insert(pick_schema(doc, rng)?, &member.concat()))
}
