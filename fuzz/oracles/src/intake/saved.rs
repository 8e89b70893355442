//! Guarantee 5, for files: a list decodes to itself however it was saved, and what is stored of an
//! outcome reads back the same.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use toolsieve_core::decode;

use super::judged::Judged;
use crate::{Tally, Violation, ensure};

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    if !judged.is_by_default() {
        return Ok(());
    }
    reads_back(judged.reading.status)?;
    for entry in judged.reading.entries.iter().take(1) {
        reads_back(entry.verdict).and(reads_back(entry.risk))?;
        reads_back(entry.tool.fingerprint())?;
        entry
            .codes
            .iter()
            .try_for_each(|&code| reads_back(code).and(reads_back(code.severity())))?;
    }
    match str::from_utf8(judged.list) {
        Ok(text) if text.starts_with(['[', '{']) && !text.contains('\0') => {
            decodes(text, |file| decode(file).into_owned()).and_then(|()| tally.pass())
        }
        _ => tally.skip("no editor would save it"),
    }
}

fn reads_back<T: Display + Debug + FromStr + PartialEq>(value: T) -> Result<(), Violation> {
    let written = value.to_string();
    ensure!(written.parse().ok().as_ref() == Some(&value), "misread", "{written} for {value:?}");
    ensure!(format!("{written}0").parse::<T>().is_err(), "lenient", "{written}0 is read");
    Ok(())
}

fn decodes(text: &str, decode: fn(&[u8]) -> Vec<u8>) -> Result<(), Violation> {
    for marked in [text.to_owned(), format!("\u{feff}{text}")] {
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        for file in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into_bytes()]
        {
            ensure!(decode(&file) == text.as_bytes(), "decoded", "{}", file.escape_ascii());
        }
    }
    Ok(())
}

#[test]
fn a_decoder_that_only_drops_zeros_trips_it() {
    let naive = |file: &[u8]| file.iter().copied().filter(|&byte| byte != 0).collect();
    assert!(decodes("[]", naive).unwrap_err().cause().ends_with("decoded"));
}
