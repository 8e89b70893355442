//! The work that one entry may cause beyond being read once.
//!
//! Scanning, walking and writing visit each byte a fixed number of times. Every other step of
//! intake pays here, and stops once nothing is left, so no shape costs more than its bytes and their allowance.
//! A step is about a nanosecond or two, and the fuzz target `slowness` checks the prices.
//!
//! Plain pointers are free, and a pattern may draw less than its own bytes bring. A cleaned
//! definition has nothing else, so it never runs out.

/// What each byte of an entry brings, as compact JSON, so that spacing and escapes decide nothing.
/// The costliest of 4,740 real tools draws a hundredth of it.
const STEPS_PER_BYTE: usize = 6;

/// What the steps of intake cost. The proof that a pattern is safe counts its own.
pub(crate) mod price {
    /// A schema that is copied for a reference is walked, named and written again.
    pub(crate) const COPY: usize = 256;
    pub(crate) const COPIED_VALUE: usize = 14;
    pub(crate) const COPIED_BYTE: usize = 2;
    pub(crate) const COPIED_PATTERN_BYTE: usize = 6;
    /// A byte of an address or of its base, which many short references may share.
    pub(crate) const ADDRESS_BYTE: usize = 1;
    /// A segment of the path of a base, against which an address is resolved.
    pub(crate) const ADDRESS_SEGMENT: usize = 8;
    /// A step on the way to a target that the reference does not spell out, or to an outer scope.
    pub(crate) const HOP: usize = 3;
}

/// The allowance has run out.
pub(crate) struct Spent;

pub(crate) struct Allowance {
    granted: usize,
    spent: usize,
}

impl Allowance {
    pub(crate) fn for_bytes(bytes: usize) -> Allowance {
        Allowance { granted: STEPS_PER_BYTE * bytes, spent: 0 }
    }

    /// Once it has failed, it always does.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Spent> {
        self.spent = self.spent.saturating_add(steps);
        if self.is_spent() { Err(Spent) } else { Ok(()) }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.spent > self.granted
    }

    pub(crate) fn used(&self) -> usize {
        self.spent.min(self.granted)
    }
}

impl From<Spent> for crate::Code {
    fn from(Spent: Spent) -> Self {
        crate::Code::RefTooCostly
    }
}
