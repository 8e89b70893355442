//! Choices, saved together with the constants that they were drawn among.
//!
//! The grammar learns from the code under test, so after an edit the same choices can stand for
//! another input. That one would pass, and its find would be called fixed.

/// No text has it.
const MARK: &[u8] = b"\n\xFFconstants, format 1\n";

/// The choices of an input, and its constants if it has any.
pub fn split(input: &[u8]) -> (&[u8], Option<&[u8]>) {
    match input.windows(MARK.len()).rposition(|window| window == MARK) {
        Some(at) => (&input[..at], Some(&input[at + MARK.len()..])),
        None => (input, None),
    }
}

/// The input that [`split`] takes apart into these.
pub fn join(choices: &[u8], constants: Option<&[u8]>) -> Vec<u8> {
    constants.map_or_else(|| choices.to_vec(), |constants| [choices, MARK, constants].concat())
}
