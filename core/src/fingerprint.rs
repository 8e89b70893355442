//! A tool's identity across listings.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::json::{self, Bounds, Tape};
use crate::words::{ParseError, serde_as_text};

/// SHA-256 over a tool as it was sent, in canonical form. It is written `sha256:` and 64 digits.
///
/// The canonical form is compact JSON with keys sorted by code point, the shortest escapes, and
/// numbers as written. An entry that is not valid JSON, nests deeper than 512 or holds more than
/// a million keys and values is hashed as it came. Neither settings nor upgrades change the hash.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint([u8; 32]);

/// Part of the fingerprint's definition, so no limit may move them.
const CANONICAL_BOUNDS: Bounds = Bounds { depth: 512, bytes: usize::MAX, nodes: 1_000_000 };

const PREFIX: &str = "sha256:";

impl Fingerprint {
    pub(crate) fn of(entry: &[u8]) -> Fingerprint {
        Fingerprint(Sha256::digest(canonical_form(entry)).into())
    }
}

/// What is hashed.
pub(crate) fn canonical_form(entry: &[u8]) -> Cow<'_, [u8]> {
    // Without a string or a space, there is no other way to write it.
    if !entry.iter().any(|byte| matches!(byte, b'"' | ..=b' ')) {
        return entry.into();
    }
    let mut tape = Tape::for_bytes(entry.len());
    match json::scan(entry, CANONICAL_BOUNDS, &mut tape) {
        Ok(document) if document.source().len() == entry.len() => json::canonical(&document).into(),
        _ => entry.into(),
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
        let digits = self.0.map(|byte| [digit(byte >> 4), digit(byte & 15)]);
        f.write_str(PREFIX)?;
        f.write_str(str::from_utf8(digits.as_flattened()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Fingerprint {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = || ParseError::new(text, "`sha256:` and 64 hexadecimal digits");
        let digits =
            text.strip_prefix(PREFIX).filter(|digits| digits.len() == 64).ok_or_else(invalid)?;
        let mut hash = [0; 32];
        for (byte, pair) in hash.iter_mut().zip(digits.as_bytes().chunks(2)) {
            *byte = json::hex(pair).ok_or_else(invalid)? as u8;
        }
        Ok(Fingerprint(hash))
    }
}

serde_as_text!(Fingerprint);
