//! Fits names of tools and properties to an alphabet, and keeps them apart.

use std::collections::{HashMap, HashSet};
use std::fmt;

use sha2::{Digest, Sha256};

use super::rules::Alphabet;
use crate::json::NameSet;
use crate::model::Text;
use crate::{Limit, Limits};

/// The length of `_` and eight hexadecimal digits.
const TAG: usize = 9;

/// Without an alphabet, a name is still held to what the next intake would take: a server's prefix
/// can push it past that.
pub(super) fn of_tools(alphabet: Option<Alphabet>, wishes: &[&str]) -> Vec<Text> {
    fit(alphabet, Limits::default().get(Limit::NameChars), wishes)
}

pub(super) fn of_properties(alphabet: Option<Alphabet>, wishes: &[&str]) -> Vec<Text> {
    fit(alphabet, usize::MAX, wishes)
}

/// A name for each wish, all different, in the same order.
///
/// A wish that fits is granted before any other is respelled, so that no respelling takes its name.
fn fit(alphabet: Option<Alphabet>, max_chars: usize, wishes: &[&str]) -> Vec<Text> {
    let max = alphabet.map_or(max_chars, |alphabet| alphabet.max);
    let is_short = |name: &str| name.len() <= max || name.chars().nth(max).is_none();
    let fits = |name: &str| is_short(name) && alphabet.is_none_or(|a| a.admits(name));
    let mut taken = NameSet::expecting(wishes.len());
    let respell = |wish: &str| alphabet.map_or_else(|| wish.into(), |it| it.respell(wish));
    let respelled: Vec<Option<Text>> = (wishes.iter())
        .map(|&wish| (!fits(wish) || !taken.insert(wish.as_bytes())).then(|| respell(wish)))
        .collect();
    let mut with_tags: HashSet<Text> = HashSet::new();
    // Resuming the count keeps many equal wishes linear.
    let mut attempts: HashMap<&str, u32> = HashMap::new();
    let mut names = Vec::with_capacity(wishes.len());
    for (&wish, respelled) in wishes.iter().zip(&respelled) {
        names.push(match respelled {
            None => wish.into(),
            Some(name)
                if is_short(name) && !with_tags.contains(name) && taken.insert(name.as_bytes()) =>
            {
                name.clone()
            }
            Some(name) => loop {
                let attempt = attempts.entry(wish).or_default();
                let stem: String = name.chars().take(max - TAG).collect();
                let name = Text::from(tagged(&stem, wish, *attempt));
                *attempt += 1;
                if !taken.contains(name.as_bytes()) && with_tags.insert(name.clone()) {
                    break name;
                }
            },
        });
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
        name.len() <= self.max
            && self.starts_well(name)
            && name.bytes().all(|it| self.has(it.into()))
    }

    #[inline]
    fn has(self, c: char) -> bool {
        c.is_ascii_alphanumeric() || self.punctuation.bytes().any(|mark| c == char::from(mark))
    }

    fn starts_well(self, name: &str) -> bool {
        name.starts_with(|c: char| !self.letter_first || c.is_ascii_alphabetic() || c == '_')
    }

    /// Always ASCII.
    fn respell(self, name: &str) -> Text {
        let spelled: Text = name.chars().map(|c| if self.has(c) { c } else { '_' }).collect();
        // `$$proto$$` must not become the key that intake cuts out.
        if !self.starts_well(&spelled) || spelled == "__proto__" {
            return ["_", &spelled].concat().into();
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
