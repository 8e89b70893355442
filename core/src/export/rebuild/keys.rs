//! The names of a tool's properties, numbered, each with the spelling that the provider is shown.

use super::graph::{Key, KeyId};
use crate::export::names;
use crate::export::rules::Rules;
use crate::json::NameSet;
use crate::model::{Json, Keyword, Outline, ROOT, SiteId, Text};

/// The number of each name.
pub(super) struct Keys<'a> {
    numbers: NameSet<'a>,
    /// The key of each subschema under `properties`.
    of_site: Vec<KeyId>,
}

impl<'a> Keys<'a> {
    /// The numbers, and the key that each stands for.
    pub(super) fn of(outline: &'a Outline, rules: &Rules) -> (Keys<'a>, Vec<Key>) {
        let at_least = outline.under(ROOT, Keyword::Properties).len();
        let (mut numbers, mut keys) = (NameSet::expecting(at_least), Vec::with_capacity(at_least));
        let mut of_site = vec![0; outline.sites().len()];
        let mut number = |name: &'a Text| {
            let number = numbers.number(name.as_bytes());
            if number == keys.len() {
                keys.push(Key { shown: name.clone(), name: name.clone(), is_demanded: false });
            }
            number
        };
        let (mut required, mut has_conditions) = (Vec::new(), false);
        for site in outline.sites() {
            for property in outline.under(site, Keyword::Properties) {
                of_site[property] = outline.key(property).map_or(0, &mut number);
            }
            let schema = outline.schema(site);
            required.extend(
                schema.items_of("required").iter().filter_map(Json::as_text).map(&mut number),
            );
            has_conditions |= rules.null_is_absent()
                && ["minProperties", "dependentRequired", "if"]
                    .iter()
                    .any(|it| schema.get(it).is_some());
        }
        required.into_iter().for_each(|key| keys[key].is_demanded = true);
        keys.iter_mut().for_each(|key| key.is_demanded |= has_conditions);
        if rules.key.is_some_and(|alphabet| !keys.iter().all(|key| alphabet.admits(&key.name))) {
            let wishes: Vec<&str> = keys.iter().map(|key| key.name.as_str()).collect();
            let spellings = names::of_properties(rules.key, &wishes);
            keys.iter_mut().zip(spellings).for_each(|(key, shown)| key.shown = shown);
        }
        (Keys { numbers, of_site }, keys)
    }

    #[inline]
    pub(super) fn of_property(&self, site: SiteId) -> KeyId {
        self.of_site[site]
    }

    pub(super) fn of_required(&self, name: &Json) -> Option<KeyId> {
        self.numbers.position(name.as_str()?.as_bytes())
    }
}
