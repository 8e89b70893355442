//! Which lines were reached, file by file.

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

    pub(super) fn percent(&self) -> f64 {
        let (reached, all) = count(&self.files);
        100.0 * reached as f64 / all as f64
    }
}

fn count(files: &[File]) -> (usize, usize) {
    let lines = || files.iter().flat_map(|file| &file.lines);
    (lines().filter(|(_, reached)| *reached).count(), lines().count())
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
            let (reached, all) = count(std::slice::from_ref(file));
            let row =
                format!("{:width$}  {reached:7}  {all:5}  {}", file.name, file.gaps().join(" "));
            writeln!(f, "{}", row.trim_end())?;
        }
        let (reached, all) = count(&self.files);
        write!(f, "{reached} of intake's {all} lines are reached: {:.1}%", self.percent())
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
            a.rs        2      5  2-4 9\n\
            2 of intake's 5 lines are reached: 40.0%";
        assert_eq!(report, wanted);
    }

    #[test]
    fn an_empty_trace_is_not_full_coverage() {
        assert!(Report::parse("", Path::new("/")).is_err());
    }
}
