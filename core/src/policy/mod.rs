//! What each server is trusted with: the contents of `toolsieve.toml`.
//!
//! ```
//! use toolsieve_core::policy::Policy;
//!
//! let policy = Policy::from_toml(b"[servers.files]\ntrusted = true\ndeny = [\"delete_*\"]")?;
//! assert!(policy.server("files").is_trusted());
//! assert!(!policy.server("any other").is_trusted());
//! # Ok::<(), toolsieve_core::policy::PolicyError>(())
//! ```

mod file;
mod names;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

pub use file::PolicyError;
use names::NameList;

use crate::{Intake, Limits, Profile};

/// A [`ServerPolicy`] for every server. The default trusts none.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    defaults: Arc<ServerPolicy>,
    servers: BTreeMap<String, Arc<ServerPolicy>>,
}

impl Policy {
    /// Reads a policy file, in UTF-8 or UTF-16.
    ///
    /// # Errors
    ///
    /// If it is not TOML, or has an unknown key or an impossible value. The error has the line.
    pub fn from_toml(file: &[u8]) -> Result<Policy, PolicyError> {
        file::read(file)
    }

    /// The same policy with `profile` for every server.
    #[must_use]
    pub fn with_profile(mut self, profile: Profile) -> Policy {
        for server in self.servers.values_mut().chain([&mut self.defaults]) {
            Arc::make_mut(server).profile = profile;
        }
        self
    }

    /// The policy for the server `id`: its own, or else the defaults.
    pub fn server(&self, id: &str) -> &ServerPolicy {
        self.shared(id)
    }

    /// The ids of the servers that have a policy of their own.
    pub fn servers(&self) -> impl Iterator<Item = &str> {
        self.servers.keys().map(String::as_str)
    }

    pub(crate) fn shared(&self, id: &str) -> &Arc<ServerPolicy> {
        self.servers.get(id).unwrap_or(&self.defaults)
    }
}

/// What becomes of a tool that is not usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Strategy {
    /// Nobody gets a degraded tool.
    Reject,
    /// People get it.
    Degrade,
    /// Nobody gets it until a person approves it, and then everybody does.
    Quarantine,
    /// People get it, and may also call any named tool unchecked.
    Raw,
}

/// What becomes of a result that does not fit its `outputSchema`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OnMisfit {
    Warn,
    Refuse,
}

/// The policy for one server.
#[derive(Clone, Debug)]
pub struct ServerPolicy {
    trusted: bool,
    profile: Profile,
    limits: Limits,
    result_bytes: usize,
    allow: Option<NameList>,
    deny: Vec<NameList>,
    allowed_patterns: Arc<[String]>,
    show_degraded: bool,
    assume_no_arguments: bool,
    stand_in: Duration,
    pub(crate) strategy: Strategy,
    pub(crate) on_misfit: OnMisfit,
    pub(crate) allow_unknown_arguments: bool,
}

impl Default for ServerPolicy {
    fn default() -> Self {
        ServerPolicy {
            trusted: false,
            profile: Profile::Standard,
            limits: Limits::default(),
            result_bytes: 16 << 20,
            allow: None,
            deny: Vec::new(),
            allowed_patterns: Arc::default(),
            show_degraded: false,
            assume_no_arguments: false,
            stand_in: Duration::from_secs(24 * 60 * 60),
            strategy: Strategy::Degrade,
            on_misfit: OnMisfit::Warn,
            allow_unknown_arguments: false,
        }
    }
}

impl ServerPolicy {
    /// The intake for this server's lists.
    pub fn intake(&self) -> Intake {
        let intake = Intake::new()
            .profile(self.profile)
            .limits(self.limits.clone())
            .trusted(self.trusted)
            .assume_no_arguments(self.trusted && self.assume_no_arguments);
        self.allowed_patterns.iter().fold(intake, |intake, pattern| intake.allow_pattern(pattern))
    }

    /// Whether the server is trusted.
    pub fn is_trusted(&self) -> bool {
        self.trusted
    }

    /// The size of the largest result that is passed on.
    pub fn result_bytes(&self) -> usize {
        self.result_bytes
    }

    /// Whether the allow and deny lists let the tool `name` through.
    pub(crate) fn permits(&self, name: &str) -> bool {
        !self.deny.iter().any(|deny| deny.contains(name))
            && self.allow.as_ref().is_none_or(|allow| allow.contains(name))
    }

    pub(crate) fn shows_degraded(&self) -> bool {
        self.trusted && self.show_degraded
    }

    /// How long a last good definition stands in, if it may at all.
    pub(crate) fn stand_in(&self) -> Option<Duration> {
        (self.trusted && !self.stand_in.is_zero()).then_some(self.stand_in)
    }
}
