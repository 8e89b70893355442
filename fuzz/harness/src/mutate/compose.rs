//! Edits that bring in composed schemas, whose keywords suit each other, and wide containers.
//!
//! The oracles derive their values from each schema, so the values change along with it.

use fastrand::Rng;
use toolsieve_generators::Composer;

use super::document::Document;
use super::pick_schema;

/// Names that providers respell alike, or cut to the same length.
const NAMES: &[&str] = &[
    "a",
    "b",
    "a.b",
    "a_b",
    "a b",
    "1a",
    "a_name_that_goes_on_and_on_until_no_provider_has_any_room_for_its_end",
    "a_name_that_goes_on_and_on_until_no_provider_has_any_room_for_its_tail",
];

fn composer(rng: &mut Rng) -> Composer {
    let composer = if rng.u8(..3) == 0 { Composer::flawed() } else { Composer::valid() };
    if rng.u8(..3) == 0 { composer } else { composer.focused() }
}

fn tool(rng: &mut Rng) -> Option<String> {
    let (name, input) = (rng.choice(NAMES)?, composer(rng).generate(rng.u64(..)));
    let output = (rng.u8(..6) == 0).then(|| composer(rng).part(rng.u64(..)));
    let output = output.map(|schema| format!(r#","outputSchema":{schema}"#)).unwrap_or_default();
    Some(format!(
        r#"{{"name":"{name}","description":"Looks up a parcel.","inputSchema":{input}{output}}}"#
    ))
}

/// What a fuzzer keeps is mostly broken, and meaning is tested on what is whole.
pub(super) fn start_afresh(_: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    Some(format!("[{}]", tool(rng)?).into())
}

pub(super) fn add_tool(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let is_list = |place: &_| doc.value(place).starts_with(b"[{\"name\"");
    Some(doc.insert(doc.pick(rng, is_list)?, tool(rng)?.as_bytes()))
}

pub(super) fn replace_schema(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = pick_schema(doc, rng)?;
    let is_map = matches!(doc.key(place), b"inputSchema" | b"properties" | b"$defs");
    let part = (!is_map).then(|| composer(rng).part(rng.u64(..)))?;
    Some(doc.replace(place.value.clone(), &[part.as_bytes()]))
}

/// Has a further schema apply in the place of one that is there.
pub(super) fn merge_part(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = pick_schema(doc, rng).filter(|place| doc.key(place) != b"properties")?;
    let member =
        rng.choice([r#""allOf":[@]"#, r#""anyOf":[@,{}]"#, r#""not":@"#, r#""oneOf":[@]"#])?;
    Some(doc.insert(place, member.replace('@', &composer(rng).part(rng.u64(..))).as_bytes()))
}

/// Takes any container past a size at which code may switch to an index: it gets more entries like
/// one of its own, before or after that one.
pub(super) fn widen(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let entry = doc.pick(rng, |place| place.parent.is_some())?;
    let value = doc.value(entry);
    let filler = |number: usize| {
        let value = match value.first() {
            Some(b'"') => format!(r#""w{number}""#),
            Some(b'0'..=b'9') => (100 + number).to_string(),
            _ if value.starts_with(b"{\"name\"") => {
                format!(r#"{{"name":"w{number}","inputSchema":{{}}}}"#)
            }
            _ => "{}".to_owned(),
        };
        if entry.key.is_some() { format!(r#""w{number}":{value}"#) } else { value }
    };
    let count = rng.choice([8, 16, 32, 64, 128])? + rng.usize(..3) - 1;
    let fillers = (0..count).map(filler).collect::<Vec<_>>().join(",");
    let (start, end) = (entry.key.as_ref().unwrap_or(&entry.value).start, entry.value.end);
    Some(match rng.u8(..3) {
        0 => doc.replace(start..start, &[fillers.as_bytes(), b","]),
        1 => doc.replace(end..end, &[b",", fillers.as_bytes()]),
        // The same entry on both sides, which an index must notice as a search does.
        _ => doc.replace(end..end, &[b",", fillers.as_bytes(), b",", doc.member(entry)]),
    })
}
