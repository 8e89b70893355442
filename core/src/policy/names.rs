//! Lists of tool names, such as those that allow and deny.

use std::sync::Arc;

use crate::registry::qualified_name;

/// Tool names, in which `*` stands for any text. Servers that inherit a list share it.
#[derive(Clone, Debug)]
pub(super) struct NameList(Arc<[String]>);

impl From<Vec<String>> for NameList {
    fn from(names: Vec<String>) -> NameList {
        NameList(names.into())
    }
}

impl NameList {
    pub(super) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }

    /// A pattern with `__` may also mean `SERVER__TOOL`, the name that a host lists. Others do not,
    /// or `f*` would take in every tool of the server `files`.
    pub(super) fn contains(&self, server: &str, name: &str) -> bool {
        self.0.iter().any(|pattern| {
            matches(pattern, name)
                || pattern.contains("__") && matches(pattern, &qualified_name(server, name))
        })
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
