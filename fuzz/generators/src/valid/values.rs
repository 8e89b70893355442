//! The values of a schema follow from the values of its parts.

use super::Shape;
use super::wrappers::{Sense, Wrapper};
use crate::template::{Members, fill};

/// Values as JSON text. There is at least one of each kind.
#[derive(Clone)]
pub(crate) struct Values {
    pub(crate) fits: Vec<String>,
    pub(crate) misses: Vec<String>,
}

impl Values {
    /// From values with `|` between them.
    pub(super) fn listed(fits: &str, misses: &str) -> Values {
        let split = |values: &str| values.split_terminator('|').map(str::to_owned).collect();
        Values { fits: split(fits), misses: split(misses) }
    }

    /// The values of `wrapper` around a schema with these values, unless none would miss.
    pub(super) fn inside(&self, wrapper: &Wrapper) -> Option<Values> {
        let placed = |parts: &[String]| -> Vec<String> {
            parts.iter().map(|part| fill(wrapper.value, part)).collect()
        };
        let (mut fits, mut misses) = (placed(&self.fits), placed(&self.misses));
        if wrapper.sense == Sense::Inverts {
            (fits, misses) = (misses, fits);
        }
        let always = Values::listed(wrapper.fits, wrapper.misses);
        misses.retain(|value| !always.fits.contains(value));
        if misses.is_empty() {
            return None;
        }
        // Second, so that they outlast a cut to a few values.
        fits.splice(1..1, always.fits);
        misses.splice(1..1, always.misses);
        Some(Values { fits, misses })
    }

    /// An object with every field, and those that differ from it in one. The first fields are required.
    pub(super) fn of_object(
        fields: &[(&str, Shape)],
        required: usize,
        closed: bool,
        vary_each_field: bool,
    ) -> Values {
        let mut full = Members::default();
        fields.iter().for_each(|(name, shape)| full.set(name, &shape.values.fits[0]));
        let mut values = Values { fits: vec![full.to_json()], misses: Vec::new() };
        let varied = if vary_each_field { fields } else { &fields[..1] };
        for (position, (name, shape)) in varied.iter().enumerate() {
            let in_place = |value: &String| full.with(name, value).to_json();
            values.fits.extend(shape.values.fits[1..].iter().map(in_place));
            values.misses.extend(shape.values.misses.iter().map(in_place));
            let side = if position < required { &mut values.misses } else { &mut values.fits };
            side.push(full.without(name).to_json());
        }
        if closed {
            values.misses.insert(1, full.with("stray", "1").to_json());
        }
        values
    }

    /// Adds values for an object whose optional property `name` has the object's own schema.
    pub(super) fn recur_under(&mut self, name: &str) {
        let members = self.fits[0][1..].to_owned();
        for side in [&mut self.fits, &mut self.misses] {
            side.push(format!(r#"{{"{name}":{},{members}"#, side[0]));
        }
    }
}
