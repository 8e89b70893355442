//! The geometry of the page's charts, in a square of 100 by 100 that the page stretches.

use serde::Serialize;
use toolsieve_engine::Night;

use super::TargetReport;

/// A line, for the macro `plot` in [`Chart::TEMPLATE`].
#[derive(Serialize)]
pub struct Chart {
    /// Where each value lies; `y` grows downward, as in SVG.
    points: Vec<(f64, f64)>,
    low: f64,
    high: f64,
    /// The heights of horizontal rules, where they are in view.
    baseline: Option<f64>,
    budget: Option<f64>,
}

impl Chart {
    /// The name and the source of the template that draws it.
    pub const TEMPLATE: (&str, &str) = ("charts.html", include_str!("templates/charts.html"));

    fn new(values: &[(f64, f64)], low: f64, high: f64) -> Self {
        let mut chart = Self { points: Vec::new(), low, high, baseline: None, budget: None };
        let end = values.last().map_or(0.0, |&(x, _)| x);
        let across = |x: f64| if end > 0.0 { round(100.0 * x / end) } else { 50.0 };
        chart.points = values.iter().map(|&(x, y)| (across(x), chart.height(y))).collect();
        chart
    }

    fn height(&self, value: f64) -> f64 {
        let range = self.high - self.low;
        if range > 0.0 { round(100.0 * (self.high - value) / range) } else { 50.0 }
    }

    /// Edges over time.
    pub(crate) fn of_coverage(target: &TargetReport) -> Self {
        let end = target.timeline.last().map(|&(at, _)| (at.max(target.seconds), target.edges));
        let points = target.timeline.iter().copied().chain(end);
        let values: Vec<_> = points.map(|(seconds, edges)| (seconds, edges as f64)).collect();
        Self::new(&values, values.first().map_or(0.0, |&(_, edges)| edges), target.edges as f64)
    }

    pub(crate) fn of_nights(nights: &[Night], figure: impl Fn(&Night) -> u64) -> Self {
        let values = in_a_row(nights.iter().map(|night| figure(night) as f64));
        Self::new(&values, 0.0, highest(&values))
    }

    /// Values in a row, with a rule each for a baseline and a budget.
    pub fn with_rules(
        values: impl Iterator<Item = f64>,
        baseline: Option<f64>,
        budget: f64,
    ) -> Self {
        let values = in_a_row(values);
        let top = highest(&values).max(baseline.unwrap_or(0.0));
        // A budget far above would flatten the curve.
        let budget = Some(budget).filter(|&budget| budget < 2.0 * top);
        let mut chart = Self::new(&values, 0.0, 1.15 * top.max(budget.unwrap_or(0.0)));
        chart.baseline = baseline.map(|value| chart.height(value));
        chart.budget = budget.map(|value| chart.height(value));
        chart
    }
}

fn in_a_row(values: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
    (0..).map(f64::from).zip(values).collect()
}

fn highest(values: &[(f64, f64)]) -> f64 {
    values.iter().map(|&(_, y)| y).fold(0.0, f64::max)
}

fn round(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
