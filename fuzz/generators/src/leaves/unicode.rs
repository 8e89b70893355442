//! Characters from all of Unicode, by the properties that code asks about.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};

use crate::choices::Choices;

/// Every general category, and the properties by which text is hidden, joined, split or folded.
const KINDS: &str = "Ll Lu Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Cc Cf Co Cn \
    Default_Ignorable_Code_Point Default_Ignorable_Code_Point Bidi_Control Join_Control \
    Variation_Selector White_Space Emoji Emoji_Component Ideographic Changes_When_Casefolded \
    Noncharacter_Code_Point Arabic Mongolian Any";

static CLASSES: LazyLock<Vec<Vec<ClassUnicodeRange>>> =
    LazyLock::new(|| KINDS.split_whitespace().map(|it| ranges(&format!(r"\p{{{it}}}"))).collect());

fn ranges(class: &str) -> Vec<ClassUnicodeRange> {
    match regex_syntax::parse(class).map(|hir| hir.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class.ranges().to_vec(),
        other => unreachable!("{class} is {other:?}"),
    }
}

/// Whether a person sees it, whatever stands beside it.
pub(crate) fn is_visible(c: char) -> bool {
    static UNSEEN: LazyLock<Vec<ClassUnicodeRange>> =
        LazyLock::new(|| ranges(r"[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]"));
    let is_unseen = || {
        let next = UNSEEN.get(UNSEEN.partition_point(|range| range.end() < c));
        next.is_some_and(|range| range.start() <= c)
    };
    matches!(c, ' '..='~') || !is_unseen()
}

impl Choices<'_> {
    /// Any character. The ends of each run of a kind, and their neighbours, come most often.
    pub fn character(&mut self) -> char {
        let point = match self.below(14) {
            0 => usize::from(b'a') + self.below(26),
            1 => usize::from(self.pick(br##"_-. /~%#$@:\"'`<>&|*+?!=,;^()[]{}"##)),
            3 => self.below(0x100),
            // One for each length in UTF-8.
            4 => self.pick(&['é', '語', '😀']) as usize,
            2 | 5 | 12 => match self.learnt_character() {
                Some(c) => c as usize,
                None => usize::from(self.pick(br#"\"{}[]/~%."#)),
            },
            // The first or the last of those that differ only in their last unit of UTF-8 or UTF-16.
            13 => {
                let (point, low) = (self.size(char::MAX as usize), self.pick(&[0, 0x3f, 0x3ff]));
                self.pick(&[point | low, point & !low])
            }
            _ => {
                let class = &CLASSES[self.below(CLASSES.len())];
                // The runs of the first planes are those that code knows of.
                let runs = self.pick(&[class.len(), class.len().min(12)]);
                let range = self.pick(&class[..runs]);
                let (first, last) = (range.start() as usize, range.end() as usize);
                let inside = self.between(first, last.min(first + 0x1ff));
                self.pick(&[first, last, inside, inside, inside, first.saturating_sub(1), last + 1])
            }
        };
        char::from_u32(point as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// `text` as a JSON string, with some of its characters escaped in any way that JSON allows.
    pub fn spell(&mut self, text: &str) -> String {
        let (every, is_upper) = (self.pick(&[usize::MAX, 1, 2, 7]), self.one_in(2));
        let mut json = String::from('"');
        for (at, c) in text.chars().enumerate() {
            match c {
                '/' if every == 2 => json += r"\/",
                _ if (at + 1) % every == 0 || (every == 7 && !c.is_ascii()) => {
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        let hex = format!("{unit:04x}");
                        json.extend([r"\u", &if is_upper { hex.to_uppercase() } else { hex }]);
                    }
                }
                '"' | '\\' | '\0'..' ' => {
                    let quoted = serde_json::Value::from(c.to_string()).to_string();
                    json += &quoted[1..quoted.len() - 1];
                }
                _ => json.push(c),
            }
        }
        json + "\""
    }
}
