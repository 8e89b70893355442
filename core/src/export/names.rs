//! Fits names of tools and properties to an alphabet, and keeps them apart.

use std::collections::{HashMap, HashSet};
use std::fmt;

use sha2::{Digest, Sha256};

use super::rules::Alphabet;
use crate::model::Text;
use crate::{Limit, Limits};

/// The length of `_` and eight hexadecimal digits.
const TAG: usize = 9;

/// Without an alphabet, a name is still held to what the next intake would take: a server's prefix
/// can push it past that.
pub(super) fn of_tools(alphabet: Option<Alphabet>, wishes: &[&str]) -> Vec<String> {
    fit(alphabet, Limits::default().get(Limit::NameChars), wishes)
}

pub(super) fn of_properties(alphabet: Option<Alphabet>, wishes: &[&str]) -> Vec<String> {
    fit(alphabet, usize::MAX, wishes)
}

/// A name for each wish, all different, in the same order.
///
/// A wish that fits is granted before any other is respelled, so that no respelling takes its name.
fn fit(alphabet: Option<Alphabet>, max_chars: usize, wishes: &[&str]) -> Vec<String> {
    let max = alphabet.map_or(max_chars, |alphabet| alphabet.max);
    let is_short = |name: &str| name.chars().nth(max).is_none();
    let fits = |name: &str| is_short(name) && alphabet.is_none_or(|a| a.admits(name));
    let mut taken: HashSet<Text> = HashSet::with_capacity(wishes.len());
    let granted: Vec<bool> =
        wishes.iter().map(|&wish| fits(wish) && taken.insert(wish.into())).collect();
    // Resuming the count keeps many equal wishes linear.
    let mut attempts: HashMap<&str, u32> = HashMap::new();
    let mut names = Vec::with_capacity(wishes.len());
    for (&wish, granted) in wishes.iter().zip(granted) {
        if granted {
            names.push(wish.to_owned());
            continue;
        }
        let spelled = alphabet.map_or_else(|| wish.to_owned(), |alphabet| alphabet.respell(wish));
        let mut name = spelled.clone();
        while !is_short(&name) || !taken.insert(name.as_str().into()) {
            let attempt = attempts.entry(wish).or_default();
            let stem: String = spelled.chars().take(max - TAG).collect();
            name = tagged(&stem, wish, *attempt);
            *attempt += 1;
        }
        names.push(name);
    }
    names
}

/// The tag depends on the wish alone, so that a name outlasts changes to its neighbours.
fn tagged(stem: &str, wish: &str, attempt: u32) -> String {
    let hash = Sha256::new().chain_update(wish).chain_update(attempt.to_le_bytes()).finalize();
    format!("{stem}_{:08x}", u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]))
}

impl Alphabet {
    pub(super) fn admits(self, name: &str) -> bool {
        name.len() <= self.max && self.starts_well(name) && name.chars().all(|c| self.has(c))
    }

    fn has(self, c: char) -> bool {
        c.is_ascii_alphanumeric() || self.punctuation.contains(c)
    }

    fn starts_well(self, name: &str) -> bool {
        name.starts_with(|c: char| !self.letter_first || c.is_ascii_alphabetic() || c == '_')
    }

    /// Always ASCII.
    fn respell(self, name: &str) -> String {
        let mut spelled: String = name.chars().map(|c| if self.has(c) { c } else { '_' }).collect();
        // `$$proto$$` must not become the key that intake cuts out.
        if !self.starts_well(&spelled) || spelled == "__proto__" {
            spelled.insert(0, '_');
        }
        spelled
    }
}

impl fmt::Display for Alphabet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1 to {} letters, digits and `{}`", self.max, self.punctuation)?;
        if self.letter_first { f.write_str(", starting with a letter or `_`") } else { Ok(()) }
    }
}
