//! Keywords that compare a value with constants and bounds.

use super::walk::{Current, Walker};
use crate::json::{Document, Kind, NodeId};
use crate::model::{Dialect, Keyword};
use crate::work::Work;
use crate::{Code, Limit};

fn number(document: &Document<'_>, value: NodeId) -> Option<f64> {
    (document.kind(value) == Kind::Number).then(|| document.token(value).parse().ok())?
}

/// Whether `value` is a whole number that is not negative.
pub(crate) fn is_count(document: &Document<'_>, value: NodeId) -> bool {
    let is_digits = || document.token(value).bytes().all(|byte| byte.is_ascii_digit());
    (document.kind(value) == Kind::Number && is_digits())
        || number(document, value).is_some_and(|number| number >= 0.0 && number.fract() == 0.0)
}

fn is_too_long(work: &Work<'_>, value: NodeId) -> bool {
    let limit = work.limit(Limit::ValueChars);
    match work.draft.kind(value) {
        Kind::String => work.draft.is_longer_than(value, limit),
        Kind::Null | Kind::True | Kind::False => false,
        _ => work.draft.compact_len(value) > limit,
    }
}

/// Holds an array of allowed values to the limits, and cuts out tainted members. Returns whether
/// it still allows the same values.
pub(crate) fn clean_enum(work: &mut Work<'_>, list: NodeId) -> bool {
    let too_long = work.draft.iter(list).find(|&member| is_too_long(work, member));
    let (code, place) = if work.draft.is_leaf(list) {
        (Code::EnumEmpty, list)
    } else if work.draft.has_more_than(list, work.limit(Limit::EnumMembers)) {
        (Code::EnumTooLarge, list - 1)
    } else if let Some(member) = too_long {
        (Code::EnumMemberTooLong, member)
    } else if work.spoils_constraint(list) {
        cut_tainted_members(work, list);
        return false;
    } else {
        return true;
    };
    work.note(code, place);
    work.draft.remove(list);
    false
}

fn cut_tainted_members(work: &mut Work<'_>, list: NodeId) {
    let mut members = work.draft.children(list);
    while let Some(member) = members.next(&work.draft) {
        if work.is_tainted(member) {
            work.draft.remove(member);
        }
    }
    if work.draft.iter(list).all(|member| work.draft.is_removed(member)) {
        work.draft.remove(list);
    }
}

impl Walker<'_, '_> {
    pub(super) fn enumeration(&mut self, current: &Current, list: NodeId) {
        if self.work.draft.kind(list) != Kind::Array {
            self.drop_constraint(current, Code::KeywordInvalid, list);
        } else if !clean_enum(self.work, list) {
            self.lose_constraint(current, list);
        }
    }

    pub(super) fn constant(&mut self, current: &Current, value: NodeId) {
        if is_too_long(self.work, value) {
            self.drop_constraint(current, Code::EnumMemberTooLong, value);
        } else if self.work.spoils_constraint(value) {
            self.cut_out(current, value);
        }
    }

    pub(super) fn bound(&mut self, current: &Current, keyword: Keyword, value: NodeId) {
        let draft = &self.work.draft;
        let fits = match keyword {
            Keyword::Minimum | Keyword::Maximum => draft.kind(value) == Kind::Number,
            Keyword::MultipleOf => number(draft, value).is_some_and(|number| number > 0.0),
            Keyword::UniqueItems => draft.kind(value).is_boolean(),
            _ => is_count(draft, value),
        };
        if !fits {
            self.drop_constraint(current, Code::KeywordInvalid, value);
        }
    }

    /// In draft-04 the keyword is a flag that makes the `inclusive` bound beside it exclusive.
    pub(super) fn exclusive_bound(&mut self, current: &Current, inclusive: Keyword, value: NodeId) {
        let kind = self.work.draft.kind(value);
        if !kind.is_boolean() {
            return self.bound(current, inclusive, value);
        }
        self.note_legacy(current, Dialect::Draft4, value);
        let draft = &mut self.work.draft;
        match current
            .members
            .get(inclusive)
            .filter(|&bound| kind == Kind::True && !draft.is_removed(bound))
        {
            Some(bound) => {
                draft.replace(value, draft.token(bound));
                draft.remove(bound);
            }
            None => draft.remove(value),
        }
    }
}
