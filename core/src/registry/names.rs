//! Names that are unique over all servers.
//!
//! A prefix never holds the separator and never ends in `_`, so the first separator in a name
//! ends the prefix. No choice of a tool's name can then reach into another server's names.

use sha2::{Digest, Sha256};

pub(super) const SEPARATOR: &str = "__";

/// `server__tool`, which no tool of another server can have: what
/// [`Entry::qualified_name`](super::Entry::qualified_name) gives, for those who have no registry.
pub fn qualified_name(server: &str, tool: &str) -> String {
    [&prefix(server), SEPARATOR, tool].concat()
}

/// The id itself where it can be a prefix. Otherwise its letters and digits, and a hash after
/// `--`, which no id that is kept may hold.
pub(super) fn prefix(id: &str) -> String {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if id.split(['_', '-', '.']).all(is_word) {
        return id.to_owned();
    }
    let words: Vec<&str> =
        id.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| is_word(word)).collect();
    let hash: String = Sha256::digest(id)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}--{hash}", if words.is_empty() { "server".into() } else { words.join("-") })
}
