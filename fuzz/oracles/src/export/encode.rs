//! Plays the model: spells a server's value the way that an export asks for it.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use toolsieve_core::Code;
use toolsieve_core::export::Provider;

use super::calls::Pair;
use super::rules::{Shown, keys, required, takes_key};
use toolsieve_judge::schema::{self, inside};

/// Spellings kept for one value.
const MOST: usize = 16;

/// The calls that could stand for `value`, or `None` if there are too many ways to tell.
///
/// Which of them the export accepts is for the validator to say.
pub(super) fn calls_for(pair: &Pair<'_>, value: &Value) -> Option<Vec<Value>> {
    let (provider, shown) = (pair.provider, pair.shown);
    let renames = pair.excuses.has(Code::ExportEncoded);
    if !renames && !shown.null_is_absent {
        return Some(vec![value.clone()]);
    }
    let names = pair.names.get_or_init(|| {
        let schemas = schema::all(&pair.server["inputSchema"]).into_iter();
        schemas.flat_map(|at| keys(at, "properties").chain(required(at))).collect()
    });
    Encoder { provider, shown, names, renames, steps: 2_000 }.spellings(&shown.schema, value)
}

struct Encoder<'a> {
    provider: Provider,
    shown: &'a Shown,
    /// Every property name of the server's.
    names: &'a BTreeSet<&'a str>,
    /// Whether the export says that it spells some names or values differently.
    renames: bool,
    steps: usize,
}

impl Encoder<'_> {
    fn spellings(&mut self, at: &Value, value: &Value) -> Option<Vec<Value>> {
        self.steps = self.steps.checked_sub(1)?;
        if let Some(target) = schema::target(&self.shown.schema, at) {
            return self.spellings(target, value);
        }
        let mut spellings = Vec::new();
        for branch in inside(&at["anyOf"]) {
            spellings.extend(self.spellings(branch, value)?);
        }
        match value {
            _ if at.get("anyOf").is_some() => {}
            _ if at.get("enum").is_some() => {
                let members =
                    inside(&at["enum"]).filter(|member| self.renames && is_text_of(member, value));
                spellings.extend(members.chain([value]).cloned());
            }
            Value::Array(items) => spellings = self.array(at, items)?,
            Value::Object(members) => spellings = self.object(at, members)?,
            _ => spellings.push(value.clone()),
        }
        let mut distinct = Vec::new();
        for spelling in spellings {
            if !distinct.contains(&spelling) {
                distinct.push(spelling);
            }
        }
        (distinct.len() <= MOST).then_some(distinct)
    }

    /// `None` if it cannot be told which key stands for `name`.
    fn key_for(&self, at: &Value, name: &str) -> Option<String> {
        if !self.names.contains(name) {
            // A free key that is another's exported name cannot be sent: that is what renaming costs.
            let stands_for =
                |other: &&str| !takes_key(self.provider, other) && resembles(name, other);
            let is_taken =
                at["properties"].get(name).is_some() || self.names.iter().any(stands_for);
            return (!is_taken).then(|| name.to_owned());
        }
        let is_respelled = |name: &str| !takes_key(self.provider, name);
        let mut found = keys(at, "properties")
            .filter(|key| is_respelled(name) && !self.names.contains(key) && resembles(key, name));
        let Some(key) = found.next() else { return Some(name.to_owned()) };
        let claims = self.names.iter().filter(|other| is_respelled(other) && resembles(key, other));
        (claims.count() == 1 && found.next().is_none()).then(|| key.to_owned())
    }

    fn array(&mut self, at: &Value, items: &[Value]) -> Option<Vec<Value>> {
        let mut arrays = vec![Vec::new()];
        for (index, item) in items.iter().enumerate() {
            let inner = at["prefixItems"].get(index).unwrap_or(&at["items"]);
            arrays = extended(&arrays, &self.spellings(inner, item)?)?;
        }
        Some(arrays.into_iter().map(Value::Array).collect())
    }

    fn object(&mut self, at: &Value, members: &Map<String, Value>) -> Option<Vec<Value>> {
        let absent = keys(at, "properties").filter(|_| self.shown.null_is_absent);
        let mut objects = vec![absent.map(|key| (key.to_owned(), Value::Null)).collect::<Vec<_>>()];
        for (name, member) in members {
            let key = self.key_for(at, name)?;
            let inner = at["properties"].get(&key).unwrap_or(&at["additionalProperties"]);
            let spellings = self.spellings(inner, member)?.into_iter();
            let choices: Vec<_> = spellings.map(|spelling| (key.clone(), spelling)).collect();
            objects = extended(&objects, &choices)?;
        }
        Some(objects.into_iter().map(|members| members.into_iter().collect()).collect())
    }
}

/// Each start with each end.
fn extended<T: Clone>(starts: &[Vec<T>], ends: &[T]) -> Option<Vec<Vec<T>>> {
    let each = starts
        .iter()
        .flat_map(|start| ends.iter().map(move |end| [start, std::slice::from_ref(end)].concat()));
    (starts.len() * ends.len() <= MOST).then(|| each.collect())
}

pub(super) fn is_text_of(member: &Value, value: &Value) -> bool {
    let text = member.as_str().unwrap_or_default().trim_end_matches('_');
    if let Some(meant) = value.as_str().filter(|it| it.contains(['"', '\n', '\r'])) {
        return percent_encoding::percent_decode_str(text).decode_utf8_lossy()
            == meant.trim_end_matches('_');
    }
    super::parse(text).is_ok_and(|meant| super::calls::same(&meant, value))
}

/// Whether `key` could be `name` with other punctuation, cut short, or with a tag at its end.
fn resembles(key: &str, name: &str) -> bool {
    let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    let is_tag = |tag: &str| tag.len() == 8 && tag.chars().all(|c| c.is_ascii_hexdigit());
    let tagged = key.rsplit_once('_').filter(|(_, tag)| is_tag(tag));
    letters(key) == letters(name)
        || tagged.is_some_and(|(stem, _)| letters(name).starts_with(&letters(stem)))
}
