//! Runs over time: a file of JSON lines, and one pinned baseline.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toolsieve_benches::run::{FORMAT, Run};
use toolsieve_engine::versioned;

use crate::support::{files, root};

const BASELINE: &str = "benches/baseline.json";

/// The runs in `path`, oldest first. An absent file has none.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    parse(&text_of(path)?).with_context(|| format!("cannot read {}", path.display()))
}

/// Adds a run. A file that is no history of such runs is left as it is.
pub(crate) fn append<T: Serialize + DeserializeOwned>(path: &Path, run: &T) -> Result<()> {
    read::<T>(path)?;
    let text = text_of(path)? + "\n" + &serde_json::to_string(run)?;
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    files::write(path, lines.flat_map(|line| [line, "\n"]).collect::<String>())
}

/// The run from which creep is reckoned.
pub(crate) fn baseline() -> Result<Option<Run>> {
    Ok(read(&root().join(BASELINE))?.pop())
}

pub(super) fn pin(run: &Run) -> Result<()> {
    files::write(&root().join(BASELINE), serde_json::to_string(run)? + "\n")
}

fn text_of(path: &Path) -> Result<String> {
    let bytes = if path.exists() { files::read(path)? } else { Vec::new() };
    String::from_utf8(toolsieve_text::decode(&bytes).into_owned())
        .with_context(|| format!("{} is not text", path.display()))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, at)| versioned::parse(format!("line {at}"), line.as_bytes(), FORMAT))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../tests/formats/history-1.jsonl");

    #[test]
    fn a_run_is_appended_to_a_history_saved_with_a_bom_and_blank_lines() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("history.jsonl");
        files::write(&path, format!("\u{feff}\r\n{}", SAMPLE.trim())).unwrap();
        let run: Run = parse(SAMPLE).unwrap().remove(0);
        assert_eq!((run.rows[0].family.as_str(), run.rows[0].y), ("typical/generated", 0.7));
        append(&path, &run).unwrap();
        assert_eq!(read::<Run>(&path).unwrap(), [run.clone(), run]);
    }

    #[test]
    fn a_newer_history_is_refused_by_name_and_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("history.jsonl");
        let newer = SAMPLE.replace(r#""format":1"#, r#""format":2"#);
        files::write(&path, &newer).unwrap();
        let error = append(&path, &parse::<Run>(SAMPLE).unwrap()[0]).unwrap_err();
        assert!(format!("{error:#}").contains("line 1 has format 2"), "{error:#}");
        assert_eq!(files::read(&path).unwrap(), newer.as_bytes());
    }
}
