//! The input as a stream of decisions.

/// Once the bytes run out, every decision is the first option.
pub(super) struct Choices<'a>(std::slice::Iter<'a, u8>);

impl<'a> Choices<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Choices(bytes.iter())
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.len() == 0
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        usize::from(self.0.next().copied().unwrap_or(0)) % bound
    }

    pub(super) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// One of `options` one time in `odds`, and otherwise nothing.
    pub(super) fn rarely<T: Copy>(&mut self, odds: usize, options: &[T]) -> Option<T> {
        self.one_in(odds).then(|| self.pick(options))
    }
}
