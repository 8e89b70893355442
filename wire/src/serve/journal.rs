//! The record of what was true and what was sent.

use std::fs::File;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u64 = 1;

/// One line of the journal: a call, or a listing request that a fault struck.
///
/// Answers are held as text, since one that is sent need not be JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    format: u64,
    /// `tools/call` or `tools/list`.
    pub method: String,
    /// The tool that was called.
    pub tool: Option<String>,
    /// The number of this call to the tool, or of this listing request, from 1.
    pub call: u64,
    /// The call's arguments.
    pub arguments: Value,
    /// The name of the fault that the profile picked.
    pub fault: Option<String>,
    /// The message that an honest server would have sent.
    #[serde(rename = "true")]
    pub truth: String,
    /// The message that was sent, if any was.
    pub sent: Option<String>,
}

impl Record {
    pub(super) fn new(method: &str, tool: Option<String>, call: u64) -> Record {
        Record {
            format: FORMAT,
            method: method.to_owned(),
            tool,
            call,
            arguments: Value::Null,
            fault: None,
            truth: String::new(),
            sent: None,
        }
    }

    /// Reads one line of a journal.
    ///
    /// # Errors
    /// If it is no record, or one of a newer format.
    pub fn from_json(line: &str) -> io::Result<Record> {
        let line: Value = serde_json::from_str(line)?;
        match line["format"].as_u64() {
            Some(format) if format > FORMAT => Err(io::Error::other(format!(
                "this journal has format {format}, and this version reads format {FORMAT}"
            ))),
            _ => Ok(serde_json::from_value(line)?),
        }
    }

    /// Writes the line in one piece, so that several servers can append to one file.
    pub(super) fn append_to(&self, mut journal: &File) -> io::Result<()> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        journal.write_all(&line).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write the journal: {error}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Record;

    const FIRST_FORMAT: &str = include_str!("../../tests/formats/journal-1.jsonl");

    #[test]
    fn the_first_format_still_opens_and_is_still_written() {
        let record = Record::from_json(FIRST_FORMAT).unwrap();
        assert_eq!((record.call, record.fault.as_deref()), (3, Some("empty")));
        assert_eq!(serde_json::to_string(&record).unwrap(), FIRST_FORMAT.trim_end());
    }

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let error = Record::from_json(r#"{"format":2}"#).unwrap_err();
        assert!(error.to_string().contains("has format 2"), "{error}");
    }
}
