//! The report for a terminal.

use std::io::{self, Write};

use super::Report;
use crate::trial::case::Suite;

impl Report {
    pub(crate) fn print(&self, out: &mut impl Write) -> anyhow::Result<()> {
        let mut page = self.page();
        page.finds.retain(|find| find.status.is_news());
        writeln!(out, "{}", page.text()?.trim_start())?;
        self.print_results(out)?;
        self.print_totals(out)?;
        writeln!(out, "\n{}", self.summary())?;
        Ok(out.flush()?)
    }

    /// One row for each result fault. Most of these outcomes are no failure, but worth knowing.
    fn print_results(&self, out: &mut impl Write) -> io::Result<()> {
        let results = self.runs.iter().filter(|run| run.suite == Suite::Results);
        let results: Vec<_> =
            results.filter_map(|run| Some((run.name.rsplit_once('/')?, run))).collect();
        if results.is_empty() {
            return Ok(());
        }
        writeln!(out, "{:24}{:16}schema published", "fault", "schema hidden")?;
        for row in results.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let cell = |wanted: &str| {
                let found = row.iter().find(|((_, schema), _)| *schema == wanted);
                found.map_or("-".to_owned(), |(_, run)| run.judgement.outcome.to_string())
            };
            let fault = row[0].0.0.trim_start_matches("fault/");
            writeln!(out, "{fault:24}{:16}{}", cell("hidden"), cell("published"))?;
        }
        writeln!(out)
    }

    fn print_totals(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{:10}{:>6}", "suite", "runs")?;
        self.outcomes().try_for_each(|(name, _)| write!(out, "{name:>11}"))?;
        writeln!(out)?;
        for (suite, counts) in &self.totals {
            write!(out, "{suite:10}{:>6}", counts.values().sum::<usize>())?;
            for (outcome, ..) in self.outcomes() {
                write!(out, "{:>11}", counts.get(&outcome).unwrap_or(&0))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
