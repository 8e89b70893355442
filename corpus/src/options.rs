//! The settings of intake that a case needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toolsieve_core::{Intake, Limit, Limits, Profile};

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
    pub(crate) interrupted: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    limits: BTreeMap<String, usize>,
}

impl Options {
    pub(crate) fn intake(&self, profile: Profile) -> Intake {
        let set = |limits: Limits, &limit: &Limit| match self.limits.get(limit.name()) {
            Some(&value) => limits.with(limit, value),
            None => limits,
        };
        let intake = Intake::new()
            .profile(profile)
            .limits(Limit::ALL.iter().fold(Limits::default(), set))
            .over_http(self.over_http)
            .assume_no_arguments(self.assume_no_arguments);
        self.allow_patterns.iter().fold(intake, |intake, pattern| intake.allow_pattern(pattern))
    }

    pub(crate) fn unknown_limit(&self) -> Option<&String> {
        self.limits.keys().find(|name| Limit::from_name(name).is_none())
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
