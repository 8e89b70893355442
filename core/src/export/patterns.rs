//! The parts of a regular expression's syntax that some provider refuses.

/// What a pattern may hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Syntax {
    /// `\p{..}` and `\u{..}`.
    pub unicode_escapes: bool,
    pub look_around: bool,
    /// A `[` inside a class, where other dialects would open a class of their own.
    pub bare_brackets: bool,
    /// Back-references, `\b` and `\B`.
    pub beyond_characters: bool,
    pub max_count: u64,
}

impl Syntax {
    pub(super) const ANY: Syntax = Syntax {
        unicode_escapes: true,
        look_around: true,
        bare_brackets: true,
        beyond_characters: true,
        max_count: u64::MAX,
    };

    /// What is refused in `pattern`, in words.
    pub(super) fn refused_in(self, pattern: &str) -> Option<&'static str> {
        tokens(pattern).find_map(|(at, in_class)| {
            let (is_taken, what) = match &pattern.as_bytes()[at..] {
                [b'\\', b'p' | b'P' | b'u', b'{', ..] => (self.unicode_escapes, "a Unicode escape"),
                [b'[', ..] if in_class => (self.bare_brackets, "a bare `[` in a class"),
                _ if in_class => return None,
                [b'(', b'?', b'=' | b'!', ..] | [b'(', b'?', b'<', b'=' | b'!', ..] => {
                    (self.look_around, "look-around")
                }
                [b'\\', b'1'..=b'9' | b'k', ..] => (self.beyond_characters, "a back-reference"),
                [b'\\', b'b' | b'B', ..] => (self.beyond_characters, "a word boundary"),
                [b'{', rest @ ..] => {
                    let length =
                        rest.iter().take_while(|it| matches!(it, b'0'..=b'9' | b',')).count();
                    let counts = pattern[at + 1..][..length].split(',').filter(|it| !it.is_empty());
                    let most = counts.map(|count| count.parse().unwrap_or(u64::MAX)).max();
                    (most <= Some(self.max_count), "so large a count")
                }
                _ => return None,
            };
            (!is_taken).then_some(what)
        })
    }

    /// The same pattern without bare brackets, if it has some and they are refused.
    pub(super) fn respelled(self, pattern: &str) -> Option<String> {
        let is_bare = |&(at, in_class): &(usize, bool)| in_class && pattern.as_bytes()[at] == b'[';
        let (mut respelled, mut copied) = (String::new(), 0);
        for (at, _) in tokens(pattern).filter(|token| !self.bare_brackets && is_bare(token)) {
            respelled.extend([&pattern[copied..at], r"\"]);
            copied = at;
        }
        (copied > 0).then(|| respelled + &pattern[copied..])
    }
}

/// The offset of each byte that is not within an escape, and whether it is inside a class.
fn tokens(pattern: &str) -> impl Iterator<Item = (usize, bool)> {
    let (mut at, mut in_class) = (0, false);
    std::iter::from_fn(move || {
        let (token, byte) = ((at, in_class), *pattern.as_bytes().get(at)?);
        at += match &pattern.as_bytes()[at..] {
            rest @ [b'\\', b'p' | b'P' | b'u', b'{', ..] => memchr::memchr(b'}', rest)? + 1,
            [b'\\', ..] => 2,
            _ => 1,
        };
        in_class = if in_class { byte != b']' } else { byte == b'[' };
        Some(token)
    })
}
