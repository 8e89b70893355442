//! A list in which every tool has drifted: its intake, the refresh, and the lock's new text.

use std::hint::black_box;
use std::time::UNIX_EPOCH;

use toolsieve_core::intake;
use toolsieve_core::registry::{Lock, Registry};

use super::{export, generated, root};
use crate::{Family, Job};

/// The members of tools that are costly to compare or to pin, beside those that are costly to export.
const WORST: [(&str, &str); 6] = [
    ("tiny-tools", r#""inputSchema":{"type":"object"}"#),
    ("empty-schemas", r#""inputSchema":{"allOf":[<,{},>]}"#),
    ("nested-brackets", r#""inputSchema":{"type":"object"},"_meta":{"a":[<,<*9:[*>0<*9:]*>,>]}"#),
    ("escapes", r#""inputSchema":{"type":"object"},"description":"<*30000:§*>""#),
    ("unknown-keywords", r#""inputSchema":{<,90:"<n>":0,>}"#),
    (
        "many-paths",
        r##""inputSchema":{"$ref":"#/$defs/0","$defs":{<*100:"<n>":{"properties":{"a":{"$ref":"#/$defs/<n+1>"},"b":{"anyOf":[{"$ref":"#/$defs/0"},{"$ref":"#/$defs/<n+1>"}]}}},*>"<n>":{"$ref":"#"}}}"##,
    ),
];

pub(super) fn families() -> Vec<Family> {
    let own = WORST.map(|(name, recipe)| Family::recipe(format!("refresh/{name}"), recipe));
    let exported = export::WORST.map(|(name, keywords)| root(format!("refresh/{name}"), keywords));
    let lists = [generated("refresh/typical")].into_iter().chain(own).chain(exported);
    lists.map(|family| family.then(|lists| refreshing(&lists[0]))).collect()
}

/// A registry and a lock that know a list, and that list with a change in every input schema.
pub struct Drifting {
    registry: Registry,
    lock: Lock,
    changed: Vec<u8>,
}

impl Drifting {
    /// Takes `list` in, and pins it.
    pub fn new(list: &[u8]) -> Drifting {
        let (mut registry, mut lock, known) = (Registry::default(), Lock::new(), intake(list));
        lock.pin("s", &known);
        registry.refresh("s", known, UNIX_EPOCH);
        let root = r#""inputSchema":{"#;
        let changed = String::from_utf8_lossy(list).replace(root, &format!(r#"{root}"title":"","#));
        Drifting { registry, lock, changed: changed.into_bytes() }
    }

    /// What a guard with a lock does with the changed list. Returns how many tools have changed.
    pub fn refresh(&mut self) -> usize {
        let list = intake(&self.changed);
        self.lock.observe("s", &list, UNIX_EPOCH);
        black_box(self.lock.to_json());
        self.registry.refresh("s", list, UNIX_EPOCH).len()
    }
}

fn refreshing(list: &[u8]) -> Job {
    assert_eq!(Drifting::new(list).refresh(), intake(list).usable().count(), "every tool drifts");
    // A definition keeps its model, so each run starts from a new registry.
    let (bytes, list) = (list.len(), list.to_vec());
    Job::using_up(bytes, move || Drifting::new(&list), Drifting::refresh)
}
