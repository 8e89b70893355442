//! Edits of a number, a string or a key.

use std::ops::Range;

use super::document::Document;
use super::structure::Made;
use crate::choices::Choices;
use crate::leaves::Number;
use crate::outline::{Node, boundary};
use crate::template::{fragment, quote, step};

pub(super) fn replace_value(_: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    Some(vec![(node.value.clone(), choices.value().into_bytes())])
}

pub(super) fn change_number(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let (way, own) = (choices.below(8), str::from_utf8(doc.value(node)).ok()?);
    let number = |node: &Node| Number::parse(str::from_utf8(doc.value(node)).ok()?);
    let other = doc.pick(choices, |node| super::NUMBER(doc, node));
    choices.numbers.extend(other.and_then(number));
    let new = match way {
        0 | 1 => choices.size(1 << 32).to_string(),
        2 | 3 => choices.number(),
        4 => {
            let number = choices.end_of_a_float(1);
            choices.spell_number(number)
        }
        5 => own.strip_prefix('-').map_or_else(|| format!("-{own}"), Into::into),
        _ => own.to_owned(),
    };
    // Whatever its value, a number can be written in any way.
    let new = if new == own || choices.one_in(3) { choices.nearly_as_much(&new) } else { new };
    Some(vec![(node.value.clone(), new.into_bytes())])
}

/// `text` with one change. Whatever the text, the same choices make the same change.
fn reworded(text: &str, is_pattern: bool, choices: &mut Choices<'_>) -> String {
    let new = match choices.below(10) {
        0 | 1 if is_pattern => choices.scribble(3),
        2 if is_pattern => choices.pattern(),
        3 if is_pattern => return choices.pattern(),
        0 => choices.text(),
        1 => return choices.name(),
        2 => return choices.nearly(text),
        3 | 4 => return choices.stretched(text, 300),
        // As many characters as before, but other counts of bytes and of UTF-16 units.
        9 => return text.replace(char::is_alphanumeric, choices.pick(&["é", "語", "😀"])),
        5 => return choices.stretched(text, 2_100),
        _ => {
            let unit = (0..choices.pick(&[1, 1, 2, 3])).map(|_| choices.character());
            String::from_iter(unit).repeat(choices.pick(&[1, 1, 2, 8]))
        }
    };
    let (side, at) = (choices.below(6), choices.place_in(text));
    // What a character means often turns on its neighbour.
    let odd = text[at..].find(|c: char| c == '\\' || !c.is_ascii()).map_or(at, |it| at + it);
    let past = odd + text[odd..].chars().next().map_or(0, char::len_utf8);
    let (before, rest) = text.split_at([at, odd, past, 0, text.len(), text.len()][side]);
    [before, &new, rest].concat()
}

fn edit(doc: &Document<'_>, at: Range<usize>, is_pattern: bool, choices: &mut Choices<'_>) -> Made {
    let text = reworded(&doc.string(at.clone())?, is_pattern, choices);
    Some(vec![(at, choices.spell(&text).into_bytes())])
}

pub(super) fn edit_string(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    edit(doc, node.value.clone(), doc.key(node) == b"pattern", choices)
}

pub(super) fn edit_key(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    edit(doc, node.key.clone()?, doc.key(doc.parent(node)?) == b"patternProperties", choices)
}

/// Changes a name wherever it stands, in references too, so that a schema stays whole.
pub(super) fn rename(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let holder = doc.parent(node).filter(|it| doc.way_up(it).any(|it| doc.is_root(it)))?;
    let other = doc.children(holder).nth(choices.below(holder.children))?;
    choices.words.extend(doc.string(other.key.clone()?));
    let old = doc.string(node.key.clone()?)?;
    let new = reworded(&old, doc.key(holder) == b"patternProperties", choices);
    let [from, to] = [&old, &new].map(|name| fragment(&step(name)).split_off(1) + "/");
    let renamed = |(at, is_reference): (Range<usize>, bool)| {
        let text = doc.string(at.clone())?;
        let moved = is_reference.then(|| (text.clone() + "/").replace(&from, &to));
        let moved = moved.as_ref().and_then(|it| it.strip_suffix('/')).filter(|it| **it != text);
        Some((at, quote(moved.or((text == old).then_some(&new))?).into_bytes()))
    };
    let places = doc.nodes().iter().flat_map(|it| {
        let key = it.key.clone().filter(|_| doc.key(it) == doc.key(node) && doc.is_named(it));
        let is_reference = doc.key(it) == b"$ref";
        let is_listed = it.key.is_none() && it.children == 0;
        let value = (is_listed || is_reference).then(|| (it.value.clone(), is_reference));
        key.map(|key| (key, false)).into_iter().chain(value)
    });
    Some(places.filter_map(renamed).collect())
}

/// Writes a string or a key with other escapes, or with one that stands for no character.
pub(super) fn respell(doc: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let at = node.key.clone().filter(|_| choices.one_in(2)).unwrap_or(node.value.clone());
    let half = choices.rarely(6, &[0xd800, 0xdbff, 0xdc00, 0xdfff, 0xd83d]);
    let mut json = choices.spell(&doc.string(at.clone())?);
    if let Some(half) = half {
        let content = &json.as_bytes()[1..json.len() - 1];
        let place = 1 + boundary(content, choices.below(content.len() + 1));
        json.insert_str(place, &format!(r"\u{half:x}"));
    }
    Some(vec![(at, json.into_bytes())])
}

pub(super) fn indent(_: &Document<'_>, node: &Node, choices: &mut Choices<'_>) -> Made {
    let gap = choices.pick(&["\n", "\r\n", "\t"]).to_owned() + &" ".repeat(choices.size(70));
    Some(vec![(node.start()..node.start(), gap.into_bytes())])
}
