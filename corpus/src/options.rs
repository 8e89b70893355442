//! The settings of intake that a case needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    #[serde(skip_serializing_if = "is_default")]
    over_http: bool,
    #[serde(skip_serializing_if = "is_default")]
    assume_no_arguments: bool,
    #[serde(skip_serializing_if = "is_default")]
    allow_patterns: Vec<String>,
    /// Why the page after the last one does not arrive.
    interrupted: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    limits: BTreeMap<String, usize>,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
