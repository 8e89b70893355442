//! Edits of a real list or schema. What they bring in is drawn from the grammar.

mod document;
mod leaves;

use self::document::Document;
use crate::choices::Choices;
use crate::grammar::style::DRAFT_2020;
use crate::grammar::wrappers::{Marks, WRAPPERS};
use crate::outline::Node;
use crate::template::{fill, nest, quote, series};
use crate::{Composer, Generator};

/// `None` if the document has no place for the edit.
type Edit = fn(&Document<'_>, &mut Choices<'_>) -> Option<Vec<u8>>;

/// Each with how often it is chosen.
const EDITS: &[(Edit, usize)] = &[
    (remove, 2),
    (add_keyword, 5),
    (add_from_a_list, 2),
    (add_tool, 1),
    (add_reference, 2),
    (replace_schema, 2),
    (join_part, 2),
    (wrap, 1),
    (recur, 2),
    (copy, 2),
    (widen, 1),
    (single_out, 2),
    (leaves::replace_value, 2),
    (leaves::change_number, 2),
    (leaves::edit_string, 5),
    (leaves::rename, 2),
    (leaves::copy_nearly, 1),
    (leaves::respell, 1),
];

/// Those that know of no schema.
const VALUE_EDITS: &[(Edit, usize)] = &[
    (remove, 1),
    (recur, 1),
    (add_value, 2),
    (copy, 2),
    (widen, 1),
    (leaves::replace_value, 1),
    (leaves::change_number, 4),
    (leaves::edit_string, 4),
    (leaves::copy_nearly, 1),
    (leaves::respell, 1),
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
    edit(EDITS, text, donor, choices)
}

/// Any JSON value with one edit inside it. It may come to repeat a key, or half a surrogate pair.
pub fn mutate_value(text: &str, choices: &mut Choices<'_>) -> String {
    String::from_utf8_lossy(&edit(VALUE_EDITS, text.as_bytes(), b"", choices)).into_owned()
}

fn edit(among: &[(Edit, usize)], text: &[u8], donor: &[u8], choices: &mut Choices<'_>) -> Vec<u8> {
    let document = Document::of(text);
    let mut attempt = || {
        if !donor.is_empty() && choices.one_in(4) {
            return graft(&document, &Document::of(donor), choices);
        }
        let mut edits = among.iter().flat_map(|&(edit, weight)| std::iter::repeat_n(edit, weight));
        edits.nth(choices.below(edits.clone().count()))?(&document, choices)
    };
    (0..4).find_map(|_| attempt().filter(|edited| edited != text)).unwrap_or_else(|| text.to_vec())
}

/// `host` with a member or an item of `donor`, at a place like the one that it came from.
pub fn splice(host: &[u8], donor: &[u8], choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    graft(&Document::of(host), &Document::of(donor), choices)
}

fn graft(host: &Document<'_>, donor: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let part = donor.pick(choices, |node| node.depth > 1)?;
    let origin = donor.parent(part)?;
    let opener = donor.value(origin)[0];
    let alike = match donor.is_schema(origin) {
        true => host.pick_schema(choices),
        false => host.pick(choices, |node| {
            host.value(node).first() == Some(&opener) && host.key(node) == donor.key(origin)
        }),
    };
    let container = alike.or_else(|| host.pick_opening(choices, opener))?;
    Some(host.insert(container, donor.member(part), choices))
}

fn composer(choices: &mut Choices<'_>) -> Composer {
    choices.pick(&[Composer::valid(), Composer::unbounded(), Composer::flawed()]).focused()
}

fn remove(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    Some(doc.remove(doc.pick(choices, |node| node.depth > 1)?))
}

fn add_keyword(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let schema = match choices.one_in(4) {
        true => composer(choices).draw(choices),
        false => composer(choices).part(choices),
    };
    graft(doc, &Document::of(schema.as_bytes()), choices)
}

fn add_value(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let (key, text) = (quote(&choices.name()), quote(&choices.text_of(40)));
    let value = if choices.one_in(2) { text } else { choices.value() };
    let donor = if choices.one_in(3) { format!("[{value}]") } else { format!("{{{key}:{value}}}") };
    graft(doc, &Document::of(donor.as_bytes()), choices)
}

/// Keeps one entry of a container. A small input is quick, and later edits land where it matters.
fn single_out(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let is_among_many = |node: &Node| {
        doc.parent(node).is_some_and(|it| it.children > 1 && !doc.is_schema(it))
            && doc.value(node).starts_with(b"{")
            && !doc.is_root(node)
    };
    let entry = doc.pick(choices, is_among_many)?;
    let all = &doc.parent(entry)?.value;
    Some(doc.replace(all.start + 1..(all.end - 1).max(entry.value.end), &[doc.member(entry)]))
}

/// Brings in a member of a tool or of a list, or a part of a defect.
fn add_from_a_list(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let list = Generator::new().small().tools(1).draw(choices);
    graft(doc, &Document::of(list.bytes()), choices)
}

fn add_tool(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let schema = doc.pick(choices, |node| doc.has_tools && doc.is_root(node))?;
    let tool = doc.parent(schema)?;
    let new = match choices.one_in(2) {
        true => composer(choices).tool(choices).into_bytes(),
        // The same tool, under much the same name.
        false => {
            let name =
                doc.pick(choices, |it| it.parent == schema.parent && doc.key(it) == b"name")?;
            let other = quote(&choices.nearly(&doc.string(name.value.clone())?));
            let whole = doc.replace(name.value.clone(), &[other.as_bytes()]);
            whole[tool.value.start..tool.value.end + other.len() - name.value.len()].to_vec()
        }
    };
    Some(doc.insert(doc.parent(tool)?, &new, choices))
}

fn add_reference(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let reference = quote(&doc.reference(doc.pick_schema(choices)?));
    let (keyword, schema) =
        (choices.pick(&["$ref", "$ref", "$dynamicRef"]), doc.pick_schema(choices)?);
    Some(doc.insert(schema, format!(r#""{keyword}":{reference}"#).as_bytes(), choices))
}

fn replace_schema(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let node = doc.pick(choices, |node| doc.is_schema(node) && !doc.is_root(node))?;
    Some(doc.replace(node.value.clone(), &[composer(choices).part(choices).as_bytes()]))
}

/// Has a further schema apply in the place of one that is there: a new one, or that one edited.
fn join_part(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let node = doc.pick_schema(choices)?;
    let part = match choices.one_in(2) {
        true => String::from_utf8(mutate(doc.value(node), b"", choices)).ok()?,
        false => composer(choices).part(choices),
    };
    let members = [r#""allOf":[@]"#, r#""anyOf":[@,{}]"#, r#""not":@"#, r#""oneOf":[@]"#];
    Some(doc.insert(node, fill(choices.pick(&members), &part).as_bytes(), choices))
}

/// Puts a subschema inside a wrapper, once or many times.
fn wrap(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let node = doc.pick(choices, |node| doc.is_schema(node) && !doc.is_root(node))?;
    let wrapper = choices.pick_where(WRAPPERS, |wrapper| wrapper.styles & DRAFT_2020 != 0)?;
    let times = if choices.one_in(4) { choices.size(66) } else { 1 };
    let around = nest(&Marks::plain().fill(wrapper.schema, "@"), times, "@");
    let (before, after) = around.split_once('@')?;
    Some(doc.replace(node.value.clone(), &[before.as_bytes(), doc.value(node), after.as_bytes()]))
}

/// Repeats what lies between an object and one inside it, so that any nesting gets deep.
fn recur(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let is_schema = |node: &&Node| doc.is_schema(node);
    let inner = doc.pick(choices, |node| is_schema(&node) && !doc.is_root(node))?;
    let outer = &doc.way_up(inner).filter(is_schema).nth(choices.pick(&[1, 1, 2]))?.value;
    let [before, after] = [outer.start..inner.value.start, inner.value.end..outer.end];
    let times = choices.size(66).clamp(1, 4_096 / (before.len() + after.len()) + 1);
    let [before, after] = [before, after].map(|range| doc.at(range).repeat(times));
    Some(doc.replace(inner.value.clone(), &[&before, doc.value(inner), &after]))
}

fn copy(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    graft(doc, doc, choices)
}

/// Takes any container to some size: it gets more entries like one of its own, around that one.
fn widen(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let entry = doc.pick(choices, |node| node.depth > 1)?;
    let (value, most) = (doc.value(entry), choices.pick(&[130, 130, 1_100]));
    let filler = |number: usize| {
        let value = match value.first() {
            Some(b'"') => format!(r#""w{number}""#),
            Some(b'0'..=b'9') => (100 + number).to_string(),
            _ if value.starts_with(b"{\"name\"") => {
                format!(r#"{{"name":"w{number}","inputSchema":{{}}}}"#)
            }
            _ if value.len() < 40 => String::from_utf8_lossy(value).into_owned(),
            _ => "{}".to_owned(),
        };
        if entry.key.is_some() { format!(r#""w{number}":{value}"#) } else { value }
    };
    let count = choices.size(most).saturating_sub(doc.parent(entry)?.children).max(1);
    let (fillers, start, end) = (series(count, filler), entry.start(), entry.value.end);
    Some(match choices.below(5) {
        0 | 1 => doc.replace(start..start, &[fillers.as_bytes(), b","]),
        2 | 3 => doc.replace(end..end, &[b",", fillers.as_bytes()]),
        // The same entry on both sides, which an index must notice as a search does.
        _ => doc.replace(end..end, &[b",", fillers.as_bytes(), b",", doc.member(entry)]),
    })
}
