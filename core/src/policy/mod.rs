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

use crate::{Intake, Limits, Profile, Risk};

/// A [`ServerPolicy`] for every server. The default trusts none.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    defaults: Arc<ServerPolicy>,
    servers: BTreeMap<String, Arc<ServerPolicy>>,
    is_blank: bool,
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
    pub fn with_profile(self, profile: Profile) -> Policy {
        self.with(|server| server.profile = profile)
    }

    /// The same policy with `confirm` for every server.
    #[must_use]
    pub fn with_confirm(self, confirm: Confirm) -> Policy {
        self.with(|server| server.confirm = confirm)
    }

    /// The same policy with these names added to every server's `always_confirm`.
    #[must_use]
    pub fn always_confirming(self, names: Vec<String>) -> Policy {
        let names = NameList::from(names);
        self.with(|server| server.always_confirm.push(names.clone()))
    }

    /// The same policy with these names added to every server's `never_confirm`.
    #[must_use]
    pub fn never_confirming(self, names: Vec<String>) -> Policy {
        let names = NameList::from(names);
        self.with(|server| server.never_confirm.push(names.clone()))
    }

    fn with(mut self, change: impl Fn(&mut ServerPolicy)) -> Policy {
        for server in self.servers.values_mut().chain([&mut self.defaults]) {
            change(Arc::make_mut(server));
        }
        self
    }

    /// Whether the file that it was read from sets nothing, as an empty one does.
    pub fn is_blank(&self) -> bool {
        self.is_blank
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

/// Which calls a person must confirm, beside those that the lists of names decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Confirm {
    /// Those to a tool whose risk is high.
    #[default]
    HighRisk,
    /// None, since the host asks in its own way.
    Host,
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
    confirm: Confirm,
    always_confirm: Vec<NameList>,
    never_confirm: Vec<NameList>,
    drop_arguments: Option<NameList>,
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
            confirm: Confirm::default(),
            always_confirm: Vec::new(),
            never_confirm: Vec::new(),
            drop_arguments: None,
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

    /// Whether a deny list names the tool `name` of `server`.
    pub fn denies(&self, server: &str, name: &str) -> bool {
        self.deny.iter().any(|deny| deny.contains(server, name))
    }

    /// Whether an argument called `name` is left out of every call.
    pub fn drops_argument(&self, name: &str) -> bool {
        self.drop_arguments.as_ref().is_some_and(|names| names.has(name))
    }

    /// Whether the allow and deny lists let the tool through.
    pub(crate) fn permits(&self, server: &str, name: &str) -> bool {
        !self.denies(server, name)
            && self.allow.as_ref().is_none_or(|allow| allow.contains(server, name))
    }

    /// Whether calls to the tool need confirmation, unless it is approved for good.
    pub(crate) fn confirms(&self, server: &str, name: &str, risk: Risk) -> bool {
        let has = |lists: &[NameList]| lists.iter().any(|list| list.contains(server, name));
        has(&self.always_confirm)
            || self.confirm == Confirm::HighRisk && risk == Risk::High && !has(&self.never_confirm)
    }

    pub(crate) fn shows_degraded(&self) -> bool {
        self.trusted && self.show_degraded
    }

    /// How long a last good definition stands in, if it may at all.
    pub(crate) fn stand_in(&self) -> Option<Duration> {
        (self.trusted && !self.stand_in.is_zero()).then_some(self.stand_in)
    }
}
