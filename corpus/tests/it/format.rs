use std::fs;
use std::path::Path;

use toolsieve_corpus::{Case, LoadError};

const RECORD: &str = include_str!("../formats/case-1.toml");

/// The frozen sample's pages, with this record.
fn load(record: impl AsRef<[u8]>) -> Result<Case, LoadError> {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    Case::from_files("case-1", |path| match path {
        "case-1.toml" => Some(record.as_ref().to_vec().into()),
        _ => fs::read(dir.join(path)).ok().map(Into::into),
    })
}

#[test]
fn the_frozen_sample_opens_replays_and_is_written_back_unchanged() {
    let case = load(RECORD).unwrap();
    assert_eq!((case.pages().count(), case.is_plain()), (2, false));
    assert_eq!(case.changes(), []);
    assert_eq!(String::from_utf8(case.to_files().pop().unwrap().1).unwrap(), RECORD);
}

#[test]
fn a_record_may_be_saved_as_utf_16_with_crlf() {
    let text = format!("\u{feff}{}", RECORD.replace('\n', "\r\n"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load(bytes).unwrap().changes(), []);
}

#[test]
fn a_wrong_expectation_is_reported_until_it_is_blessed() {
    let case = load(RECORD.replacen(r#""unusable""#, r#""degraded""#, 1)).unwrap();
    let changes: Vec<_> = case.changes().iter().map(ToString::to_string).collect();
    assert_eq!(changes, ["standard, tool 1: degraded (name-too-long) -> unusable (name-too-long)"]);
    assert_eq!(case.blessed().changes(), []);
}

#[test]
fn a_record_that_cannot_be_honoured_is_refused_with_the_cause() {
    for (old, new, cause) in [
        ("format = 1", "format = 2", "format 2"),
        ("format = 1", "", "`format` is missing"),
        ("name_chars", "name_bytes", "no limit \"name_bytes\""),
        ("over_http", "http", "`http`"),
        ("\"usable\"", "\"fine\"", "fine"),
    ] {
        let error = load(RECORD.replace(old, new)).unwrap_err().to_string();
        assert!(error.contains("case-1") && error.contains(cause), "{error}");
    }
}
