//! The figures of one run, judged against the budgets.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::budgets::Budgets;
use crate::figures::{Timing, Timings, growth};
use crate::verdict::{BETWEEN_PROCESSORS, BETWEEN_SIZES, Verdict, margin};
use crate::{SIZES, covers};

/// The format of a line of the history.
pub const FORMAT: u64 = 1;

/// One line of the history.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[expect(missing_docs, reason = "docs/latency.md explains the figures")]
pub struct Run {
    pub format: u64,
    /// Seconds since 1970.
    pub time: u64,
    pub commit: String,
    pub toolchain: String,
    pub cpu: String,
    pub yardstick_ns: f64,
    pub rows: Vec<Row>,
}

/// One family, at the size where it is slowest per byte.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[expect(missing_docs, reason = "docs/latency.md explains the figures")]
pub struct Row {
    pub family: String,
    pub bytes: usize,
    pub ns_per_byte: f64,
    pub y: f64,
    pub budget_y: f64,
    pub budget_strict_y: f64,
    pub growth: Option<f64>,
    pub budget_growth: f64,
    pub peak_bytes: Option<usize>,
    pub budget_peak_bytes: usize,
    /// The strict profile, a full report and the peers, in Y.
    pub beside: BTreeMap<String, f64>,
    pub budget_report_y: Option<f64>,
    /// How far repeats lay from the times that are judged, as a share of them.
    #[serde(default)]
    pub noise: f64,
    /// The counted steps per byte, at the costliest size. With these, `growth` is counted too.
    pub work: Option<f64>,
    /// The least margin of a time, as a share of its budget.
    #[serde(skip)]
    least_margin: f64,
}

impl Run {
    /// A run that ends now, on this machine.
    pub fn new(rows: Vec<Row>) -> Run {
        let mut yardsticks = Vec::from_iter(rows.iter().map(|row| row.ns_per_byte / row.y));
        yardsticks.sort_by(f64::total_cmp);
        Run {
            format: FORMAT,
            time: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs()),
            commit: commit(),
            toolchain: toolchain(),
            cpu: cpu(),
            yardstick_ns: rounded(yardsticks.get(yardsticks.len() / 2).copied().unwrap_or(0.0)),
            rows,
        }
    }

    /// A line for each family that has figures with this verdict.
    pub fn lines(&self, verdict: Verdict) -> Vec<String> {
        let line = |row: &Row| {
            let figures = row.figures(verdict);
            (!figures.is_empty()).then(|| format!("{}: {}", row.family, figures.join(", ")))
        };
        self.rows.iter().filter_map(line).collect()
    }
}

impl Row {
    /// A family's times beside their budgets. Memory and counted work can be added.
    pub fn new(timings: &Timings, budgets: &Budgets) -> Row {
        let Timings { family, yardstick, sizes, beside } = timings;
        let slowest = sizes.iter().max_by(|a, b| a.ns_per_byte.total_cmp(&b.ns_per_byte));
        let slowest = slowest.expect("a family has a size");
        let in_y = |timing: &Timing| rounded(timing.ns_per_byte / yardstick.ns_per_byte);
        let ours = ["strict", "report"].into_iter().filter_map(|name| beside.get(name));
        let noise = ours.chain([slowest]).map(|timing| timing.noise).fold(0.0, f64::max);
        let times = Vec::from_iter(sizes.iter().map(|size| (size.bytes, size.ns_per_byte)));
        Row {
            family: family.clone(),
            bytes: slowest.bytes,
            ns_per_byte: rounded(slowest.ns_per_byte),
            y: in_y(slowest),
            budget_y: budgets.y_of(family),
            budget_strict_y: budgets.y.max(budgets.y_of(family)),
            growth: growth(&times).map(rounded),
            budget_growth: budgets.growth_of(family),
            peak_bytes: None,
            budget_peak_bytes: 0,
            beside: beside.iter().map(|(name, timing)| (name.clone(), in_y(timing))).collect(),
            budget_report_y: budgets.report_y_of(family),
            noise: rounded(noise + yardstick.noise),
            work: None,
            least_margin: budgets.least_margin,
        }
    }

    /// The worst verdict of any figure.
    pub fn verdict(&self) -> Verdict {
        self.checks().map(|(verdict, _)| verdict).max().unwrap_or(Verdict::Within)
    }

    /// Each figure with this verdict, in words.
    fn figures(&self, verdict: Verdict) -> Vec<String> {
        self.checks().filter(|(its, _)| *its == verdict).map(|(_, words)| words).collect()
    }

    fn checks(&self) -> impl Iterator<Item = (Verdict, String)> {
        let timed = |unmeasured: f64| margin(self.noise, unmeasured.max(self.least_margin));
        let of_time = timed(BETWEEN_PROCESSORS);
        let of_growth = if self.work.is_some() { 0.0 } else { timed(BETWEEN_SIZES) };
        // The budgets start at 4 KiB, and a user's lists may come to less.
        let is_timed = !covers("real", &self.family) || self.bytes >= SIZES[0];
        let beside = |name| self.beside.get(name).copied().filter(|_| is_timed);
        let checks = [
            ("Y", is_timed.then_some(self.y), Some(self.budget_y), of_time),
            ("Y strict", beside("strict"), Some(self.budget_strict_y), of_time),
            ("Y report", beside("report"), self.budget_report_y, of_time),
            ("growth", self.growth, Some(self.budget_growth), of_growth),
            ("MiB", self.peak_bytes.map(mib), Some(mib(self.budget_peak_bytes)), 0.0),
        ];
        checks.into_iter().filter_map(|(unit, figure, budget, margin)| {
            let (figure, budget) = figure.zip(budget)?;
            let mut words = format!("{figure:.2} {unit} > {budget:?}");
            words.extend((margin > 0.0).then(|| format!(" (margin {:.0}%)", margin * 100.0)));
            Some((Verdict::of(figure, budget, margin), words))
        })
    }
}

pub(super) fn mib(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// To three decimals.
pub fn rounded(figure: f64) -> f64 {
    (figure * 1e3).round() / 1e3
}

/// The checkout's commit.
pub fn commit() -> String {
    ask("git", &["describe", "--always", "--dirty", "--exclude=*"])
}

/// The compiler's version.
pub fn toolchain() -> String {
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
    let answer = Command::new(program).args(args).current_dir(env!("CARGO_MANIFEST_DIR")).output();
    let answer = answer.ok().filter(|answer| answer.status.success());
    answer.map_or("unknown".into(), |it| String::from_utf8_lossy(&it.stdout).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budgets::tests::SAMPLE;

    /// A family that takes these times per byte at 10 KB and 100 KB, where Y is 2.
    fn judged(ns: [f64; 2], noise: f64) -> Row {
        let timing = |(bytes, ns_per_byte)| Timing { bytes, ns_per_byte, noise };
        let timings = Timings {
            family: "a".into(),
            yardstick: Timing { bytes: 1, ns_per_byte: 2.0, noise: 0.0 },
            sizes: [10_000, 100_000].into_iter().zip(ns).map(timing).collect(),
            beside: BTreeMap::new(),
        };
        let budgets = Budgets::parse(SAMPLE.as_bytes()).unwrap();
        let (peak_bytes, budget_peak_bytes) = (Some(24 << 20), budgets.peak_for("a", 1 << 20));
        Row { peak_bytes, budget_peak_bytes, ..Row::new(&timings, &budgets) }
    }

    #[test]
    fn figures_at_their_budgets_pass() {
        assert_eq!(judged([16.0, 16.0], 0.0).verdict(), Verdict::Within);
        assert_eq!(judged([1.0, 1.2], 0.0).verdict(), Verdict::Within);
    }

    #[test]
    fn each_budget_can_be_passed_alone() {
        let over = |row: Row| row.figures(Verdict::Over);
        let within = || Row { budget_report_y: Some(12.0), ..judged([1.0, 1.0], 0.0) };
        let beside = |name: &str| Row { beside: [(name.into(), 16.0)].into(), ..within() };
        assert_eq!(over(judged([21.0, 1.0], 0.0)), ["10.50 Y > 8.0 (margin 25%)"]);
        assert_eq!(over(beside("strict")), ["16.00 Y strict > 8.0 (margin 25%)"]);
        assert_eq!(over(beside("report")), ["16.00 Y report > 12.0 (margin 25%)"]);
        assert_eq!(over(judged([1.0, 10.0], 0.0)), ["100.00 growth > 12.0 (margin 100%)"]);
        assert_eq!(over(Row { peak_bytes: Some(25 << 20), ..within() }), ["25.00 MiB > 24.0"]);
    }

    #[test]
    fn a_time_fails_only_past_what_its_noise_explains() {
        let verdict = |y: f64, noise| judged([2.0 * y; 2], noise).verdict();
        assert_eq!(verdict(8.11, 0.0), Verdict::Inconclusive);
        assert_eq!(verdict(12.0, 0.02), Verdict::Over);
        assert_eq!(verdict(12.0, 0.2), Verdict::Inconclusive);
        assert_eq!(verdict(24.0, 0.2), Verdict::Over);
    }

    #[test]
    fn a_campaign_fails_on_a_time_only_at_four_times_its_budget() {
        let in_campaign =
            |ns| Row { least_margin: crate::verdict::IN_A_CAMPAIGN, ..judged(ns, 0.0) };
        assert_eq!(in_campaign([16.0, 64.0]).verdict(), Verdict::Inconclusive);
        assert_eq!(in_campaign([65.0, 65.0]).verdict(), Verdict::Over);
    }

    #[test]
    fn real_lists_too_small_for_a_budget_are_only_shown() {
        let real = |bytes| Row { family: "real/lists".into(), bytes, ..judged([99.0; 2], 0.0) };
        assert_eq!(
            [real(4_095).verdict(), real(4_096).verdict()],
            [Verdict::Within, Verdict::Over]
        );
    }

    #[test]
    fn counted_growth_has_no_margin() {
        let timed = judged([1.0, 1.25], 0.5);
        assert_eq!(timed.verdict(), Verdict::Inconclusive);
        assert_eq!(Row { work: Some(1.0), ..timed }.verdict(), Verdict::Over);
    }
}
