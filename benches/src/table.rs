//! A run as text.

use crate::group;
use crate::run::{Row, Run, mib};
use crate::verdict::Verdict;

const BESIDE: [&str; 6] = ["strict", "report", "sonic-rs", "serde_json", "rmcp", "rmcp+jsonschema"];

impl Run {
    /// One row for each family, and the verdict.
    pub fn table(&self) -> String {
        let head =
            ["family", "at bytes", "Y", "noise", "growth", "peak MiB"].into_iter().chain(BESIDE);
        let mut rows = vec![head.chain([""]).map(str::to_owned).collect()];
        rows.extend(self.rows.iter().map(cells));
        let groups = self.rows.chunk_by(|a, b| group(&a.family) == group(&b.family));
        let slowest: Vec<_> =
            groups.filter_map(|rows| rows.iter().max_by(|a, b| a.y.total_cmp(&b.y))).collect();
        if slowest.len() * 2 < self.rows.len() {
            rows.extend([Vec::new(), vec!["the slowest of each group".to_owned()]]);
            rows.extend(slowest.into_iter().map(cells));
        }
        let mut verdict = String::new();
        for (kind, title) in [
            (Verdict::Inconclusive, "Inconclusive, over budget by less than the clock can tell"),
            (Verdict::Over, "Over budget"),
        ] {
            let (lines, all) = (self.lines(kind), self.rows.len());
            if !lines.is_empty() {
                verdict +=
                    &format!("{title}, {} of {all}:\n  {}\n", lines.len(), lines.join("\n  "));
            }
        }
        if verdict.is_empty() {
            verdict += "Every family is within its budgets.\n";
        }
        let (y, cpu, toolchain) = (self.yardstick_ns, &self.cpu, &self.toolchain);
        format!(
            "{}\nTimes are per byte, in Y = {y:.2} ns ({cpu}, {toolchain}).\n{verdict}",
            aligned(&rows)
        )
    }
}

fn cells(row: &Row) -> Vec<String> {
    let figure = |value: Option<f64>, places| value.map_or("-".into(), |v| format!("{v:.places$}"));
    let mut cells = vec![
        row.family.clone(),
        row.bytes.to_string(),
        figure(Some(row.y), 2),
        format!("{:.0}%", row.noise * 100.0),
        figure(row.growth, 1),
        figure(row.peak_bytes.map(mib), 1),
    ];
    cells.extend(BESIDE.map(|name| figure(row.beside.get(name).copied(), 2)));
    cells.push(row.verdict().mark().into());
    cells
}

/// Rows in columns: the first to the left, the others to the right.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(String::len).max();
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| match width(column).unwrap_or(0) {
            width if column == 0 => format!("{cell:width$}"),
            width => format!("  {cell:>width$}"),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
