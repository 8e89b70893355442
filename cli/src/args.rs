//! Parsers for the values that several commands take.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use toolsieve_core::Profile;
use toolsieve_core::export::Provider;
use toolsieve_core::policy::Policy;

use crate::files;

/// More than a policy may have, so that core's refusal names the limit.
const POLICY_BYTES: usize = 2 << 20;

pub(crate) fn profile() -> impl TypedValueParser<Value = Profile> {
    let names = [Profile::Standard, Profile::Strict].map(Profile::as_str);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Profile>())
}

pub(crate) fn provider() -> impl TypedValueParser<Value = Provider> {
    let names = Provider::ALL.iter().map(|provider| provider.as_str());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Provider>())
}

/// Reads the policy file that the value names.
pub(crate) fn policy() -> impl TypedValueParser<Value = Policy> {
    PathBufValueParser::new().try_map(|path| {
        let file = files::read_up_to(&path, POLICY_BYTES).map_err(|error| format!("{error:#}"))?;
        let policy = Policy::from_toml(&file).map_err(|error| error.to_string())?;
        if policy.is_blank() {
            let name = files::name(&path);
            crate::output::warning(format_args!(
                "{name} sets nothing, so the default policy applies"
            ));
        }
        Ok::<_, String>(policy)
    })
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Human,
    Json,
}

#[derive(clap::Args)]
pub(crate) struct LockArg {
    /// The lock file
    #[arg(long = "lock", value_name = "FILE", default_value = "toolsieve.lock")]
    pub(crate) path: PathBuf,
}

impl LockArg {
    pub(crate) fn existing(&self) -> Result<&Path> {
        let path = &self.path;
        ensure!(path.exists(), "there is no lock at {}; `toolsieve pin` makes one", path.display());
        Ok(path)
    }
}
