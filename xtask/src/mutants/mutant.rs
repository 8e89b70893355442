//! One change to core, as cargo-mutants lists it.

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::part::Part;

#[derive(Deserialize)]
pub(super) struct Mutant {
    /// Its place and what it does.
    pub(super) name: String,
    pub(super) file: String,
    span: Span,
    replacement: String,
}

#[derive(Deserialize)]
struct Span {
    start: Position,
    end: Position,
}

/// Both count from 1, and columns count characters.
#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

impl Mutant {
    pub(super) fn part(&self) -> Part {
        part_of(&self.file)
    }

    /// The text of its file, changed.
    pub(super) fn apply(&self, source: &str) -> Result<String> {
        let ends = self.span.start.offset(source).zip(self.span.end.offset(source));
        let (start, end) = ends.with_context(|| format!("there is no place for {}", self.name))?;
        Ok(format!("{}{} {}", &source[..start], self.replacement, &source[end..]))
    }
}

/// The part that a file, or the name of a mutant in it, belongs to.
pub(super) fn part_of(path: &str) -> Part {
    Part::of(path.trim_start_matches("core/src/"))
}

impl Position {
    fn offset(&self, source: &str) -> Option<usize> {
        let lines = source.split_inclusive('\n').take(self.line.checked_sub(1)?);
        let line: usize = lines.map(str::len).sum();
        Some(line + source[line..].char_indices().nth(self.column.checked_sub(1)?)?.0)
    }
}

#[test]
fn a_change_lands_on_its_characters() {
    let mutant: Mutant = serde_json::from_value(serde_json::json!({
        "name": "a", "file": "core/src/call/a.rs", "replacement": "||",
        "span": {"start": {"line": 2, "column": 3}, "end": {"line": 2, "column": 5}},
    }))
    .unwrap();
    assert_eq!(mutant.apply("é\né && b\n").unwrap(), "é\né ||  b\n");
    assert_eq!(mutant.part(), Part::Calls);
    assert!(mutant.apply("a\n").is_err());
}
