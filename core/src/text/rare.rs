//! Finds a few rare words in JSON text, whatever their case.
//!
//! aho-corasick takes four times as long on real lists. It needs a copy in lower case, and stops
//! at many places inside words, where this looks only at their starts.

use std::ops::Range;

use wide::u8x16;

const BLOCK: usize = 64;
/// A block, and the start of a word just past it.
const WINDOW: usize = BLOCK + 4;
const SLOTS: usize = 1 << 15;

pub(super) struct RareWords {
    /// By its first letter: each word, with the number of signs before that letter, as in `.env`.
    words: [Vec<(&'static [u8], usize)>; 32],
    /// Whether the letters of some word start with four bytes of this [`slot`].
    may_start: Box<[bool; SLOTS]>,
}

#[inline]
fn slot(start: [u8; 4]) -> usize {
    let lower = u32::from_le_bytes(start) | 0x2020_2020;
    (lower.wrapping_mul(0x9E37_79B1) >> (32 - SLOTS.ilog2())) as usize
}

/// Clears the lowest bit, and gives its position, or 64 if there is none.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    std::mem::replace(bits, *bits & bits.wrapping_sub(1)).trailing_zeros() as usize
}

impl RareWords {
    /// Each word is in lower case, and has three bytes or more from its first letter on.
    pub(super) fn new(words: impl IntoIterator<Item = &'static str>) -> RareWords {
        let mut all = RareWords { words: Default::default(), may_start: Box::new([false; SLOTS]) };
        for word in words.into_iter().map(str::as_bytes) {
            let signs = word.iter().take_while(|byte| !byte.is_ascii_alphabetic()).count();
            all.words[usize::from(word[signs] % 32)].push((word, signs));
            // No character starts with the bytes that are left out.
            for next in (0..0x80).chain(0xC0..=u8::MAX).filter(|byte| !byte.is_ascii_alphanumeric())
            {
                let start = std::array::from_fn(|at| *word.get(signs + at).unwrap_or(&next));
                all.may_start[slot(start)] = true;
            }
        }
        all
    }

    /// Reports each of the words in `json` that has its first letter at or after the offset that
    /// `found` last returned.
    #[inline(never)]
    pub(super) fn find(&self, json: &[u8], mut found: impl FnMut(Range<usize>) -> usize) {
        let may_start = &*self.may_start;
        let (mut from, mut earlier_letters, mut earlier_backslashes) = (0, 0, 0);
        let mut padded = [0; WINDOW];
        for offset in (0..json.len()).step_by(BLOCK) {
            let rest = &json[offset..];
            let window = rest.first_chunk().unwrap_or_else(|| {
                padded = [0; WINDOW];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            });
            let (letters, backslashes) = letters_and_backslashes(window);
            // The letter of an escape such as `\n` belongs to no word.
            let mut starts = letters
                & (!(letters << 1 | earlier_letters >> 63)
                    | (backslashes << 2 | earlier_backslashes >> 62));
            (earlier_letters, earlier_backslashes) = (letters, backslashes);
            let is_likely = |at: usize| may_start[slot(std::array::from_fn(|n| window[at + n]))];
            // Most blocks have no rare word among their dozen, which a fixed count tells without a branch.
            let mut later = starts;
            if !(0..12).fold(false, |any, _| any | is_likely(take_lowest(&mut later))) {
                starts = later;
            }
            while starts != 0 {
                let at = take_lowest(&mut starts);
                if is_likely(at)
                    && offset + at >= from
                    && let Some(word) = self.word_at(json, offset + at)
                {
                    from = found(word);
                }
            }
        }
    }

    #[cold]
    fn word_at(&self, json: &[u8], letter: usize) -> Option<Range<usize>> {
        self.words[usize::from(json[letter] % 32)].iter().find_map(|(word, signs)| {
            let start = letter.checked_sub(*signs)?;
            let end = start + word.len();
            let goes_on = json.get(end).is_some_and(u8::is_ascii_alphanumeric)
                && word.last().is_some_and(u8::is_ascii_alphanumeric);
            (json.get(start..end)?.eq_ignore_ascii_case(word) && !goes_on).then_some(start..end)
        })
    }
}

/// A bit for each ASCII letter of `block`, and one for each backslash.
#[inline(always)]
fn letters_and_backslashes(block: &[u8; WINDOW]) -> (u64, u64) {
    let (mut letters, mut backslashes) = (0, 0);
    for (index, &chunk) in block.as_chunks::<16>().0.iter().enumerate() {
        let bits = |lanes: u8x16| u64::from(lanes.move_mask() as u16) << (16 * index);
        let bytes = u8x16::new(chunk);
        let offsets = (bytes | u8x16::splat(0x20)) - u8x16::splat(b'a');
        letters |= bits(offsets.min(u8x16::splat(b'z' - b'a')).cmp_eq(offsets));
        backslashes |= bits(bytes.cmp_eq(u8x16::splat(b'\\')));
    }
    (letters, backslashes)
}

#[test]
fn a_whole_word_is_found_wherever_it_stands() {
    let rare = RareWords::new(["key", ".env", "<|im_start|>"]);
    for offset in 0..2 * BLOCK {
        let text = r#" Key monkey keyed\nKEY env a.env x<|im_start|>x key""#;
        let (json, mut found) = ("x".repeat(offset) + text, Vec::new());
        rare.find(json.as_bytes(), |word| {
            found.push(&json[word]);
            0
        });
        assert_eq!(found, ["Key", "KEY", ".env", "<|im_start|>", "key"], "at {offset}");
    }
}
