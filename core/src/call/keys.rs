//! The keys of `patternProperties`.
//!
//! The validator matches these itself, whatever stands in for the keyword `pattern`, and only its
//! automaton reads them as ECMAScript does. So a key that needs more is matched here. The validator
//! gets a *stand-in*: a plain pattern that gives the same answers for the names in one value.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Bound;
use super::bound::CompileBudget;
use super::bound::estimate::COMPILE_AUTOMATON;
use super::bound::graph::Graph;
use super::pattern::Pattern;
use super::respell::respell;
use crate::IdMap;
use crate::json::pointer;
use crate::model::{Json, Keyword, Object, Outline, ROOT, SiteId, Slot, Text};

pub(crate) struct Key {
    pub(super) source: Text,
    pub(super) pattern: Pattern,
    pub(super) needs_stand_in: bool,
}

/// By the source of their keys. A key that has none is taken to match every name.
pub(super) type StandIns = BTreeMap<Text, String>;

impl Key {
    pub(super) fn new(source: &Text, budget: &mut CompileBudget) -> Result<Key, Bound> {
        let pattern = Pattern::new(source, true, budget)?;
        let needs_stand_in = !matches!(&pattern, Pattern::Estimated(it) if !it.backtracks());
        budget.spend(if needs_stand_in { COMPILE_AUTOMATON as u64 } else { 0 })?;
        Ok(Key { source: source.clone(), pattern, needs_stand_in })
    }
}

/// A pattern that gives each name its answer, from the shortest beginnings that tell them apart.
/// `None` if all match.
pub(super) fn stand_in(answers: &BTreeMap<&str, bool>) -> Option<String> {
    let those = |answer| answers.iter().filter(move |it| *it.1 == answer).map(|it| *it.0);
    let others = Some(Vec::from_iter(those(false))).filter(|others| !others.is_empty())?;
    let beginning = |name: &str| -> String {
        // Among sorted names, a neighbour has the most in common with it.
        let at = others.partition_point(|other| *other < name);
        let neighbours = others[at.saturating_sub(1)..].iter().take(2);
        let shared =
            |other: &&str| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let spell = |c: char| match c.is_ascii_alphanumeric() {
            true => c.to_string(),
            false => c.escape_unicode().to_string(),
        };
        let length = 1 + neighbours.map(shared).max().unwrap_or(0);
        name.chars().map(spell).chain(["$".to_owned()]).take(length).collect()
    };
    let beginnings = Vec::from_iter(BTreeSet::from_iter(those(true).map(beginning)));
    Some(match beginnings.is_empty() {
        true => r"\P{Any}".to_owned(),
        false => format!("^(?:{})", beginnings.join("|")),
    })
}

/// The schema with its keys as the validator is to read them, and the references through those.
pub(super) fn respelled(outline: &Outline, graph: &Graph, stand_ins: &StandIns) -> Json {
    let mut keys = IdMap::<SiteId, Text>::default();
    for site in outline.sites() {
        let mut taken = HashSet::new();
        for entry in outline.under(site, Keyword::PatternProperties) {
            let sent = outline.key(entry).map_or("", |key| key);
            let mut key = match graph.keys.get(sent) {
                Some(key) if !key.needs_stand_in => respell(sent),
                _ => stand_ins.get(sent).map_or("^", String::as_str).to_owned(),
            };
            while !taken.insert(key.clone()) {
                // A branch that matches nothing keeps two keys of one spelling apart.
                key += &format!(r"|\P{{Any}}{entry}");
            }
            keys.extend((key != sent).then(|| (entry, key.into())));
        }
    }
    if keys.is_empty() {
        return outline.schema(ROOT).clone();
    }
    outline.edited(|site, schema| {
        let mut edited = Object::of(schema);
        if let Some(map) = schema.get("patternProperties") {
            let entries = outline.under(site, Keyword::PatternProperties).zip(map.members());
            let rename = |(entry, (key, value)): (_, &(Text, Json))| {
                (keys.get(&entry).unwrap_or(key).clone(), value.clone())
            };
            edited.set("patternProperties", Json::Object(entries.map(rename).collect()));
        }
        if let Some(target) = outline.target(site) {
            edited.set("$ref", address(outline, target, &keys).as_str());
        }
        matches!(schema, Json::Object(_)).then(|| edited.into())
    })
}

fn address(outline: &Outline, target: SiteId, keys: &IdMap<SiteId, Text>) -> String {
    let upwards = std::iter::successors(Some(target), |&site| Some(outline.parent(site)));
    let path: Vec<SiteId> = upwards.take_while(|&site| site != ROOT).collect();
    let mut text = String::new();
    for site in path.into_iter().rev() {
        pointer::push_key(&mut text, outline.keyword(site).map_or("", Keyword::name));
        match outline.slot(site) {
            Slot::Only => {}
            Slot::Index(index) => pointer::push_index(&mut text, index),
            Slot::Key(key) => pointer::push_key(&mut text, keys.get(&site).unwrap_or(key)),
        }
    }
    pointer::to_reference_json(&text).trim_matches('"').to_owned()
}
