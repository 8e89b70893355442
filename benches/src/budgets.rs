//! `benches/budgets.toml`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::covers;

const FORMAT: i64 = 1;

/// What each family may cost.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budgets {
    /// What holds for any input.
    pub(super) y: f64,
    /// The same, with every finding and fingerprint built.
    report_y: Option<f64>,
    /// The work for ten times the size.
    pub growth: f64,
    memory_factor: usize,
    memory_allowance_mib: usize,
    #[serde(default)]
    families: BTreeMap<String, Own>,
    /// By how much a time may be over without failing, however little noise was measured.
    #[serde(skip)]
    pub least_margin: f64,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Own {
    y: Option<f64>,
    report_y: Option<f64>,
    growth: Option<f64>,
    memory_factor: Option<usize>,
    #[serde(default)]
    needs_sha_instructions: bool,
}

impl Budgets {
    /// Reads the checkout's file.
    pub fn load() -> Result<Budgets> {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/budgets.toml");
        Budgets::parse(&std::fs::read(path)?).with_context(|| format!("in {path}"))
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Budgets> {
        let mut table: toml::Table = toml::from_slice(&toolsieve_text::decode(bytes))?;
        let format = table.remove("format").and_then(|format| format.as_integer());
        let format = format.context("`format` is missing, or is no number")?;
        ensure!(format <= FORMAT, "the budgets have format {format}; this version reads {FORMAT}");
        Ok(table.try_into()?)
    }

    pub(super) fn y_of(&self, family: &str) -> f64 {
        self.own(family).find_map(|own| own.y).unwrap_or(self.y)
    }

    pub(super) fn report_y_of(&self, family: &str) -> Option<f64> {
        self.own(family).find_map(|own| own.report_y).or(self.report_y)
    }

    pub(super) fn growth_of(&self, family: &str) -> f64 {
        self.own(family).find_map(|own| own.growth).unwrap_or(self.growth)
    }

    /// The heap that `family` may hold for an input of this size.
    pub fn peak_for(&self, family: &str, input_bytes: usize) -> usize {
        let factor = self.own(family).find_map(|own| own.memory_factor);
        factor.unwrap_or(self.memory_factor) * input_bytes + (self.memory_allowance_mib << 20)
    }

    /// The entries that cover `family`, longest name first.
    fn own(&self, family: &str) -> impl Iterator<Item = &Own> {
        let covering = self.families.iter().rev().filter(move |(name, _)| covers(name, family));
        covering.map(|(_, own)| own).filter(|own| !own.needs_sha_instructions || has_sha())
    }
}

fn has_sha() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("sha");
    #[cfg(target_arch = "aarch64")]
    return std::arch::is_aarch64_feature_detected!("sha2");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    false
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(crate) const SAMPLE: &str = include_str!("../tests/formats/budgets-1.toml");

    #[test]
    fn the_longest_name_that_covers_a_family_sets_its_budget() {
        let budgets = Budgets::parse(SAMPLE.as_bytes()).unwrap();
        let y = ["calls/enum", "calls/other", "callsign"].map(|family| budgets.y_of(family));
        assert_eq!(y, [2.0, 20.0, 8.0]);
        assert_eq!(budgets.growth_of("calls/enum"), 15.0);
    }

    #[test]
    fn a_newer_format_and_a_misspelt_key_are_refused_by_name() {
        for (old, new) in [("format = 1", "format = 2"), ("memory_factor", "memory_facter")] {
            let error = Budgets::parse(SAMPLE.replace(old, new).as_bytes()).unwrap_err();
            assert!(error.to_string().contains(&new.replace(" =", "")), "{error}");
        }
    }
}
