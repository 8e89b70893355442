//! Edits that add, move or take out whole values.

use super::document::{Document, Splice, after};
use super::mutate;
use crate::choices::Choices;
use crate::grammar::style::DRAFT_2020;
use crate::grammar::wrappers::{Marks, WRAPPERS};
use crate::outline::{Kind, Node};
use crate::template::{fill, nest, quote};
use crate::{Composer, Generator};

pub(super) type Made = Option<Vec<Splice>>;

/// Copies a member or an item of `donor` to a place like the one that it came from.
pub(super) fn graft(host: &Document<'_>, donor: &Document<'_>, choices: &mut Choices<'_>) -> Made {
    let part = donor.pick(choices, |node| node.depth > 1)?;
    let origin = donor.parent(part)?;
    let opens_alike = |node: &Node| host.value(node).first() == donor.value(origin).first();
    let alike = match donor.is_schema(origin) {
        true => host.pick(choices, |node| host.is_schema(node)),
        false => host.pick(choices, |it| opens_alike(it) && host.key(it) == donor.key(origin)),
    };
    let container = alike.or_else(|| host.pick(choices, opens_alike))?;
    Some(vec![host.insert(container, donor.member(part), choices)])
}

fn composer(choices: &mut Choices<'_>) -> Composer {
    choices.pick(&[Composer::valid(), Composer::unbounded(), Composer::flawed()]).focused()
}

pub(super) fn remove(doc: &Document<'_>, node: &Node, _: &mut Choices<'_>) -> Made {
    Some(vec![doc.remove(node)])
}

pub(super) fn copy(doc: &Document<'_>, _: &Node, choices: &mut Choices<'_>) -> Made {
    graft(doc, doc, choices)
}

/// Gives a schema a keyword of a new one, or of another in the same text.
pub(super) fn add_keyword(doc: &Document<'_>, schema: &Node, choices: &mut Choices<'_>) -> Made {
    let new = (!choices.one_in(4)).then(|| composer(choices).part(choices));
    let new = new.as_ref().map(|it| Document::of(it.as_bytes()));
    let donor = new.as_ref().unwrap_or(doc);
    let member = donor.pick(choices, |node| node.key.is_some() && !donor.is_named(node))?;
    Some(vec![doc.insert(schema, donor.member(member), choices)])
}

/// Brings in any part of a schema, a tool, a list or a defect.
pub(super) fn add_part(doc: &Document<'_>, _: &Node, choices: &mut Choices<'_>) -> Made {
    let donor = match choices.one_in(3) {
        true => composer(choices).draw(choices).into_bytes(),
        false => Generator::new().small().tools(1).draw(choices).bytes().to_vec(),
    };
    graft(doc, &Document::of(&donor), choices)
}

pub(super) fn add_value(doc: &Document<'_>, container: &Node, choices: &mut Choices<'_>) -> Made {
    let (key, text) = (quote(&choices.name()), quote(&choices.text_of(40)));
    let value = [text, choices.scalar_or_empty(), choices.value()];
    let value = &value[choices.below(3)];
    let member =
        if doc.value(container)[0] == b'[' { value.clone() } else { format!("{key}:{value}") };
    Some(vec![doc.insert(container, member.as_bytes(), choices)])
}

/// Keeps one entry. A small input is quick, and later edits land where it matters.
pub(super) fn single_out(doc: &Document<'_>, all: &Node, choices: &mut Choices<'_>) -> Made {
    let entry = doc.children(all).nth(choices.below(all.children))?;
    let inside = all.value.start + 1..doc.children(all).last()?.value.end;
    let is_one_of_a_kind = doc.children(all).any(|it| doc.is_root(it));
    (!is_one_of_a_kind).then(|| vec![(inside, doc.member(entry).to_vec())])
}

/// Adds a new tool, or the same one under much the same name.
pub(super) fn add_tool(doc: &Document<'_>, name: &Node, choices: &mut Choices<'_>) -> Made {
    let tool = doc.parent(name).filter(|it| doc.children(it).any(|it| doc.is_root(it)))?;
    let new = match choices.one_in(2) {
        true => composer(choices).tool(choices).into_bytes(),
        false => with_name(doc, tool, &mut |name| quote(&choices.nearly(name)))?,
    };
    Some(vec![doc.insert(doc.parent(tool)?, &new, choices)])
}

/// An entry under another name, which `rename` gives as JSON. That is its key, its `name`, or itself if it is a string.
fn with_name(
    doc: &Document<'_>,
    entry: &Node,
    rename: &mut dyn FnMut(&str) -> String,
) -> Option<Vec<u8>> {
    let name = doc.children(entry).find(|it| doc.key(it) == b"name").unwrap_or(entry);
    let name = entry.key.clone().unwrap_or(name.value.clone());
    let new = rename(&doc.string(name.clone())?);
    let [before, after] = [entry.start()..name.start, name.end..entry.value.end];
    Some([doc.at(before), new.as_bytes(), doc.at(after)].concat())
}

/// Gives an entry a neighbour that is nearly the same, or one that is as plain as can be.
pub(super) fn add_neighbour(doc: &Document<'_>, all: &Node, choices: &mut Choices<'_>) -> Made {
    let entry = doc.children(all).nth(choices.below(all.children))?;
    let named = with_name(doc, entry, &mut |name| {
        let name = [choices.nearly(name), choices.nearly(name), "b".into(), name.into()]
            [choices.below(4)]
        .clone();
        choices.spell(&name)
    });
    let new = match named {
        Some(named) if choices.one_in(2) => with_a_near_text(&named, choices).unwrap_or(named),
        Some(named) => named,
        None if entry.kind == Kind::Container => mutate(doc.value(entry), b"", choices),
        // What code takes for the same value.
        None if super::NUMBER(doc, entry) && choices.one_in(2) => {
            choices.nearly_as_much(str::from_utf8(doc.value(entry)).ok()?).into_bytes()
        }
        None if choices.one_in(2) => quote(str::from_utf8(doc.value(entry)).ok()?).into_bytes(),
        None if doc.value(entry).first().is_some_and(u8::is_ascii_digit) => {
            [b"-", doc.value(entry)].concat()
        }
        None => choices.scalar_or_empty().into_bytes(),
    };
    Some(vec![doc.insert(all, &new, choices)])
}

/// An entry in which one text, other than a type, is nearly what it was.
fn with_a_near_text(entry: &[u8], choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let doc = Document::of(entry);
    let is_text = |it: &Node| it.kind == Kind::Quoted && it.depth > 0 && doc.key(it) != b"type";
    let at = doc.pick(choices, is_text)?.value.clone();
    let near = quote(&choices.nearly(&doc.string(at.clone())?));
    Some(doc.spliced(vec![(at, near.into_bytes())]))
}

/// Takes a container to some size: it gets more entries like one of its own, around that one.
pub(super) fn widen(doc: &Document<'_>, all: &Node, choices: &mut Choices<'_>) -> Made {
    let (most, is_plain) = (choices.pick(&[12, 40, 130, 1_100]), choices.one_in(2));
    let (count, side) = (choices.size(most).saturating_sub(all.children).max(1), choices.below(5));
    let entry = doc.children(all).nth(choices.below(all.children))?;
    let is_copied = doc.member(entry).len() * count < if is_plain { 256 } else { 8_192 };
    let filler = |number: usize| {
        let name = &mut |own: &str| quote(&format!("{}{number}", if is_plain { "w" } else { own }));
        let value = match doc.value(entry).first() {
            Some(b'0'..=b'9') => (100 + number).to_string(),
            _ if is_copied || entry.kind != Kind::Container => {
                return with_name(doc, entry, name).unwrap_or_else(|| doc.member(entry).into());
            }
            _ if doc.children(entry).any(|it| doc.is_root(it)) => {
                format!(r#"{{"name":"w{number}","inputSchema":{{}}}}"#)
            }
            _ if doc.is_schema(entry) => r#"{"type":"string"}"#.into(),
            _ => "{}".into(),
        };
        if entry.key.is_some() { format!(r#""w{number}":{value}"#) } else { value }.into_bytes()
    };
    let fillers = Vec::from_iter((0..count).map(filler)).join(&b',');
    Some(vec![match side {
        0 | 1 => (entry.start()..entry.start(), [&fillers[..], b","].concat()),
        // The same entry on both sides, which an index must notice as a search does.
        4 if entry.key.is_none() => after(entry, &[b",", &fillers, b",", doc.member(entry)]),
        _ => after(entry, &[b",", &fillers]),
    }])
}

pub(super) fn add_reference(doc: &Document<'_>, schema: &Node, choices: &mut Choices<'_>) -> Made {
    let reference = quote(&doc.reference(doc.pick(choices, |node| doc.is_schema(node))?));
    let member = format!(r#""{}":{reference}"#, choices.pick(&["$ref", "$ref", "$dynamicRef"]));
    // A reference from a new property cannot loop.
    let around = choices.pick(&["@", r#""additionalProperties":{@}"#]);
    Some(vec![doc.insert(schema, fill(around, &member).as_bytes(), choices)])
}

pub(super) fn replace_schema(_: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    Some(vec![(node.value.clone(), composer(choices).part(choices).into_bytes())])
}

/// Has a further schema apply in the place of one that is there: a new one, or that one edited.
pub(super) fn join_part(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let members = [r#""allOf":[@]"#, r#""anyOf":[@,{}]"#, r#""not":@"#, r#""oneOf":[@]"#];
    let member = members[choices.pick(&[0, 0, 0, 1, 2, 3])];
    let part = match choices.one_in(3) {
        true => composer(choices).part(choices),
        false => String::from_utf8(mutate(doc.value(node), b"", choices)).ok()?,
    };
    Some(vec![doc.insert(node, fill(member, &part).as_bytes(), choices)])
}

pub(super) fn near_miss(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let schema = str::from_utf8(doc.value(node)).ok()?;
    serde_json::from_str::<serde_json::Value>(schema).ok()?;
    Some(vec![(node.value.clone(), composer(choices).near_miss(schema, choices).into_bytes())])
}

/// Parts a keyword from those beside it, which code must then bring together again.
pub(super) fn split(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let member = doc.children(node).nth(choices.below(node.children))?;
    let around = choices.pick(&[r#""allOf":[{@}]"#, r#""allOf":[{@}]"#, r#""anyOf":[{@}]"#]);
    let split = fill(around, str::from_utf8(doc.member(member)).ok()?);
    let is_free = doc.children(node).all(|it| !around.as_bytes()[1..].starts_with(doc.key(it)));
    is_free.then(|| vec![(member.start()..member.value.end, split.into_bytes())])
}

/// Puts a subschema inside a wrapper, once or many times.
pub(super) fn wrap(_: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let times = if choices.one_in(4) { choices.size(66) } else { 1 };
    surround(node, &nest(&wrapper(choices)?, times, "@"))
}

fn wrapper(choices: &mut Choices<'_>) -> Option<String> {
    let wrapper = choices.pick_where(WRAPPERS, |wrapper| wrapper.styles & DRAFT_2020 != 0)?;
    Some(Marks::plain().fill(wrapper.schema, "@"))
}

fn surround(node: &Node, around: &str) -> Made {
    let ((before, end), start) = (around.split_once('@')?, node.value.start);
    Some(vec![(start..start, before.into()), after(node, &[end.as_bytes()])])
}

/// Makes all the arguments part of one argument, so that what they show is also met further in.
pub(super) fn sink(doc: &Document<'_>, root: &Node, choices: &mut Choices<'_>) -> Made {
    let around = fill(r#"{"type":"object","properties":{"a":@}}"#, &wrapper(choices)?);
    // With an address of its own, its references lead where they did.
    let refers = str::from_utf8(doc.value(root)).ok()?.contains(r##""#"##);
    let address = refers.then(|| doc.insert(root, br#""$id":"urn:schema:sunk""#, choices));
    Some(surround(root, &around)?.into_iter().chain(address).collect())
}

/// The reverse: a subschema takes the place of one around it.
pub(super) fn lift(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let around = Vec::from_iter(doc.way_up(node).skip(1).filter(|it| doc.is_schema(it)));
    Some(vec![(around.get(choices.below(around.len()))?.value.clone(), doc.value(node).into())])
}

/// Repeats what lies between a value and one of its kind around it, so that any nesting gets deep.
pub(super) fn recur(doc: &Document<'_>, inner: &Node, choices: &mut Choices<'_>) -> Made {
    let is_alike = |node: &&Node| doc.is_schema(node) == doc.is_schema(inner);
    let outer = &doc.way_up(inner).filter(is_alike).nth(choices.pick(&[1, 1, 2]))?.value;
    let (start, end) = (inner.value.start, inner.value.end);
    let times = choices.size(66).clamp(1, 4_096 / (outer.len() - inner.value.len()) + 1);
    let [before, rest] = [outer.start..start, end..outer.end].map(|it| doc.at(it).repeat(times));
    Some(vec![(start..start, before), (end..end, rest)])
}
