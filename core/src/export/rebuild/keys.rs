//! The names of a tool's properties, numbered, each with the spelling that the provider is shown.

use std::collections::HashMap;

use crate::export::names;
use crate::export::rules::Rules;
use crate::model::{Json, Keyword, Outline, ROOT, SiteId, Text};

pub(super) type KeyId = usize;

pub(super) struct Keys<'a> {
    numbers: HashMap<&'a str, KeyId>,
    /// The key of each subschema under `properties`.
    of_site: Vec<KeyId>,
    pub names: Vec<&'a Text>,
    /// One spelling for the whole tool, so that it does not depend on the branch of a union.
    pub shown: Vec<Text>,
}

impl<'a> Keys<'a> {
    pub(super) fn of(outline: &'a Outline, rules: &Rules) -> Keys<'a> {
        let mut numbers = HashMap::with_capacity(outline.under(ROOT, Keyword::Properties).len());
        let (mut names, mut of_site) = (Vec::new(), vec![0; outline.sites().len()]);
        let mut number = |name: &'a Text| {
            *numbers.entry(name.as_str()).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            })
        };
        for site in outline.sites() {
            for property in outline.under(site, Keyword::Properties) {
                of_site[property] = outline.key(property).map_or(0, &mut number);
            }
            for name in outline.schema(site).items_of("required").iter().filter_map(Json::as_text) {
                number(name);
            }
        }
        let shown = if rules.key.is_none_or(|alphabet| names.iter().all(|it| alphabet.admits(it))) {
            names.iter().map(|&name| name.clone()).collect()
        } else {
            let wishes: Vec<&str> = names.iter().map(|name| name.as_str()).collect();
            names::of_properties(rules.key, &wishes).into_iter().map(Text::from).collect()
        };
        Keys { numbers, of_site, names, shown }
    }

    pub(super) fn of_property(&self, site: SiteId) -> KeyId {
        self.of_site[site]
    }

    pub(super) fn of_required(&self, name: &Json) -> Option<KeyId> {
        self.numbers.get(name.as_str()?).copied()
    }
}
