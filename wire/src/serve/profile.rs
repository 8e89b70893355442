//! Which fault strikes which request.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use super::{Fault, Layer};

const FORMAT: u64 = 1;
const DEFAULT_LATENCY_MS: u64 = 1000;

/// The kind of request that a fault strikes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    /// `tools/call`.
    Call,
    /// `tools/list`, each page.
    List,
}

impl Fault {
    /// What the fault strikes unless a rule says otherwise.
    pub fn usual_target(self) -> Target {
        if self.layer() == Layer::Paging { Target::List } else { Target::Call }
    }
}

/// Rules that pick faults by tool, probability and call number. The first rule that fits wins.
///
/// A decision follows from the seed, the tool and the call's number alone, so calls to other
/// tools never change it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FaultProfile {
    #[serde(default, rename = "format")]
    _format: u64,
    #[serde(default)]
    seed: u64,
    #[serde(default, rename = "fault")]
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    #[serde(rename = "name", deserialize_with = "fault_by_name")]
    pub(super) fault: Fault,
    on: Option<Target>,
    tool: Option<String>,
    calls: Option<BTreeSet<NonZeroU64>>,
    probability: Option<f64>,
    milliseconds: Option<u64>,
}

/// Why a fault profile was refused.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ProfileError(String);

impl FaultProfile {
    /// Reads a profile file.
    ///
    /// # Errors
    /// If it is no such file, is of a newer format, has no rule, or has one that could never strike.
    pub fn from_toml(text: &str) -> Result<FaultProfile, ProfileError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<u64>,
        }

        let Versioned { format } = parse(text)?;
        if let Some(format) = format.filter(|format| *format != FORMAT) {
            return Err(ProfileError(format!(
                "this fault profile has format {format}, and this version reads format {FORMAT}"
            )));
        }
        let profile: FaultProfile = parse(text)?;
        if profile.rules.is_empty() {
            return Err(ProfileError("this fault profile has no `[[fault]]`".to_owned()));
        }
        profile.rules.iter().try_for_each(Rule::check)?;
        Ok(profile)
    }

    /// Adds a last rule: `fault` strikes every request of this kind.
    ///
    /// # Errors
    /// If the fault cannot strike such a request.
    pub fn always(mut self, fault: Fault, on: Target) -> Result<FaultProfile, ProfileError> {
        let on = Some(on);
        let rule =
            Rule { fault, on, tool: None, calls: None, probability: None, milliseconds: None };
        rule.check()?;
        self.rules.push(rule);
        Ok(self)
    }

    /// Replaces the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> FaultProfile {
        FaultProfile { seed, ..self }
    }

    pub(super) fn spoils_paging(&self) -> bool {
        self.rules.iter().any(|rule| rule.fault.layer() == Layer::Paging)
    }

    /// The rule that strikes the `number`th call of `tool`, or with no tool, listing request.
    pub(super) fn decide(&self, tool: Option<&str>, number: u64) -> Option<&Rule> {
        let rolls = (0..).map(|index| roll(self.seed, tool.unwrap_or_default(), number, index));
        let strikes = |(rule, roll): &(&Rule, f64)| {
            rule.fits(tool, number) && *roll < rule.probability.unwrap_or(1.0)
        };
        self.rules.iter().zip(rolls).find(strikes).map(|(rule, _)| rule)
    }
}

impl Rule {
    pub(super) fn delay(&self) -> Option<Duration> {
        let delay = Duration::from_millis(self.milliseconds.unwrap_or(DEFAULT_LATENCY_MS));
        self.fault.delays().then_some(delay)
    }

    fn target(&self) -> Target {
        self.on.unwrap_or(self.fault.usual_target())
    }

    fn fits(&self, tool: Option<&str>, number: u64) -> bool {
        let numbered =
            |calls: &BTreeSet<_>| NonZeroU64::new(number).is_some_and(|n| calls.contains(&n));
        (self.target() == Target::Call) == tool.is_some()
            && self.tool.as_deref().is_none_or(|wanted| Some(wanted) == tool)
            && self.calls.as_ref().is_none_or(numbered)
    }

    fn check(&self) -> Result<(), ProfileError> {
        let late = self.fault.delays();
        let problem = match (self.fault.layer(), self.target()) {
            (Layer::Paging, Target::Call) => "it strikes listings, not calls",
            (Layer::Result, Target::List) if !late => "it strikes calls, not listings",
            (_, Target::List) if self.tool.is_some() => "a listing has no `tool`",
            _ if self.milliseconds.is_some() && !late => "only `latency` takes `milliseconds`",
            _ if self.probability.is_some_and(|chance| !(0.0..=1.0).contains(&chance)) => {
                "`probability` must be from 0 to 1"
            }
            _ => return Ok(()),
        };
        Err(ProfileError(format!("fault `{}`: {problem}", self.fault)))
    }
}

fn parse<T: de::DeserializeOwned>(text: &str) -> Result<T, ProfileError> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        ProfileError(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
    })
}

fn fault_by_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Fault, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
}

/// A number from 0 up to 1. SplitMix64 is spelled out so that no upgrade changes a seed's faults.
fn roll(seed: u64, tool: &str, number: u64, rule: u64) -> f64 {
    let mix = |state: u64, word: u64| {
        let mut z = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    };
    let words = [seed, number, rule].into_iter().chain(tool.bytes().map(u64::from));
    (words.fold(0, mix) >> 11) as f64 / (1_u64 << 53) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_still_opens_and_its_seed_strikes_the_same_calls() {
        let sample = include_str!("../../tests/formats/fault-profile-1.toml");
        let profile = FaultProfile::from_toml(sample).unwrap();
        let struck =
            |tool| (1..=20).filter(|n| profile.decide(tool, *n).is_some()).collect::<Vec<_>>();
        assert_eq!(struck(Some("get_account_balance")), [1, 2, 6, 9, 15, 17]);
        assert_eq!(struck(None), [2]);
        assert_eq!(profile.decide(None, 2).unwrap().delay(), Some(Duration::from_millis(250)));
    }
}
