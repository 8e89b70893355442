//! Sets of characters, exact enough to tell that two of them share none.

use super::property::Categories;

/// The ranges above ASCII of all of one pattern's sets.
pub(super) type Ranges = Vec<(u32, u32)>;

const FIRST_WIDE: u32 = 0x80;
const LAST: u32 = char::MAX as u32;
const WIDE_SPACES: [(u32, u32); 8] = [
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

pub(super) const fn ascii_range(first: u8, last: u8) -> u128 {
    (u128::MAX >> (127 - last)) & (u128::MAX << first)
}

pub(super) const DIGITS: u128 = ascii_range(b'0', b'9');
pub(super) const UPPER: u128 = ascii_range(b'A', b'Z');
pub(super) const LOWER: u128 = ascii_range(b'a', b'z');
pub(super) const SPACES: u128 = ascii_range(b'\t', b'\r') | 1 << b' ';

/// What an escape such as `\d` or `\p{L}` stands for: exactly in ASCII, and by category above it.
#[derive(Clone, Copy)]
pub(super) struct Named {
    /// The ASCII characters that it may hold, and those that it surely holds.
    pub(super) ascii: (u128, u128),
    /// The categories that it may touch, and those that it holds whole.
    pub(super) wide: (Categories, Categories),
}

impl Named {
    pub(super) const fn exact(ascii: u128, wide: Categories) -> Named {
        Named { ascii: (ascii, ascii), wide: (wide, wide) }
    }

    pub(super) const fn negated(self) -> Named {
        Named { ascii: (!self.ascii.1, !self.ascii.0), wide: (!self.wide.1, !self.wide.0) }
    }
}

/// A superset of the characters that an atom matches.
#[derive(Clone, Copy)]
pub(super) struct CharSet {
    ascii: u128,
    categories: Categories,
    /// The categories that the set's ranges may touch.
    range_categories: Categories,
    /// The set's part of the pattern's ranges, sorted and apart.
    ranges: (u32, u32),
}

impl CharSet {
    pub(super) fn of_ascii(c: u8) -> CharSet {
        CharSet { ascii: 1 << c, categories: 0, range_categories: 0, ranges: (0, 0) }
    }

    /// Whether the sets may share a character, and the steps that it took to tell.
    #[inline]
    pub(super) fn overlaps(&self, other: &CharSet, ranges: &Ranges) -> (bool, usize) {
        let by_category = self.categories & (other.categories | other.range_categories)
            | self.range_categories & other.categories;
        if self.ascii & other.ascii != 0 || by_category != 0 {
            return (true, 1);
        }
        let ((mut ours, our_end), (mut theirs, their_end)) = (self.ranges, other.ranges);
        let mut steps = 1;
        while ours < our_end && theirs < their_end {
            match (ranges[ours as usize], ranges[theirs as usize]) {
                ((_, our_last), (their_first, _)) if our_last < their_first => ours += 1,
                ((our_first, _), (_, their_last)) if their_last < our_first => theirs += 1,
                _ => return (true, steps),
            }
            steps += 1;
        }
        (false, steps)
    }

    /// The ASCII characters of the set, and the categories of its others.
    #[inline]
    pub(super) fn summary(&self) -> (u128, Categories) {
        (self.ascii, self.categories | self.range_categories)
    }
}

/// Collects one set at the end of the pattern's ranges.
pub(super) struct SetBuilder {
    named: Named,
    first_range: usize,
}

impl SetBuilder {
    pub(super) fn new(ranges: &Ranges) -> SetBuilder {
        SetBuilder { named: Named::exact(0, 0), first_range: ranges.len() }
    }

    #[inline]
    pub(super) fn add_range(&mut self, first: u32, last: u32, ranges: &mut Ranges) {
        if first < FIRST_WIDE {
            self.add_named(Named::exact(
                ascii_range(first as u8, last.min(FIRST_WIDE - 1) as u8),
                0,
            ));
        }
        if last >= FIRST_WIDE {
            ranges.push((first.max(FIRST_WIDE), last));
        }
    }

    #[inline]
    pub(super) fn add_named(&mut self, Named { ascii, wide }: Named) {
        let own = self.named;
        self.named = Named {
            ascii: (own.ascii.0 | ascii.0, own.ascii.1 | ascii.1),
            wide: (own.wide.0 | wide.0, own.wide.1 | wide.1),
        };
    }

    #[inline]
    pub(super) fn finish(self, is_negated: bool, ranges: &mut Ranges) -> CharSet {
        let named = if is_negated { self.named.negated() } else { self.named };
        let start = self.first_range;
        let mut set = CharSet {
            ascii: named.ascii.0,
            categories: named.wide.0,
            range_categories: 0,
            ranges: (0, 0),
        };
        if ranges.len() > start {
            sort_and_merge(ranges, start);
            let mut left = Categories::MAX;
            if is_negated {
                // The complement of the ranges is a closer bound than the categories that are left.
                left = std::mem::take(&mut set.categories);
                complement(ranges, start);
            }
            let touched = ranges[start..].iter().copied().map(categories_of);
            set.range_categories = left & touched.fold(0, |all, one| all | one);
            set.ranges = (start as u32, ranges.len() as u32);
        }
        set
    }
}

fn categories_of((first, last): (u32, u32)) -> Categories {
    use super::property::SPACE;
    let touches_space = WIDE_SPACES.iter().any(|&(from, to)| first <= to && from <= last);
    if touches_space { Categories::MAX } else { !SPACE }
}

fn sort_and_merge(ranges: &mut Ranges, start: usize) {
    ranges[start..].sort_unstable();
    let mut kept = start;
    for index in start + 1..ranges.len() {
        let (first, last) = ranges[index];
        if first <= ranges[kept].1 + 1 {
            ranges[kept].1 = ranges[kept].1.max(last);
        } else {
            kept += 1;
            ranges[kept] = (first, last);
        }
    }
    ranges.truncate(kept + 1);
}

fn complement(ranges: &mut Ranges, start: usize) {
    let (mut next, mut kept) = (FIRST_WIDE, start);
    for index in start..ranges.len() {
        let (first, last) = ranges[index];
        if next < first {
            ranges[kept] = (next, first - 1);
            kept += 1;
        }
        next = last + 1;
    }
    ranges.truncate(kept);
    ranges.extend((next <= LAST).then_some((next, LAST)));
}
