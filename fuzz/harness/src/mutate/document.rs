//! A text with the places of its values, and edits that leave the brackets and commas in order.

use std::ops::Range;

use fastrand::Rng;
use toolsieve_generators::{Place, places};

pub(super) struct Document<'a> {
    text: &'a [u8],
    places: Vec<Place>,
}

impl<'a> Document<'a> {
    pub(super) fn of(text: &'a [u8]) -> Self {
        Document { text, places: places(text) }
    }

    /// A place that suits, each as likely as the others.
    pub(super) fn pick(&self, rng: &mut Rng, suits: impl Fn(&Place) -> bool) -> Option<&Place> {
        rng.choice(self.places.iter().filter(|place| suits(place)).collect::<Vec<_>>())
    }

    /// A place whose value starts with `opener`.
    pub(super) fn pick_opening(&self, rng: &mut Rng, opener: u8) -> Option<&Place> {
        self.pick(rng, |place| self.value(place).first() == Some(&opener))
    }

    pub(super) fn value(&self, place: &Place) -> &'a [u8] {
        &self.text[place.value.clone()]
    }

    /// The key without its quotes; empty for an array's item.
    pub(super) fn key(&self, place: &Place) -> &'a [u8] {
        let quoted = place.key.clone().map(|key| &self.text[key]);
        quoted.and_then(|key| key.get(1..key.len() - 1)).unwrap_or_default()
    }

    /// The value, with its key if it has one.
    pub(super) fn member(&self, place: &Place) -> &'a [u8] {
        &self.text[whole(place)]
    }

    pub(super) fn parent(&self, place: &Place) -> Option<&Place> {
        Some(&self.places[place.parent?])
    }

    /// The fragment that leads to `place` from the root of its schema, if it is in one.
    pub(super) fn fragment(&self, place: &Place) -> Option<Vec<u8>> {
        let mut steps = Vec::new();
        for step in std::iter::successors(Some(place), |place| self.parent(place)) {
            match self.key(step) {
                b"inputSchema" | b"outputSchema" => {
                    steps.push(b"#".to_vec());
                    steps.reverse();
                    return Some(steps.join(&b'/'));
                }
                _ if step.key.is_none() => steps.push(step.position.to_string().into_bytes()),
                key => steps.push(key.to_vec()),
            }
        }
        None
    }

    pub(super) fn replace(&self, range: Range<usize>, with: &[&[u8]]) -> Vec<u8> {
        [&self.text[..range.start], &with.concat(), &self.text[range.end..]].concat()
    }

    pub(super) fn remove(&self, place: &Place) -> Vec<u8> {
        let Range { start, end } = whole(place);
        let (before, after) =
            (self.text[..start].trim_ascii_end(), self.text[end..].trim_ascii_start());
        match after.strip_prefix(b",") {
            Some(after) => [before, after].concat(),
            None => [before.strip_suffix(b",").unwrap_or(before), after].concat(),
        }
    }

    /// Puts `member` first in a container, or in place of the member that has the same key.
    pub(super) fn insert(&self, container: &Place, member: &[u8]) -> Vec<u8> {
        let rival = self.places.iter().find(|place| {
            self.parent(place) == Some(container)
                && place.key.clone().is_some_and(|key| member.starts_with(&self.text[key]))
        });
        if let Some(rival) = rival {
            return self.replace(whole(rival), &[member]);
        }
        let at = container.value.start + 1;
        let empty = matches!(self.text[at..].trim_ascii_start().first(), Some(b'}' | b']'));
        self.replace(at..at, &[member, if empty { b"" } else { b"," }])
    }
}

fn whole(place: &Place) -> Range<usize> {
    place.key.as_ref().unwrap_or(&place.value).start..place.value.end
}
