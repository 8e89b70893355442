//! The edits that result faults are made of.

use serde_json::{Map, Value};

use crate::raw;

pub(super) const STRUCTURED: &str = "structuredContent";

/// What a fault may know of the call that it spoils.
pub(in crate::serve) struct Call<'a> {
    pub(in crate::serve) arguments: &'a [u8],
    /// The tool's entry in the list, with its `outputSchema` even if that is hidden.
    pub(in crate::serve) tool: Option<&'a [u8]>,
    /// The true result for a neighbouring id, where the server knows one.
    pub(in crate::serve) neighbour: Option<Value>,
}

pub(in crate::serve) type Edit = fn(&mut Map<String, Value>, &Call);

/// The spoilt result, unless `edit` finds nothing to spoil in this one.
pub(in crate::serve) fn result(edit: Edit, truth: &[u8], call: &Call) -> Option<Vec<u8>> {
    let truth: Map<String, Value> = serde_json::from_slice(truth).ok()?;
    let mut result = truth.clone();
    edit(&mut result, call);
    (result != truth).then(|| Value::Object(result).to_string().into_bytes())
}

pub(super) fn texts(result: &mut Map<String, Value>) -> impl Iterator<Item = &mut String> {
    let blocks = result.get_mut("content").and_then(Value::as_array_mut).into_iter().flatten();
    blocks.filter_map(|block| match block.get_mut("text") {
        Some(Value::String(text)) => Some(text),
        _ => None,
    })
}

/// The field whose loss matters most: a required one, and among those a number.
pub(super) fn victim(fields: &Map<String, Value>, call: &Call) -> Option<String> {
    let required = call.tool.and_then(|tool| raw::at(tool, &["outputSchema", "required"]));
    let required: Vec<_> = raw::elements(required.unwrap_or_default()).map(raw::string).collect();
    let is_required = |name: &str| required.iter().flatten().any(|other| other == name);
    let best = fields.iter().min_by_key(|(name, value)| (!is_required(name), !value.is_number()));
    best.map(|(name, _)| name.clone())
}

pub(super) fn swap_type(structured: &mut Value, call: &Call) {
    let field = structured.as_object().and_then(|fields| victim(fields, call));
    let value = match field {
        Some(name) => &mut structured[name],
        None => structured,
    };
    *value = match &*value {
        Value::String(text) => text.len().into(),
        other => other.to_string().into(),
    };
}

/// Alters the numbers that the caller did not send, by one step in the text and by another in the
/// structured content.
pub(super) fn corrupt(
    result: &mut Map<String, Value>,
    arguments: &[u8],
    [in_text, in_structure]: [u8; 2],
) {
    let arguments = String::from_utf8_lossy(arguments);
    let asked: Vec<&str> = words(&arguments).collect();
    texts(result).for_each(|text| *text = alter_numbers(text, in_text, &asked));
    let mut open: Vec<&mut Value> = result.get_mut(STRUCTURED).into_iter().collect();
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(fields) => open.extend(fields.values_mut()),
            Value::String(text) => *text = alter_numbers(text, in_structure, &asked),
            Value::Number(number) => {
                if let Ok(altered) =
                    alter_numbers(&number.to_string(), in_structure, &asked).parse()
                {
                    *number = altered;
                }
            }
            Value::Bool(_) | Value::Null => {}
        }
    }
}

/// Cuts text where a word starts or ends. A date, an id and a decimal are one word each.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut rest = text;
    std::iter::from_fn(move || {
        let kind = in_word(rest.chars().next()?);
        let (word, after) = rest.split_at(rest.find(|c| in_word(c) != kind).unwrap_or(rest.len()));
        rest = after;
        Some(word)
    })
}

/// Moves the first digit of each number on by `step`, never to zero.
fn alter_numbers(text: &str, step: u8, asked: &[&str]) -> String {
    let alter = |word: &str| {
        let number = word.trim_end_matches('.');
        let mut word = word.to_owned();
        let is_free_number = number.parse::<f64>().is_ok() && !asked.contains(&number);
        if let Some(at) = word.find(|c: char| c.is_ascii_digit()).filter(|_| is_free_number) {
            let digit = (word.as_bytes()[at] - b'0' + step - 1) % 9 + 1;
            word.replace_range(at..=at, &digit.to_string());
        }
        word
    };
    words(text).map(alter).collect()
}
