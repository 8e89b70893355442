//! A drawn policy, and what docs/guard.md says that it means.

use std::collections::BTreeMap;

use serde_json::Value;
use toolsieve_core::Profile;
use toolsieve_core::policy::{Confirm, Policy};
use toolsieve_core::registry::qualified_name;
use toolsieve_generators::Choices;
use toolsieve_judge::schema::inside;

/// Keys, each with the values to draw for it. The first is what holds if no table sets it.
pub(crate) const SETTINGS: [(&str, &str); 10] = [
    ("trusted", "false true true true"),
    ("strategy", "degrade quarantine reject raw"),
    ("show_degraded", "false true true"),
    ("confirm", "high-risk high-risk host"),
    ("on_misfit", "warn refuse"),
    ("allow_unknown_arguments", "false true"),
    ("stand_in_seconds", "86400 60 60 0"),
    ("profile", "standard strict"),
    ("assume_no_arguments", "false true true"),
    ("limits.properties", "1000 1"),
];
pub(super) const PRIVILEGES: [&str; 3] =
    ["show_degraded", "assume_no_arguments", "stand_in_seconds"];
const LISTS: [&str; 5] = ["allow", "deny", "always_confirm", "never_confirm", "drop_arguments"];
/// An argument that some hosts add to every call.
pub(crate) const ADDED: &str = "_callId";

pub(crate) type Table = BTreeMap<String, Value>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    pub(crate) ids: Vec<String>,
    pub(crate) names: Vec<String>,
    /// What the flags say, then each server's table, then the defaults, then what is built in.
    flags: Table,
    pub(crate) own: Vec<Table>,
    pub(crate) defaults: Table,
    built_in: Table,
}

impl Rules {
    pub(crate) fn draw(
        settings: &[(&str, &str)],
        (ids, names): (Vec<String>, Vec<String>),
        choices: &mut Choices,
    ) -> Rules {
        let value = |word: &str| word.parse().unwrap_or_else(|_| Value::from(word));
        let list_odds = choices.pick(&[64, 32, 16, 4]);
        let table = |odds: usize, choices: &mut Choices| {
            let mut table = Table::new();
            for (key, words) in settings {
                let word = choices.rarely(odds, &Vec::from_iter(words.split(' ')));
                table.extend(word.map(|word| (key.to_string(), value(word))));
            }
            for key in LISTS {
                let count = choices.rarely(list_odds, &[1, 1, 1, 2, 3, 0]);
                let one = |_| {
                    let own = &names[choices.below(names.len())];
                    let listed = qualified_name(&ids[choices.below(ids.len())], own);
                    let forms: [&str; 4] = [own, own, &listed, &respelled(own)];
                    pattern(if key == LISTS[4] { ADDED } else { choices.pick(&forms) }, choices)
                };
                table.extend(count.map(|count| (key.to_owned(), (0..count).map(one).collect())));
            }
            table
        };
        let mut flags = table(8, choices);
        flags.retain(|key, _| key.ends_with("confirm") || key == "profile");
        let own = ids.iter().map(|_| table(choices.pick(&[2, 2, 64]), choices)).collect();
        let defaults = table(2, choices);
        let first = |words: &str| value(words.split(' ').next().unwrap_or_default());
        let built_in = settings.iter().map(|it| (it.0.to_owned(), first(it.1))).collect();
        let mut rules = Rules { ids, names, flags, own, defaults, built_in };
        for server in 0..rules.ids.len() {
            let is_trusted = rules.is_on(server, "trusted");
            rules.own[server].retain(|key, _| is_trusted || !PRIVILEGES.contains(&&**key));
        }
        rules
    }

    /// The file. A server whose table is empty has none.
    pub(crate) fn toml(&self) -> String {
        let mut file = String::new();
        let headings = self.ids.iter().map(|id| format!("servers.{}", Value::from(&**id)));
        let tables = headings.zip(&self.own).chain([("defaults".to_owned(), &self.defaults)]);
        for (heading, table) in tables.filter(|(_, table)| !table.is_empty()) {
            file += &format!("[{heading}]\n");
            file.extend(table.iter().map(|(key, value)| format!("{key} = {value}\n")));
        }
        file
    }

    pub(crate) fn policy(&self) -> Policy {
        let file = Policy::from_toml(self.toml().as_bytes()).expect("the policy is valid");
        self.flags.iter().fold(file, |policy, (key, value)| {
            let names = inside(value).filter_map(Value::as_str).map(String::from).collect();
            match (key.as_str(), value.as_str()) {
                ("always_confirm", _) => policy.always_confirming(names),
                ("never_confirm", _) => policy.never_confirming(names),
                ("confirm", Some("host")) => policy.with_confirm(Confirm::Host),
                ("confirm", _) => policy.with_confirm(Confirm::HighRisk),
                (_, Some("strict")) => policy.with_profile(Profile::Strict),
                _ => policy.with_profile(Profile::Standard),
            }
        })
    }

    pub(crate) fn get(&self, server: usize, key: &str) -> &Value {
        let tables = [&self.flags, &self.own[server], &self.defaults, &self.built_in];
        tables.into_iter().find_map(|table| table.get(key)).unwrap_or(&Value::Null)
    }

    pub(crate) fn is_on(&self, server: usize, key: &str) -> bool {
        self.get(server, key) == true
            && (!PRIVILEGES.contains(&key) || self.is_on(server, "trusted"))
    }

    /// Whether the list `key` has `name`. Flags add to a list, and so do two of a server's own.
    pub(crate) fn lists(&self, server: usize, key: &str, name: &str) -> bool {
        let own = self.own[server].get(key);
        let adds = own.is_none() || matches!(key, "deny" | "always_confirm");
        let lists = [self.flags.get(key), own, self.defaults.get(key).filter(|_| adds)];
        lists.into_iter().flatten().flat_map(inside).filter_map(Value::as_str).any(|pattern| {
            let has = |name: &str| matches(pattern.as_bytes(), name.as_bytes());
            let may_be_listed = pattern.contains("__") && key != "drop_arguments";
            has(name) || may_be_listed && has(&qualified_name(&self.ids[server], name))
        })
    }

    pub(super) fn permits(&self, server: usize, name: &str) -> bool {
        let is_allowed = self.get(server, "allow").is_null() || self.lists(server, "allow", name);
        is_allowed && !self.lists(server, "deny", name)
    }
}

/// A name as a provider takes it.
pub(crate) fn respelled(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// Pieces of `name` with a `*` between them. They mostly leave gaps, but may meet or overlap.
fn pattern(name: &str, choices: &mut Choices) -> String {
    let (chars, stars) = (Vec::from_iter(name.chars()), choices.pick(&[0, 0, 1, 1, 2, 3]));
    let mut ends = Vec::from_iter((0..2 * stars).map(|_| choices.between(0, chars.len())));
    if !choices.one_in(3) {
        ends.sort();
    }
    let ends = [&[0], &ends[..], &[chars.len()]].concat();
    let pieces = ends.chunks(2).map(|it| String::from_iter(&chars[it[0]..it[1].max(it[0])]));
    Vec::from_iter(pieces).join("*")
}

/// Tries every way in which each `*` could match.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match pattern {
        [] => name.is_empty(),
        [b'*', rest @ ..] => (0..=name.len()).any(|skip| matches(rest, &name[skip..])),
        [letter, rest @ ..] => name.first() == Some(letter) && matches(rest, &name[1..]),
    }
}
