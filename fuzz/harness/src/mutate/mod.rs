//! A mutator and a crossover that edit a list as JSON, so that most inputs get past the scanner.

mod compose;
mod document;
mod grow;
mod vocabulary;

use fastrand::Rng;

use compose::{add_tool, merge_part, replace_schema, start_afresh, widen};
use document::Document;
use grow::{add_data, magnify, stretch};
use vocabulary::pick;

/// `None` if the document has no place for the edit.
type Edit = fn(&Document<'_>, &mut Rng) -> Option<Vec<u8>>;

/// An edit is listed as often as it should be chosen.
#[rustfmt::skip]
const EDITS: &[Edit] = &[
    add_keyword, add_keyword, add_keyword, add_keyword, add_tool_member, add_item, add_reference,
    add_reference, replace_value, replace_value, remove, remove, copy, wrap, rename, edit_text,
    edit_text, edit_pattern, edit_pattern, stretch, start_afresh, start_afresh, start_afresh,
    start_afresh, start_afresh, start_afresh, start_afresh, start_afresh, start_afresh, start_afresh,
    replace_schema, replace_schema, merge_part, merge_part, add_tool, widen,
    edit_character, edit_character, copy_nearly, magnify, add_data, start_afresh, start_afresh,
];

/// What can stand around a value, and leave a schema a schema.
const WRAPPERS: &[(&str, &str)] = &[
    (r#"{"allOf":["#, "]}"),
    (r#"{"anyOf":[{"type":"null"},"#, "]}"),
    (r#"{"oneOf":[{"type":"null"},"#, "]}"),
    (r#"{"not":"#, "}"),
    (r#"{"maxContains":1,"contains":"#, "}"),
    (r#"{"unevaluatedProperties":false,"allOf":["#, "]}"),
    (r#"{"unevaluatedItems":false,"allOf":["#, "]}"),
    (r#"{"then":false,"if":"#, "}"),
    (r#"{"items":"#, "}"),
    (r#"{"prefixItems":["#, "]}"),
    (r#"{"additionalProperties":"#, "}"),
    (r#"{"properties":{"a":"#, "}}"),
    (r##"{"$ref":"#/$defs/a","$defs":{"a":"##, "}}"),
    ("[", "]"),
];

/// libFuzzer's mutator: changes `buffer[..size]` and returns the new size, at most `max_size`.
///
/// One time in eight, and whenever an edit does not fit, `mutate_bytes` does the work instead.
pub fn mutate(
    buffer: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    mutate_bytes: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let edited = (rng.u8(..8) > 0).then(|| edit(&buffer[..size], &mut rng));
    let stored = edited.flatten().and_then(|edited| store(&edited, &mut buffer[..max_size]));
    stored.unwrap_or_else(|| mutate_bytes(buffer, size, max_size))
}

/// libFuzzer's crossover: grafts a member or an item of `donor` into `host`, at a place like the
/// one it came from. Returns the size written to `out`, or 0.
pub fn crossover(host: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let child = graft(&Document::of(host), &Document::of(donor), &mut rng);
    child.and_then(|child| store(&child, out)).unwrap_or(0)
}

/// A mutator for a stream of choices: half the time it draws afresh, all or all but a prefix.
///
/// Left alone, libFuzzer stays at a few bytes for minutes, and a generator makes little of those.
pub fn redraw(
    buffer: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    mutate_bytes: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    if rng.bool() {
        return mutate_bytes(buffer, size, max_size);
    }
    // What a fuzzer keeps is short, and its start has mostly decided what kind of input it is.
    let (kept, drawn) = match rng.bool() {
        true => (0, 128 << rng.u8(..3)),
        false => (rng.usize(..=size.min(max_size)), 4 << rng.u8(..8)),
    };
    let end = (kept + drawn).min(max_size);
    rng.fill(&mut buffer[kept..end]);
    end
}

fn store(text: &[u8], buffer: &mut [u8]) -> Option<usize> {
    buffer.get_mut(..text.len())?.copy_from_slice(text);
    Some(text.len())
}

fn edit(text: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let document = Document::of(text);
    // An input that has lost its last schema reaches little, so it often starts again.
    if pick_schema(&document, rng).is_none() && rng.bool() {
        return Some(pick("list", rng).to_vec());
    }
    (0..4).find_map(|_| rng.choice(EDITS)?(&document, rng))
}

fn graft(host: &Document<'_>, donor: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let part = donor.pick(rng, |place| place.parent.is_some())?;
    let origin = donor.parent(part)?;
    let opener = donor.value(origin)[0];
    let alike = host.pick(rng, |place| {
        host.value(place).first() == Some(&opener) && host.key(place) == donor.key(origin)
    });
    let container = alike.or_else(|| host.pick_opening(rng, opener))?;
    Some(host.insert(container, donor.member(part)))
}

fn pick_schema<'d>(
    doc: &'d Document<'_>,
    rng: &mut Rng,
) -> Option<&'d toolsieve_generators::Place> {
    doc.pick(rng, |place| doc.value(place).starts_with(b"{") && doc.fragment(place).is_some())
}

fn add_keyword(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    Some(doc.insert(pick_schema(doc, rng)?, pick("keyword", rng)))
}

fn add_tool_member(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let outside = |place: &_| doc.value(place).starts_with(b"{") && doc.fragment(place).is_none();
    Some(doc.insert(doc.pick(rng, outside)?, pick("tool", rng)))
}

fn add_item(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    Some(doc.insert(doc.pick_opening(rng, b'[')?, pick("value", rng)))
}

fn add_reference(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let fragment = doc.fragment(pick_schema(doc, rng)?)?;
    let keyword = rng.choice(["$ref", "$ref", "$dynamicRef"])?.as_bytes();
    Some(doc.insert(pick_schema(doc, rng)?, &[b"\"", keyword, b"\":\"", &fragment, b"\""].concat()))
}

fn replace_value(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = doc.pick(rng, |place| place.parent.is_some())?;
    Some(doc.replace(place.value.clone(), &[pick("value", rng)]))
}

fn remove(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    Some(doc.remove(doc.pick(rng, |place| place.parent.is_some())?))
}

fn copy(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    graft(doc, doc, rng)
}

fn wrap(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = pick_schema(doc, rng)?;
    let (before, after) = rng.choice(WRAPPERS)?;
    Some(doc.replace(place.value.clone(), &[before.as_bytes(), doc.value(place), after.as_bytes()]))
}

fn rename(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let key = doc.pick(rng, |place| place.key.is_some())?.key.clone()?;
    if rng.bool() {
        return Some(doc.replace(key.end - 1..key.end - 1, &[pick("text", rng)]));
    }
    let name = pick("keyword", rng).split(|&byte| byte == b':').next()?;
    Some(doc.replace(key, &[name]))
}

fn edit_text(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = doc.pick_opening(rng, b'"')?;
    splice(doc, place.value.clone(), pick("text", rng), rng)
}

/// Puts any character of a kind that text is searched for into a string or a key, raw or escaped.
fn edit_character(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    #[rustfmt::skip]
    let kinds = [
        0..0x21, 0x7e..0x81, 0x80..0xb0, 0x2000..0x2030, 0x205f..0x2070, 0xfe00..0xfe10, 0xfefe..0xff00,
        0xe0000..0xe0080, 0xe0100..0xe01f0, 0..0x11_0000,
    ];
    let kind = rng.choice(kinds)?;
    let c = char::from_u32(rng.u32(kind))?;
    let escape = |unit: &u16| format!("\\u{unit:04x}");
    let is_raw = c >= ' ' && rng.bool();
    let word: String =
        if is_raw { c.into() } else { c.encode_utf16(&mut [0; 2]).iter().map(escape).collect() };
    let string = match rng.u8(..4) {
        0 => doc.pick(rng, |place| place.key.is_some())?.key.clone()?,
        1 => doc.pick_opening(rng, b'"')?.value.clone(),
        _ => doc
            .pick(rng, |place| matches!(doc.key(place), b"name" | b"title" | b"description"))?
            .value
            .clone(),
    };
    splice(doc, string, word.as_bytes(), rng)
}

/// Gives a member a neighbour whose key differs only at its end, before it in order or after.
fn copy_nearly(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = doc.pick(rng, |place| place.key.is_some())?;
    let (end, last) = (place.value.end, rng.choice(["a", "_", "A", "é"])?.as_bytes());
    Some(doc.replace(end..end, &[b",\"", doc.key(place), last, b"\":", doc.value(place)]))
}

fn edit_pattern(doc: &Document<'_>, rng: &mut Rng) -> Option<Vec<u8>> {
    let place = doc.pick(rng, |place| doc.key(place) == b"pattern")?;
    splice(doc, place.value.clone(), pick("regex", rng), rng)
}

/// Puts `word` between the quotes of a string, in place of up to two bytes.
fn splice(
    doc: &Document<'_>,
    string: std::ops::Range<usize>,
    word: &[u8],
    rng: &mut Rng,
) -> Option<Vec<u8>> {
    let start = rng.choice(string.start + 1..string.end)?;
    let end = (start + rng.usize(..3)).min(string.end - 1);
    Some(doc.replace(start..end, &[word]))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const LIST: &[u8] = br#"[{"name":"a","inputSchema":{"anyOf":[{"pattern":"^a$"},{}]}}]"#;

    fn mutated(text: &[u8], seed: u32) -> Vec<u8> {
        let mut buffer = text.to_vec();
        buffer.resize(4_096, 0);
        let size = mutate(&mut buffer, text.len(), 4_096, seed, |_, size, _| size);
        buffer[..size].to_vec()
    }

    #[test]
    fn most_mutations_change_the_list_and_leave_it_json() {
        let results = (0..1_000).map(|seed| mutated(LIST, seed));
        let good =
            results.filter(|list| list != LIST && serde_json::from_slice::<Value>(list).is_ok());
        assert!(good.count() > 750);
    }

    #[test]
    fn no_prefix_of_a_list_upsets_the_mutator() {
        for (seed, end) in (0..3_000).zip((0..LIST.len()).cycle()) {
            assert!(mutated(&LIST[..end], seed).len() <= 4_096);
            assert!(crossover(&LIST[..end], &LIST[end..], &mut [0; 64], seed) <= 64);
        }
    }

    #[test]
    fn crossover_grafts_a_keyword_from_schema_to_schema() {
        let donor = br#"[{"inputSchema":{"minimum":7}}]"#;
        let wanted =
            br#"[{"name":"a","inputSchema":{"minimum":7,"anyOf":[{"pattern":"^a$"},{}]}}]"#;
        let mut out = [0; 256];
        assert!((0..20).any(|seed| {
            let size = crossover(LIST, donor, &mut out, seed);
            out[..size] == wanted[..]
        }));
    }
}
