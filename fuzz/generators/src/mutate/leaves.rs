//! Edits of one number, string or key.

use std::ops::Range;

use super::document::Document;
use crate::choices::Choices;
use crate::leaves::Number;
use crate::outline::{Node, boundary};
use crate::template::quote;

pub(super) fn replace_value(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let node = doc.pick(choices, |node| node.depth > 1)?;
    Some(doc.replace(node.value.clone(), &[choices.value().as_bytes()]))
}

pub(super) fn change_number(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let number = |node: &Node| {
        Number::parse(str::from_utf8(doc.value(node).get(..32).unwrap_or(doc.value(node))).ok()?)
    };
    let [node, other] = [(); 2].map(|()| doc.pick(choices, |node| number(node).is_some()));
    choices.numbers.extend(number(other?));
    let own = str::from_utf8(doc.value(node?)).ok()?;
    let new = match choices.below(7) {
        0 | 1 => choices.size(1 << 32).to_string(),
        2 | 3 => choices.number(),
        // The grammar stays within a double's range, past which many parsers refuse the whole text.
        4 => {
            let ends = ["e308".into(), "e-324".into(), "0".repeat(308)];
            choices.between(1, 9).to_string() + &ends[choices.below(3)]
        }
        // The same number, or one that is the same up to some precision.
        _ => {
            let point = if own.contains('.') { "" } else { "." };
            [
                own,
                point,
                &"0".repeat(choices.below(2) * choices.below(30)),
                choices.pick(&["0", "1"]),
            ]
            .concat()
        }
    };
    Some(doc.replace(node?.value.clone(), &[new.as_bytes()]))
}

/// A key or a string, which is mostly one that people or models read.
fn pick_string(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<(Range<usize>, bool)> {
    let is_read = |node: &Node| matches!(doc.key(node), b"name" | b"title" | b"description");
    let node = match choices.below(4) {
        0 => return Some((doc.pick(choices, |node| node.key.is_some())?.key.clone()?, false)),
        1 => doc.pick(choices, |node| is_read(node) && doc.value(node).starts_with(b"\""))?,
        _ => doc.pick_opening(choices, b'"')?,
    };
    Some((node.value.clone(), doc.key(node) == b"pattern"))
}

pub(super) fn edit_string(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let (range, is_pattern) = pick_string(doc, choices)?;
    let mut text = doc.string(range.clone())?;
    let at = choices.place_in(&text);
    // What a character means often turns on its neighbour.
    let odd = text[at..].find(|c: char| !c.is_ascii()).map_or(at, |it| at + it);
    let after = odd + text[odd..].chars().next().map_or(0, char::len_utf8);
    let at = choices.pick(&[at, odd, after, 0, text.len()]);
    match choices.below(8) {
        0..3 if is_pattern => text.insert_str(at, &choices.pattern()),
        3..5 if is_pattern => text = choices.pattern(),
        0 => text.insert_str(at, &choices.text()),
        1 => text = choices.name(),
        2 => text = choices.nearly(&text),
        3 => text = choices.stretched(&text, 2_100),
        _ => {
            let unit: String =
                (0..choices.pick(&[1, 2, 2, 3])).map(|_| choices.character()).collect();
            text.insert_str(at, &unit.repeat(choices.pick(&[1, 1, 2, 8])));
        }
    }
    Some(doc.replace(range, &[choices.spell(&text).as_bytes()]))
}

/// Gives a name another, wherever it stands as a key or a string, so that a schema stays whole.
pub(super) fn rename(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let is_named =
        |node: &Node| node.key.is_some() && doc.parent(node).is_some_and(|it| !doc.is_schema(it));
    let [node, other] = [(); 2].map(|()| doc.pick(choices, is_named));
    choices.words.extend(doc.string(other?.key.clone()?));
    let old = quote(&doc.string(node?.key.clone()?)?);
    let text = String::from_utf8(doc.replace(0..0, &[])).ok()?;
    Some(text.replace(&old, &quote(&choices.name())).into_bytes())
}

/// Gives a member a neighbour whose key is nearly the same.
pub(super) fn copy_nearly(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let node = doc.pick(choices, |node| node.key.is_some())?;
    let (end, key) = (node.value.end, quote(&choices.nearly(&doc.string(node.key.clone()?)?)));
    Some(doc.replace(end..end, &[b",", key.as_bytes(), b":", doc.value(node)]))
}

/// Writes a string or a key with other escapes, or with one that stands for no character.
pub(super) fn respell(doc: &Document<'_>, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let (range, _) = pick_string(doc, choices)?;
    let mut json = choices.spell(&doc.string(range.clone())?);
    if choices.one_in(4) {
        let content = &json.as_bytes()[1..json.len() - 1];
        let at = 1 + boundary(content, choices.below(content.len() + 1));
        let half = choices.pick(&[0xd800, 0xdbff, 0xdc00, 0xdfff, 0xd83d]);
        json.insert_str(at, &format!(r"\u{half:x}"));
    }
    Some(doc.replace(range, &[json.as_bytes()]))
}
