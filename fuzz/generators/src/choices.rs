//! The one source of decisions. Zero always stands for the plainest choice.

use arbitrary::Unstructured;

/// Decisions read from bytes. When those run out, they follow from a seed or else are zero.
pub(crate) struct Choices<'a> {
    bytes: &'a [u8],
    seed: Option<u64>,
}

impl<'a> Choices<'a> {
    pub(crate) fn from_bytes(bytes: &'a [u8]) -> Self {
        Choices { bytes, seed: None }
    }

    pub(crate) fn from_seed(seed: u64) -> Self {
        Choices { bytes: &[], seed: Some(seed) }
    }

    /// Lets `build` choose from a fuzzer's input, and consumes only what it read.
    pub(crate) fn from_input<T>(
        input: &mut Unstructured<'_>,
        build: impl FnOnce(&mut Choices<'_>) -> T,
    ) -> T {
        let bytes = input.peek_bytes(input.len()).unwrap_or_default();
        let mut choices = Choices::from_bytes(bytes);
        let built = build(&mut choices);
        let _ = input.bytes(bytes.len() - choices.bytes.len());
        built
    }

    /// Whether nothing but zeros can follow.
    pub(crate) fn is_spent(&self) -> bool {
        self.bytes.is_empty() && self.seed.is_none()
    }

    fn byte(&mut self) -> u8 {
        match (self.bytes.split_off_first(), &mut self.seed) {
            (Some(&byte), _) => byte,
            (None, Some(seed)) => {
                *seed = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
                mix(*seed) as u8
            }
            (None, None) => 0,
        }
    }

    /// A number below `bound`, which is 1 to 65,536.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        let low = usize::from(self.byte());
        let high = if bound > 64 { usize::from(self.byte()) } else { 0 };
        (high << 8 | low) % bound
    }

    pub(crate) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub(crate) fn pick_where<'t, T>(
        &mut self,
        options: &'t [T],
        suits: impl Fn(&T) -> bool,
    ) -> Option<&'t T> {
        let suitable = options.iter().filter(|option| suits(option));
        let position = self.below(suitable.clone().count().max(1));
        suitable.clone().nth(position)
    }

    /// Sets decisions aside for one part, so that a change to it leaves the other parts alone.
    pub(crate) fn tape(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.byte()).collect()
    }

    /// A number that any change to the input draws anew, so that a fuzzer cannot hold on to it.
    pub(crate) fn luck(&self) -> u64 {
        let start = mix(self.seed.unwrap_or(0));
        self.bytes.iter().fold(start, |luck, &byte| mix(luck ^ u64::from(byte)))
    }
}

/// SplitMix64's output function. It is written out so that no upgrade changes what a seed means.
fn mix(mut state: u64) -> u64 {
    state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ (state >> 31)
}
