//! Finds where a run of ordinary bytes ends, sixteen bytes at a time.
//!
//! Most runs are a word or a sentence long, so a call into `memchr` would cost more than the search.

use wide::u8x16;

/// Which bytes a run consists of.
#[derive(Clone, Copy)]
pub enum Run {
    /// Printable ASCII.
    Printable,
    /// Printable ASCII but for quotes and backslashes.
    Plain,
    /// What a JSON string holds without an escape.
    Unescaped,
    /// Anything but quotes and backslashes.
    Unquoted,
    /// ASCII letters and digits, dots, dashes and underscores.
    Name,
}

impl Run {
    /// The first offset from `at` on whose byte does not belong to the run, or else the length.
    #[inline(always)]
    pub fn end(self, bytes: &[u8], mut at: usize) -> usize {
        while let Some(chunk) = bytes.get(at..at + 16).and_then(<[u8]>::first_chunk) {
            let stops = self.stops(u8x16::new(*chunk)).move_mask();
            if stops != 0 {
                return at + stops.trailing_zeros() as usize;
            }
            at += 16;
        }
        self.end_of_tail(bytes, at)
    }

    #[inline(never)]
    fn end_of_tail(self, bytes: &[u8], at: usize) -> usize {
        let tail = bytes.get(at..).unwrap_or_default();
        at + tail.iter().take_while(|&&byte| self.holds(byte)).count()
    }

    /// Whether all of `bytes` belongs to the run. Some bytes are looked at twice, to fill a vector.
    #[inline(always)]
    pub fn covers(self, bytes: &[u8]) -> bool {
        let is_clear = |chunk: [u8; 16]| self.stops(u8x16::new(chunk)).move_mask() == 0;
        let of_halves =
            |one: u64, other: u64| (u128::from(one) << 64 | u128::from(other)).to_le_bytes();
        if let Some(&last) = bytes.last_chunk() {
            is_clear(last) && bytes.as_chunks().0.iter().all(|&chunk| is_clear(chunk))
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            is_clear(of_halves(u64::from_le_bytes(first), u64::from_le_bytes(last)))
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let both =
                u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last));
            is_clear(of_halves(both, both))
        } else {
            bytes.iter().all(|&byte| self.holds(byte))
        }
    }

    #[inline(always)]
    fn holds(self, byte: u8) -> bool {
        let is_quoting = matches!(byte, b'"' | b'\\');
        match self {
            Run::Printable => matches!(byte, b' '..=b'~'),
            Run::Plain => matches!(byte, b' '..=b'~') && !is_quoting,
            Run::Unescaped => byte >= b' ' && !is_quoting,
            Run::Unquoted => !is_quoting,
            Run::Name => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_'),
        }
    }

    #[inline(always)]
    fn stops(self, bytes: u8x16) -> u8x16 {
        let outside = |first: u8, last: u8| {
            let offsets = bytes - u8x16::splat(first);
            offsets.max(u8x16::splat(last - first + 1)).cmp_eq(offsets)
        };
        let quoting = || bytes.cmp_eq(u8x16::splat(b'"')) | bytes.cmp_eq(u8x16::splat(b'\\'));
        let unprintable = || outside(b' ', b'~');
        match self {
            Run::Printable => unprintable(),
            Run::Plain => unprintable() | quoting(),
            Run::Unescaped => outside(b' ', u8::MAX) | quoting(),
            Run::Unquoted => quoting(),
            Run::Name => {
                let letters = outside(b'a', b'z') & outside(b'A', b'Z');
                letters & outside(b'0', b'9') & outside(b'-', b'.') & outside(b'_', b'_')
            }
        }
    }
}

#[test]
fn a_byte_ends_a_run_or_not_wherever_it_stands() {
    for run in [Run::Printable, Run::Plain, Run::Unescaped, Run::Unquoted, Run::Name] {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            let mut text = [b'a'; 40];
            text[at] = byte;
            assert_eq!(run.end(&text, 0), if run.holds(byte) { 40 } else { at }, "{byte} at {at}");
            for len in at + 1..=text.len() {
                assert_eq!(run.covers(&text[..len]), run.holds(byte), "{byte} at {at} of {len}");
            }
        }
    }
}
