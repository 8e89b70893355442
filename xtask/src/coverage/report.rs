//! Which lines were reached, file by file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};

/// Each line of a file that holds code, and whether it was reached.
type Lines = Vec<(u32, bool)>;

/// The files, by name.
pub(super) struct Report(Vec<(String, Lines)>);

impl Report {
    /// Reads an LCOV trace. Files are named from `base`.
    pub(super) fn parse(lcov: &str, base: &Path) -> Result<Report> {
        let mut files: Vec<(String, Lines)> = Vec::new();
        for (kind, record) in lcov.lines().filter_map(|line| line.split_once(':')) {
            if kind == "SF" {
                let name = Path::new(record).strip_prefix(base).unwrap_or(record.as_ref());
                files.push((name.display().to_string(), Lines::new()));
            } else if let ("DA", Some((line, hits))) = (kind, record.split_once(',')) {
                let file = files.last_mut().context("the trace has a line outside any file")?;
                file.1.push((line.parse()?, hits != "0"));
            }
        }
        anyhow::ensure!(files.iter().any(|file| !file.1.is_empty()), "the trace has no lines");
        Ok(Report(files))
    }

    /// The share that is reached of the part that has the least.
    pub(super) fn least_percent(&self) -> f64 {
        self.parts().values().map(percent).fold(100.0, f64::min)
    }

    fn parts(&self) -> BTreeMap<&str, Lines> {
        let mut parts = BTreeMap::<_, Lines>::new();
        for (name, lines) in &self.0 {
            let part = match name.split(['/', '\\']).next() {
                Some("call") => "calls",
                Some("export") => "export",
                Some("policy" | "registry") => "registry",
                _ => "intake",
            };
            parts.entry(part).or_default().extend(lines);
        }
        parts
    }
}

fn reached(lines: &Lines) -> usize {
    lines.iter().filter(|(_, is_reached)| *is_reached).count()
}

fn percent(lines: &Lines) -> f64 {
    100.0 * reached(lines) as f64 / lines.len() as f64
}

fn gaps(lines: &Lines) -> String {
    let runs = lines.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1);
    let name = |run: &[(u32, bool)]| match run {
        [(first, _), .., (last, _)] => format!(" {first}-{last}"),
        _ => format!(" {}", run[0].0),
    };
    runs.map(name).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        writeln!(f, "{:width$}  reached  lines  not reached", "file")?;
        for (name, lines) in &self.0 {
            let row =
                format!("{name:width$}  {:7}  {:5} {}", reached(lines), lines.len(), gaps(lines));
            writeln!(f, "{}", row.trim_end())?;
        }
        let core = self.0.iter().flat_map(|(_, lines)| lines).copied().collect();
        self.parts().into_iter().chain([("core", core)]).try_for_each(|(part, lines)| {
            let (reached, all, percent) = (reached(&lines), lines.len(), percent(&lines));
            write!(f, "\n{part:8}  {reached} of {all} lines are reached: {percent:.1}%")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_were_not_reached_are_named_in_runs() {
        let lcov = "SF:/core/a.rs\nDA:1,10\nDA:2,0\nDA:4,0\nDA:5,1\nDA:9,0\nend_of_record\n";
        let report = Report::parse(lcov, Path::new("/core")).unwrap().to_string();
        let wanted = "file  reached  lines  not reached\n\
            a.rs        2      5  2-4 9\n\n\
            intake    2 of 5 lines are reached: 40.0%\n\
            core      2 of 5 lines are reached: 40.0%";
        assert_eq!(report, wanted);
    }

    #[test]
    fn a_well_covered_part_does_not_hide_another() {
        let lcov = "SF:/a.rs\nDA:1,1\nDA:2,1\nDA:3,1\nSF:/call/b.rs\nDA:1,1\nDA:2,0\n";
        assert_eq!(Report::parse(lcov, Path::new("/")).unwrap().least_percent(), 50.0);
    }

    #[test]
    fn an_empty_trace_is_not_full_coverage() {
        assert!(Report::parse("", Path::new("/")).is_err());
    }
}
