//! Allow and deny lists.

use std::sync::Arc;

/// Tool names, in which `*` stands for any text. Servers that inherit a list share it.
#[derive(Clone, Debug)]
pub(super) struct NameList(Arc<[String]>);

impl From<Vec<String>> for NameList {
    fn from(names: Vec<String>) -> NameList {
        NameList(names.into())
    }
}

impl NameList {
    pub(super) fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(prefix).and_then(|name| name.strip_suffix(suffix));
    between
        .and_then(|text| {
            middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}
