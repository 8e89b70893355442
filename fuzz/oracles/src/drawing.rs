//! What the histories of the registry and the guard share to draw their parts.

use serde_json::Value;
use toolsieve_generators::Choices;
use toolsieve_judge::schema::{inside, step};

/// Swarm testing: one history keeps to a few options of each decision, so that it goes deep in those.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Swarm {
    seed: u64,
    /// How many options of a decision are left, at most.
    width: usize,
}

impl Swarm {
    pub(crate) fn draw(choices: &mut Choices) -> Swarm {
        Swarm { seed: choices.below(1 << 14) as u64, width: choices.pick(&[2, 3, 4, 6, 16]) }
    }

    /// One of this history's numbers below `bound`.
    pub(crate) fn below(self, bound: usize, choices: &mut Choices) -> usize {
        let option = bound << 8 | choices.below(self.width);
        Choices::from_seed(self.seed << 32 | option as u64).below(bound)
    }
}

/// Choices for something large, which leave the input's bytes to the steps of the history. They also
/// follow from its first bytes, so that a change to those keeps the steps and renews all else.
pub(crate) fn fork(choices: &mut Choices) -> Choices<'static> {
    let own = choices.below(1 << 14) as u64;
    Choices::from_seed(choices.drawn().iter().take(4).fold(own, |seed, &it| seed << 8 | it as u64))
}

/// `count` different words of so few letters that one often holds another, or a part of it twice.
pub(crate) fn similar_words(count: usize, choices: &mut Choices) -> Vec<String> {
    let (letters, mut words) = (choices.pick(&["ab", "a_", "a_.", "a_-."]).as_bytes(), Vec::new());
    while words.len() < count {
        let mut word = String::from("a");
        word.extend((0..choices.size(5)).map(|_| char::from(choices.pick(letters))));
        while words.contains(&word) {
            word.push('a');
        }
        words.push(word);
    }
    words
}

/// The members of `value`, if it is an object.
pub(crate) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A pointer to each value inside `value`, the inner ones before those around them.
pub(crate) fn places(value: &Value) -> Vec<String> {
    let indexes = (0..value.as_array().map_or(0, Vec::len)).map(|at| format!("/{at}"));
    let steps = members(value).map(|(key, _)| step(key)).chain(indexes).zip(inside(value));
    let within = |(step, inner): (String, _)| {
        places(inner).into_iter().chain([String::new()]).map(move |rest| step.clone() + &rest)
    };
    steps.flat_map(within).collect()
}
