//! `pattern` and `patternProperties`.

use std::collections::HashSet;
use std::fmt::Write;

use super::walk::{Current, Walker};
use crate::allowance::price;
use crate::json::{self, Flag, Kind, NodeId};
use crate::model::Keyword;
use crate::pattern::{Refusal, Spelling};
use crate::text::visibility::is_always_visible;
use crate::trace::phase;
use crate::work::dangerous_key;
use crate::{Code, Limit};

impl Walker<'_, '_> {
    pub(super) fn pattern(&mut self, current: &Current, value: NodeId) {
        if self.work.draft.kind(value) != Kind::String {
            self.drop_constraint(current, Code::KeywordInvalid, value);
        } else if self.work.is_tainted(value) {
            self.cut_out(current, value);
        } else if !self.keep_pattern(value) {
            self.work.draft.remove(value);
            self.loosen(current.place);
        }
    }

    pub(super) fn pattern_properties(&mut self, current: &mut Current, map: NodeId) {
        let mut lost_any = false;
        if self.is_map(current, map, Code::KeywordInvalid) {
            let mut taken = None;
            let mut entries = self.work.draft.children(map);
            while let Some(value) = entries.next(&self.work.draft) {
                if !self.work.is_tainted(value - 1)
                    && self.keep_pattern(value - 1)
                    && self.is_free(map, value - 1, &mut taken)
                {
                    self.schema(value, current.inside(Keyword::PatternProperties, map));
                } else {
                    self.cut_out(current, value);
                    lost_any = true;
                }
            }
        }
        if lost_any || self.work.draft.is_removed(map) {
            self.drop_remainder(current, Keyword::AdditionalProperties);
        }
    }

    /// Judges the pattern in a key or a value, and respells it if need be.
    fn keep_pattern(&mut self, string: NodeId) -> bool {
        let bytes = if self.is_repeating { self.work.draft.token(string).len() } else { 0 };
        // The whole schema is then refused, so the pattern needs no finding of its own.
        if self.work.allowance.spend(bytes * price::COPIED_PATTERN_BYTE).is_err() {
            return true;
        }
        phase!("pattern", self.judge_pattern(string))
    }

    fn judge_pattern(&mut self, string: NodeId) -> bool {
        let max_chars = self.work.limit(Limit::ValueChars);
        let mut respelling = (Code::PatternRespelled, "");
        let outcome = if self.work.draft.is_longer_than(string, max_chars) {
            Err(Refusal::new(Code::PatternTooLong))
        } else if self.work.draft.has(string, Flag::Invisible) {
            let escaped = with_invisible_escaped(&self.work.draft.string(string));
            self.work.patterns.judge(&escaped, &mut self.work.allowance).map(|spelling| {
                match spelling {
                    Spelling::AsSent => {
                        respelling = (Code::TextInvisible, "written as escapes in the pattern");
                        Spelling::Changed(escaped)
                    }
                    changed => changed,
                }
            })
        } else {
            self.work.patterns.judge(&self.work.draft.string(string), &mut self.work.allowance)
        };
        let refusal = match outcome {
            Ok(Spelling::AsSent) => return true,
            Ok(Spelling::Changed(pattern)) if pattern.chars().count() <= max_chars => {
                self.work.note_with(respelling.0, string, respelling.1);
                self.work.draft.replace(string, &json::quote(&pattern));
                return true;
            }
            Ok(Spelling::Changed(_)) => Refusal::new(Code::PatternTooLong),
            Err(refusal) => refusal,
        };
        self.work.note_with(refusal.code, string, refusal.detail);
        false
    }

    /// Whether respelling has left `key` harmless, and apart from the other keys of `map`.
    fn is_free(&mut self, map: NodeId, key: NodeId, taken: &mut Option<HashSet<String>>) -> bool {
        let draft = &self.work.draft;
        let Some(respelled) = draft.replacement(key) else { return true };
        let sent = || draft.iter(map).map(|value| draft.token(value - 1).to_owned()).collect();
        let is_free = dangerous_key(&respelled[1..respelled.len() - 1]).is_none()
            && taken.get_or_insert_with(sent).insert(respelled.to_owned());
        if !is_free {
            self.work.note_with(
                Code::PatternInvalid,
                key,
                "without its needless escapes it is a repeated or a reserved key",
            );
        }
        is_free
    }
}

/// The same pattern in characters that a person sees. `[^\u0000-\u001f]` often comes unescaped.
fn with_invisible_escaped(pattern: &str) -> String {
    let (mut escaped, mut after_backslash) = (String::with_capacity(pattern.len()), false);
    for c in pattern.chars() {
        let backslash = if after_backslash { "" } else { "\\" };
        let _ = match u32::from(c) {
            _ if is_always_visible(c) => escaped.write_char(c),
            point @ ..=0xFFFF => write!(escaped, "{backslash}u{point:04X}"),
            point => write!(escaped, "{backslash}u{{{point:X}}}"),
        };
        after_backslash = c == '\\' && !after_backslash;
    }
    escaped
}
