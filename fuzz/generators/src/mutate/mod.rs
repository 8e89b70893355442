//! Edits of a real list or schema. What they bring in is drawn from the grammar.
//!
//! Many a bug needs two things in one place, such as a size and a keyword. So an edit is often made
//! in every place of a kind at once: if the one thing is anywhere, the other is there too.

mod document;
mod leaves;
mod structure;

use self::document::{Document, Splice};
use crate::choices::Choices;
use crate::outline::{Kind, Node};

/// The most that an edit adds in all its places together, unless one of them takes more.
const MOST_ADDED_BYTES: usize = 16 * 1024;

/// How often it is chosen, where it can be made, and how.
type Edit = (usize, Suits, fn(&Document<'_>, &Node, &mut Choices<'_>) -> Option<Vec<Splice>>);
type Suits = fn(&Document<'_>, &Node) -> bool;

const WHOLE: Suits = |_, node| node.depth == 1 && node.position == 0;
const INNER: Suits = |_, node| node.depth > 1;
const MEMBER: Suits = |_, node| node.key.is_some();
const CONTAINER: Suits = |_, node| node.kind == Kind::Container;
/// A map of names, or a list.
const COLLECTION: Suits = |doc, node| node.children > 0 && !doc.is_schema(node);
const NUMBER: Suits = |doc, node| matches!(doc.value(node).first(), Some(b'-' | b'0'..=b'9'));
const STRING: Suits = |_, node| node.kind == Kind::Quoted;
const TOOL_NAME: Suits = |doc, node| doc.key(node) == b"name" && STRING(doc, node);
const PROSE: Suits =
    |doc, node| matches!(doc.key(node), b"title" | b"description") && STRING(doc, node);
const NAMED: Suits = |doc, node| doc.is_named(node);
const ROOT: Suits = |doc, node| doc.is_root(node) && doc.is_schema(node);
const SCHEMA: Suits = |doc, node| doc.is_schema(node);
const SUBSCHEMA: Suits = |doc, node| doc.is_schema(node) && !doc.is_root(node);

const EDITS: &[Edit] = &[
    (2, INNER, structure::remove),
    (4, SCHEMA, structure::add_keyword),
    (3, WHOLE, structure::add_part),
    (1, TOOL_NAME, structure::add_tool),
    (2, SCHEMA, structure::add_reference),
    (2, SUBSCHEMA, structure::replace_schema),
    (2, SCHEMA, structure::join_part),
    (6, ROOT, structure::near_miss),
    (2, SCHEMA, structure::split),
    (2, SUBSCHEMA, structure::wrap),
    (3, ROOT, structure::sink),
    (2, SUBSCHEMA, structure::lift),
    (2, SUBSCHEMA, structure::recur),
    (1, WHOLE, structure::copy),
    (3, COLLECTION, structure::widen),
    (2, COLLECTION, structure::add_neighbour),
    (2, COLLECTION, structure::add_value),
    (2, COLLECTION, structure::single_out),
    (2, INNER, leaves::replace_value),
    (2, NUMBER, leaves::change_number),
    (3, STRING, leaves::edit_string),
    (1, PROSE, leaves::edit_string),
    (1, TOOL_NAME, leaves::edit_string),
    (3, NAMED, leaves::rename),
    (1, MEMBER, leaves::edit_key),
    (1, INNER, leaves::respell),
    (1, INNER, leaves::indent),
];

/// Those that know of no schema.
const VALUE_EDITS: &[Edit] = &[
    (1, INNER, structure::remove),
    (1, CONTAINER, structure::recur),
    (2, CONTAINER, structure::add_value),
    (1, WHOLE, structure::copy),
    (1, CONTAINER, structure::widen),
    (2, CONTAINER, structure::add_neighbour),
    (1, INNER, leaves::replace_value),
    (4, NUMBER, leaves::change_number),
    (4, STRING, leaves::edit_string),
    (1, MEMBER, leaves::edit_key),
    (2, INNER, leaves::respell),
];

/// A list or a schema with one edit, which may bring in a part of `donor`.
///
/// It goes by brackets and quotes alone, so the text need not be JSON. JSON mostly stays JSON, but
/// a valid schema need not stay valid.
///
/// ```
/// use toolsieve_generators::{Choices, mutate};
///
/// let schema = br#"{"type":"object","properties":{"a":{"maxLength":3}}}"#;
/// assert_ne!(mutate(schema, b"", &mut Choices::from_seed(1)), schema);
/// ```
pub fn mutate(text: &[u8], donor: &[u8], choices: &mut Choices<'_>) -> Vec<u8> {
    let spliced = (!donor.is_empty() && choices.one_in(4)).then(|| splice(text, donor, choices));
    spliced.flatten().unwrap_or_else(|| edit(EDITS, text, choices))
}

/// Any JSON value with one edit inside it. It may come to repeat a key, or half a surrogate pair.
pub fn mutate_value(text: &str, choices: &mut Choices<'_>) -> String {
    String::from_utf8_lossy(&edit(VALUE_EDITS, text.as_bytes(), choices)).into_owned()
}

/// `host` with a member or an item of `donor`, at a place like the one that it came from.
pub fn splice(host: &[u8], donor: &[u8], choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let host = Document::of(host);
    Some(host.spliced(structure::graft(&host, &Document::of(donor), choices)?))
}

fn edit(among: &[Edit], text: &[u8], choices: &mut Choices<'_>) -> Vec<u8> {
    let document = Document::of(text);
    let mut attempt = || {
        let mut edits = among.iter().flat_map(|edit| std::iter::repeat_n(edit, edit.0));
        let splices = make(edits.nth(choices.below(edits.clone().count()))?, &document, choices)?;
        Some(document.spliced(splices)).filter(|edited| edited != text)
    };
    (0..6).find_map(|_| attempt()).unwrap_or_else(|| text.to_vec())
}

/// Makes the edit in one place, or with the same choices in all that are like that one.
fn make(
    &(_, suits, make): &Edit,
    doc: &Document<'_>,
    choices: &mut Choices<'_>,
) -> Option<Vec<Splice>> {
    let chosen = doc.pick(choices, |node| suits(doc, node))?;
    let is_alike: &dyn Fn(&Node) -> bool = match choices.below(8) {
        0..5 => return make(doc, chosen, choices),
        5 => &|node| doc.key(node) == doc.key(chosen) || node.parent == chosen.parent,
        // Without its type, a schema would hardly be looked at.
        _ => &|node| doc.key(node) != b"type" && doc.key(node) != b"$schema",
    };
    let (seed, mut added) = (choices.below(1 << 30) as u64, 0);
    let places = doc.nodes().iter().filter(|node| is_alike(node) && suits(doc, node));
    let splices = places.filter_map(|node| make(doc, node, &mut Choices::from_seed(seed)));
    let has_room = |(_, bytes): &Splice| {
        let had_room = added < MOST_ADDED_BYTES;
        added += bytes.len() + 1;
        had_room
    };
    Some(splices.flatten().take_while(has_room).collect())
}
