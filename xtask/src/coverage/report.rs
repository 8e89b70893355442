//! Which lines were reached, file by file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};

pub(super) struct Report {
    files: Vec<File>,
}

struct File {
    name: String,
    /// Each line that holds code, and whether it was reached.
    lines: Vec<(u32, bool)>,
}

impl Report {
    /// Reads an LCOV trace. Files are named from `base`.
    pub(super) fn parse(lcov: &str, base: &Path) -> Result<Report> {
        let mut files: Vec<File> = Vec::new();
        for record in lcov.lines() {
            if let Some(path) = record.strip_prefix("SF:").map(Path::new) {
                let name = path.strip_prefix(base).unwrap_or(path).display().to_string();
                files.push(File { name, lines: Vec::new() });
            } else if let Some((line, hits)) =
                record.strip_prefix("DA:").and_then(|it| it.split_once(','))
            {
                let file = files.last_mut().context("the trace has a line outside any file")?;
                file.lines.push((line.parse()?, hits != "0"));
            }
        }
        anyhow::ensure!(files.iter().any(|file| !file.lines.is_empty()), "the trace has no lines");
        Ok(Report { files })
    }

    /// The share that is reached of the part that has the least.
    pub(super) fn least_percent(&self) -> f64 {
        self.parts().into_values().map(|files| Count::of(files).percent()).fold(100.0, f64::min)
    }

    fn parts(&self) -> BTreeMap<&str, Vec<&File>> {
        let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for file in &self.files {
            let part = match file.name.split(['/', '\\']).next() {
                Some("call") => "calls",
                Some("export") => "export",
                Some("policy" | "registry") => "registry",
                _ => "intake",
            };
            parts.entry(part).or_default().push(file);
        }
        parts
    }
}

struct Count {
    reached: usize,
    all: usize,
}

impl Count {
    fn of<'a>(files: impl IntoIterator<Item = &'a File>) -> Count {
        let lines: Vec<_> = files.into_iter().flat_map(|file| &file.lines).collect();
        Count { reached: lines.iter().filter(|(_, reached)| *reached).count(), all: lines.len() }
    }

    fn percent(&self) -> f64 {
        100.0 * self.reached as f64 / self.all as f64
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} lines are reached: {:.1}%", self.reached, self.all, self.percent())
    }
}

impl File {
    fn gaps(&self) -> Vec<String> {
        let runs = self.lines.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1);
        let name = |run: &[(u32, bool)]| match run {
            [(first, _), .., (last, _)] => format!("{first}-{last}"),
            _ => run[0].0.to_string(),
        };
        runs.map(name).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.files.iter().map(|file| file.name.len()).max().unwrap_or(0);
        writeln!(f, "{:width$}  reached  lines  not reached", "file")?;
        for file in &self.files {
            let Count { reached, all } = Count::of([file]);
            let row =
                format!("{:width$}  {reached:7}  {all:5}  {}", file.name, file.gaps().join(" "));
            writeln!(f, "{}", row.trim_end())?;
        }
        writeln!(f)?;
        for (part, files) in self.parts() {
            writeln!(f, "{part:8}  {}", Count::of(files))?;
        }
        write!(f, "core      {}", Count::of(&self.files))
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
