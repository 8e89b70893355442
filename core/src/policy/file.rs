//! The format of `toolsieve.toml`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::{Confirm, NameList, OnMisfit, Policy, ServerPolicy, Strategy};
use crate::{Limit, Profile, decode, inert};

const FORMAT: u64 = 1;
const MAX_FILE_BYTES: usize = 1 << 20;
const RESULT_BYTES: &str = "result_bytes";
const MAX_RESULT_BYTES: usize = 1 << 30;
const MAX_STAND_IN_SECONDS: u64 = 366 * 24 * 60 * 60;

/// Why a policy file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct PolicyError {
    line: usize,
    message: String,
}

impl PolicyError {
    /// The line of the cause, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

/// A cause and its byte offset.
struct Fault(usize, String);

impl Fault {
    fn at<T>(place: &Spanned<T>, message: String) -> Fault {
        Fault(place.span().start, message)
    }
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Fault {
        Fault(error.span().map_or(0, |span| span.start), error.message().to_owned())
    }
}

/// Read first, since a newer file may hold keys that this version does not know.
#[derive(Deserialize)]
struct Version {
    format: Option<Spanned<u64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<u64>,
    #[serde(default)]
    defaults: Table,
    #[serde(default)]
    servers: BTreeMap<String, Table>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
struct Table {
    trusted: Option<bool>,
    profile: Option<Profile>,
    strategy: Option<Strategy>,
    allow: Option<Vec<String>>,
    deny: Option<Vec<String>>,
    confirm: Option<Confirm>,
    always_confirm: Option<Vec<String>>,
    never_confirm: Option<Vec<String>>,
    allowed_patterns: Option<Vec<String>>,
    allow_unknown_arguments: Option<bool>,
    drop_arguments: Option<Vec<String>>,
    on_misfit: Option<OnMisfit>,
    show_degraded: Option<Spanned<bool>>,
    assume_no_arguments: Option<Spanned<bool>>,
    stand_in_seconds: Option<Spanned<u64>>,
    limits: Option<BTreeMap<Spanned<String>, usize>>,
}

pub(super) fn read(file: &[u8]) -> Result<Policy, PolicyError> {
    let bytes = decode(file);
    parse(&bytes).map_err(|Fault(offset, message)| PolicyError {
        line: 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count(),
        message: inert::terminal(&message).into_owned(),
    })
}

fn parse(bytes: &[u8]) -> Result<Policy, Fault> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Fault(0, "a policy file may have at most 1 MiB".into()));
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        Fault(error.valid_up_to(), "this is not UTF-8; save the file as UTF-8".into())
    })?;
    if let Some(format) = toml::from_str::<Version>(text)?.format.filter(|f| *f.get_ref() != FORMAT)
    {
        let message =
            format!("the policy has format {format}, and this toolsieve reads format {FORMAT}");
        return Err(Fault::at(&format, message));
    }
    let file: File = toml::from_str(text)?;
    let is_blank = file.servers.values().chain([&file.defaults]).all(|it| *it == Table::default());
    let defaults = file.defaults.over(ServerPolicy::default())?;
    let mut servers = BTreeMap::new();
    for (id, table) in file.servers {
        table.check_trust(defaults.trusted)?;
        servers.insert(id, Arc::new(table.over(defaults.clone())?));
    }
    Ok(Policy { defaults: Arc::new(defaults), servers, is_blank })
}

impl Table {
    /// Refuses what would silently do nothing on a server that is not trusted.
    fn check_trust(&self, trusted_by_default: bool) -> Result<(), Fault> {
        let set = |flag: &Option<Spanned<bool>>| {
            flag.as_ref().filter(|on| *on.get_ref()).map(Spanned::span)
        };
        let seconds = self.stand_in_seconds.as_ref().filter(|seconds| *seconds.get_ref() > 0);
        let privileges = [
            ("show_degraded", set(&self.show_degraded)),
            ("assume_no_arguments", set(&self.assume_no_arguments)),
            ("stand_in_seconds", seconds.map(Spanned::span)),
        ];
        match privileges.into_iter().find_map(|(key, span)| Some((key, span?))) {
            Some((key, span)) if !self.trusted.unwrap_or(trusted_by_default) => {
                Err(Fault(span.start, format!("`{key}` needs `trusted = true` for this server")))
            }
            _ => Ok(()),
        }
    }

    /// `base` with what this table sets. `deny` and `always_confirm` add to what they inherit.
    fn over(self, mut base: ServerPolicy) -> Result<ServerPolicy, Fault> {
        for (name, value) in self.limits.iter().flatten() {
            set_limit(&mut base, name, *value)?;
        }
        if let Some(seconds) = &self.stand_in_seconds {
            if *seconds.get_ref() > MAX_STAND_IN_SECONDS {
                let message = format!("`stand_in_seconds` can be at most {MAX_STAND_IN_SECONDS}");
                return Err(Fault::at(seconds, message));
            }
            base.stand_in = Duration::from_secs(*seconds.get_ref());
        }
        base.deny.extend(self.deny.map(NameList::from));
        base.always_confirm.extend(self.always_confirm.map(NameList::from));
        Ok(ServerPolicy {
            confirm: self.confirm.unwrap_or(base.confirm),
            never_confirm: self.never_confirm.map_or(base.never_confirm, |it| vec![it.into()]),
            trusted: self.trusted.unwrap_or(base.trusted),
            profile: self.profile.unwrap_or(base.profile),
            strategy: self.strategy.unwrap_or(base.strategy),
            allow: self.allow.map(NameList::from).or(base.allow),
            allowed_patterns: self.allowed_patterns.map_or(base.allowed_patterns, Arc::from),
            allow_unknown_arguments: self
                .allow_unknown_arguments
                .unwrap_or(base.allow_unknown_arguments),
            drop_arguments: self.drop_arguments.map(NameList::from).or(base.drop_arguments),
            on_misfit: self.on_misfit.unwrap_or(base.on_misfit),
            show_degraded: self.show_degraded.map_or(base.show_degraded, Spanned::into_inner),
            assume_no_arguments: self
                .assume_no_arguments
                .map_or(base.assume_no_arguments, Spanned::into_inner),
            ..base
        })
    }
}

fn set_limit(policy: &mut ServerPolicy, key: &Spanned<String>, value: usize) -> Result<(), Fault> {
    let name = key.get_ref();
    let limit = Limit::from_name(name);
    if limit.is_none() && name != RESULT_BYTES {
        let known: Vec<_> =
            Limit::ALL.iter().map(|limit| limit.name()).chain([RESULT_BYTES]).collect();
        let message = format!("unknown limit `{name}`, expected one of `{}`", known.join("`, `"));
        return Err(Fault::at(key, message));
    }
    let ceiling = limit.map_or(MAX_RESULT_BYTES, Limit::ceiling);
    if value > ceiling {
        return Err(Fault::at(key, format!("the limit `{name}` can be at most {ceiling}")));
    }
    match limit {
        Some(limit) => policy.limits = policy.limits.clone().with(limit, value),
        None => policy.result_bytes = value,
    }
    Ok(())
}
