//! The figures of one run, judged against the budgets.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use toolsieve_benches::figures::{Peak, Timings};

use super::budgets::Budgets;
use super::history::FORMAT;
use crate::support::process;

/// One line of the history.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Run {
    pub(crate) format: u64,
    /// Seconds since 1970.
    pub(crate) time: u64,
    pub(crate) commit: String,
    pub(crate) toolchain: String,
    pub(crate) cpu: String,
    pub(crate) yardstick_ns: f64,
    pub(crate) rows: Vec<Row>,
}

/// One family, at the size where it is slowest per byte.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Row {
    pub(crate) family: String,
    pub(crate) bytes: usize,
    pub(crate) ns_per_byte: f64,
    pub(crate) y: f64,
    pub(crate) budget_y: f64,
    pub(crate) budget_strict_y: f64,
    pub(crate) growth: Option<f64>,
    pub(crate) budget_growth: f64,
    pub(crate) peak_bytes: usize,
    pub(crate) budget_peak_bytes: usize,
    /// The strict profile, a full report and the peers, in Y.
    pub(crate) beside: BTreeMap<String, f64>,
}

impl Run {
    pub(super) fn new(timings: &[Timings], rows: Vec<Row>) -> Run {
        let mut yardsticks: Vec<_> = timings.iter().map(|family| family.yardstick_ns).collect();
        yardsticks.sort_by(f64::total_cmp);
        Run {
            format: FORMAT,
            time: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs()),
            commit: ask("git", &["describe", "--always", "--dirty", "--exclude=*"]),
            toolchain: toolchain(),
            cpu: cpu(),
            yardstick_ns: rounded(yardsticks.get(yardsticks.len() / 2).copied().unwrap_or(0.0)),
            rows,
        }
    }

    /// A line for each family that passes a budget.
    pub(crate) fn over_budget(&self) -> Vec<String> {
        let over = self.rows.iter().filter(|row| row.is_over());
        over.map(|row| format!("{}: {}", row.family, row.breaches().join(", "))).collect()
    }
}

pub(super) fn rows(timings: &[Timings], peaks: &[Peak], budgets: &Budgets) -> Vec<Row> {
    timings.iter().zip(peaks).filter_map(|(timings, peak)| row(timings, peak, budgets)).collect()
}

fn row(timings: &Timings, peak: &Peak, budgets: &Budgets) -> Option<Row> {
    let slowest = timings.sizes.iter().max_by(|a, b| a.ns_per_byte.total_cmp(&b.ns_per_byte))?;
    let in_y = |ns: f64| rounded(ns / timings.yardstick_ns);
    Some(Row {
        family: timings.family.clone(),
        bytes: slowest.bytes,
        ns_per_byte: rounded(slowest.ns_per_byte),
        y: in_y(slowest.ns_per_byte),
        budget_y: budgets.y_of(&timings.family),
        budget_strict_y: budgets.y,
        growth: timings.growth().map(rounded),
        budget_growth: budgets.growth_of(&timings.family),
        peak_bytes: peak.peak_bytes,
        budget_peak_bytes: budgets.peak_for(&timings.family, peak.bytes),
        beside: timings.beside.iter().map(|(name, ns)| (name.clone(), in_y(*ns))).collect(),
    })
}

impl Row {
    pub(crate) fn is_over(&self) -> bool {
        !self.breaches().is_empty()
    }

    /// Each budget that is passed, in words.
    pub(crate) fn breaches(&self) -> Vec<String> {
        let memory = ("MiB", mib(self.peak_bytes), mib(self.budget_peak_bytes));
        let growth = self.growth.map(|growth| ("growth", growth, self.budget_growth));
        let over = self
            .times()
            .chain(growth)
            .chain([memory])
            .filter(|(_, figure, budget)| figure > budget);
        over.map(|(unit, figure, budget)| format!("{figure:.2} {unit} > {budget:.1}")).collect()
    }

    /// The greatest share of a budget that a figure from the clock takes.
    pub(super) fn time_to_budget(&self) -> f64 {
        self.times().map(|(_, figure, budget)| figure / budget).fold(0.0, f64::max)
    }

    fn times(&self) -> impl Iterator<Item = (&'static str, f64, f64)> {
        let strict = self.beside.get("strict").map(|&y| ("Y strict", y, self.budget_strict_y));
        [Some(("Y", self.y, self.budget_y)), strict].into_iter().flatten()
    }
}

pub(super) fn mib(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

pub(super) fn rounded(figure: f64) -> f64 {
    (figure * 1e3).round() / 1e3
}

pub(super) fn toolchain() -> String {
    ask("rustc", &["--version"])
}

fn cpu() -> String {
    if cfg!(target_os = "macos") {
        return ask("sysctl", &["-n", "machdep.cpu.brand_string"]);
    }
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}

/// A run is worth keeping even from a source archive, where git has no answer.
fn ask(program: &str, args: &[&str]) -> String {
    let answer = process::read(process::command(program).args(args));
    answer.map_or_else(|_| "unknown".into(), |text| text.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use toolsieve_benches::figures::Timing;

    use super::super::budgets::tests::SAMPLE;
    use super::*;

    /// The breaches of a family that takes these times per byte at 10 KB and 100 KB, where Y is 2.
    fn breaches(ns: [f64; 2], strict_ns: f64, peak_bytes: usize) -> Vec<String> {
        let timing = |(bytes, ns_per_byte)| Timing { bytes, ns_per_byte };
        let timings = Timings {
            family: "a".into(),
            yardstick_ns: 2.0,
            sizes: [10_000, 100_000].into_iter().zip(ns).map(timing).collect(),
            beside: [("strict".into(), strict_ns)].into(),
        };
        let peak = Peak { family: "a".into(), bytes: 1 << 20, peak_bytes };
        row(&timings, &peak, &Budgets::parse(SAMPLE.as_bytes()).unwrap()).unwrap().breaches()
    }

    #[test]
    fn figures_at_their_budgets_pass() {
        assert!(breaches([16.0, 16.0], 16.0, 24 << 20).is_empty());
        assert!(breaches([1.0, 1.2], 1.0, 0).is_empty());
    }

    #[test]
    fn each_budget_can_be_passed_alone() {
        assert_eq!(breaches([17.0, 1.0], 1.0, 0), ["8.50 Y > 8.0"]);
        assert_eq!(breaches([1.0, 1.0], 17.0, 0), ["8.50 Y strict > 8.0"]);
        assert_eq!(breaches([1.0, 10.0], 1.0, 0), ["100.00 growth > 12.0"]);
        assert_eq!(breaches([1.0, 1.0], 1.0, 25 << 20), ["25.00 MiB > 24.0"]);
    }
}
