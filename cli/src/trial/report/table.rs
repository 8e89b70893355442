//! The report for a terminal.

use std::io::{self, Write};

use clap::ValueEnum;
use toolsieve_core::inert::terminal;

use super::{Failure, Report};
use crate::output::ERROR;
use crate::trial::subject::Suite;

impl Report {
    pub(crate) fn print(&self, out: &mut impl Write) -> io::Result<()> {
        for failure in self.failures.iter().filter(|failure| failure.new) {
            print_failure(failure, out)?;
        }
        self.print_results(out)?;
        self.print_totals(out)?;
        writeln!(out, "\n{}", self.summary())?;
        out.flush()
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
        self.outcomes().try_for_each(|(_, name, _)| write!(out, "{name:>11}"))?;
        writeln!(out)?;
        for (suite, counts) in &self.totals {
            let value = suite.to_possible_value();
            let name = value.as_ref().map_or("files", |value| value.get_name());
            write!(out, "{name:10}{:>6}", counts.values().sum::<usize>())?;
            for (outcome, ..) in self.outcomes() {
                write!(out, "{:>11}", counts.get(&outcome).unwrap_or(&0))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

fn print_failure(failure: &Failure, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{ERROR}{}{ERROR:#}: {}", failure.outcome, terminal(&failure.runs[0]))?;
    match failure.runs.len() - 1 {
        0 => writeln!(out)?,
        others => writeln!(out, " and {others} more")?,
    }
    writeln!(out, "  {}", failure.detail)?;
    if let Some(list) = &failure.list {
        writeln!(out, "  list:   {list}")?;
    }
    writeln!(out, "  replay: {}\n", terminal(&failure.replay))
}
