//! Lists are written as text, since no JSON tree can hold `NaN`, a repeated key or a stray byte.
//!
//! | In a template | Stands for |
//! |---|---|
//! | `@` | a hole that [`fill`] fills |
//! | `<0xFF>` | the byte with that hexadecimal value |

use std::fmt::Display;

use crate::outline::Outline;

pub(crate) fn fill(template: &str, part: &str) -> String {
    template.replace('@', part)
}

/// `template` inside itself `times` times, around `core`.
pub(crate) fn nest(template: &str, times: usize, core: &str) -> String {
    let (open, close) = template.split_once('@').unwrap_or((template, ""));
    [&open.repeat(times), core, &close.repeat(times)].concat()
}

/// `count` items with commas between them.
pub(crate) fn series<T: Display>(count: usize, item: impl Fn(usize) -> T) -> String {
    (0..count).map(|index| item(index).to_string()).collect::<Vec<_>>().join(",")
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

/// The items of an array.
pub(crate) fn items(json: &str) -> Vec<String> {
    let nodes = Outline::of(json.as_bytes()).nodes.into_iter().filter(|node| node.depth == 2);
    nodes.map(|it| json[it.value].into()).collect()
}

pub(crate) fn quote(text: &str) -> String {
    match text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
        true => serde_json::Value::from(text).to_string(),
        false => ["\"", text, "\""].concat(),
    }
}

/// The members of an object in the order written, with their values as JSON.
#[derive(Clone, Default)]
pub(crate) struct Members(Vec<(String, String)>);

impl FromIterator<(String, String)> for Members {
    /// The keys must differ.
    fn from_iter<I: IntoIterator<Item = (String, String)>>(members: I) -> Members {
        Members(members.into_iter().collect())
    }
}

impl Members {
    /// The members of `json`, which has none unless it is an object.
    pub(crate) fn of(json: &str) -> Members {
        let nodes = Outline::of(json.as_bytes()).nodes.into_iter().filter(|node| node.depth == 2);
        let members =
            nodes.filter_map(|it| Some((unquote(&json[it.key?])?, json[it.value].into())));
        Members(members.collect())
    }

    /// Adds those of `others` that it does not have.
    pub(crate) fn adopt(&mut self, mut others: Members) {
        others.0.retain(|(key, _)| self.get(key).is_none());
        self.0.append(&mut others.0);
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    pub(crate) fn sort(&mut self) {
        self.0.sort();
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<String>) {
        match self.0.iter_mut().find(|(known, _)| known == key) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((key.to_owned(), value.into())),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn with(&self, key: &str, value: &str) -> Members {
        let mut changed = self.clone();
        changed.set(key, value);
        changed
    }

    pub(crate) fn without(&self, key: &str) -> Members {
        Members(self.0.iter().filter(|(known, _)| known != key).cloned().collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lets the member at `turn`, counted round and round, come first.
    pub(crate) fn rotate(&mut self, turn: usize) {
        let first = turn.checked_rem(self.0.len()).unwrap_or(0);
        self.0.rotate_left(first);
    }

    pub(crate) fn to_json(&self) -> String {
        let size: usize = self.0.iter().map(|(key, value)| key.len() + value.len() + 4).sum();
        let mut json = String::with_capacity(size + 2);
        json.push('{');
        for (index, (key, value)) in self.0.iter().enumerate() {
            json.extend([if index == 0 { "" } else { "," }, &quote(key), ":", value]);
        }
        json + "}"
    }
}

/// A key as one step of a JSON pointer.
pub(crate) fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// A JSON pointer as the fragment of a reference.
pub(crate) fn fragment(pointer: &str) -> String {
    let mut fragment = String::from("#");
    for byte in pointer.bytes() {
        if byte.is_ascii_alphanumeric() || b"/~$_-.".contains(&byte) {
            fragment.push(char::from(byte));
        } else {
            fragment += &format!("%{byte:02X}");
        }
    }
    fragment
}

/// The JSON pointer of the value that starts with `mark`, if there is one.
pub(crate) fn pointer_to(text: &str, mark: &str) -> Option<String> {
    let offset = text.find(mark)?;
    let nodes = Outline::of(&text.as_bytes()[..offset + mark.len()]).nodes;
    let way_up = std::iter::successors(nodes.last(), |node| nodes.get(node.parent));
    let steps = way_up.take_while(|node| node.depth > 1).map(|node| match node.key.clone() {
        Some(key) => step(&unquote(&text[key]).unwrap_or_default()),
        None => format!("/{}", node.position),
    });
    Some(steps.collect::<Vec<_>>().into_iter().rev().collect())
}

pub(crate) fn unquote(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

/// The bytes that a finished template stands for.
pub(crate) fn to_bytes(text: &str) -> Vec<u8> {
    let mut pieces = text.split("<0x");
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (hex, rest) = piece.split_once('>').expect("the mark of a byte is closed");
        bytes.push(u8::from_str_radix(hex, 16).expect("a byte has two hexadecimal digits"));
        bytes.extend_from_slice(rest.as_bytes());
    }
    bytes
}
