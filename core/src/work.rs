//! One entry while it is being cleaned, and the repairs that the envelope and schemas share.

use crate::allowance::Allowance;
use crate::finding::{Note, Notes};
use crate::json::{self, Draft, Flag, Kind, NodeId};
use crate::pattern::Patterns;
use crate::schema::Place;
use crate::text::visibility::{self, Visibility};
use crate::text::wording::Wording;
use crate::{Code, IdSet, Intake, Limit, Severity, Verdict};

const DROPPED: &str = "in a key or a value, which is dropped";

/// Which notes count for the tool.
#[derive(Clone, Copy)]
pub(crate) enum Listening {
    All,
    /// In an output schema, a fault costs that schema and not the tool. Holds the first fault.
    Output(Option<Note>),
    /// The strict profile reads the input schema its own way, but keeps what is dangerous.
    Strict,
}

/// The finding for a key that some consumer does not treat as data.
#[inline]
pub(crate) fn dangerous_key(key: &str) -> Option<Code> {
    match key {
        "__proto__" => Some(Code::PropertyProto),
        _ => key.starts_with(json::RESERVED_PREFIX).then_some(Code::KeyReserved),
    }
}

pub(crate) struct Work<'a> {
    pub(crate) draft: Draft<'a>,
    pub(crate) allowance: Allowance,
    pub(crate) patterns: &'a mut Patterns,
    pub(crate) places: &'a mut Vec<Place>,
    pub(crate) listening: Listening,
    pub(crate) intake: &'a Intake,
    pub(crate) notes: &'a mut Notes,
    /// What has been noted, once the same place can be judged again.
    noted: Option<IdSet<(u32, Code)>>,
    /// The notes that had no room in `notes`, which a copy must not count again either.
    omitted: Vec<(u32, Code)>,
    has_taint: bool,
    has_invisible: bool,
}

impl<'a> Work<'a> {
    pub(crate) fn new(
        draft: Draft<'a>,
        intake: &'a Intake,
        patterns: &'a mut Patterns,
        places: &'a mut Vec<Place>,
        notes: &'a mut Notes,
    ) -> Self {
        let (listening, allowance) = (Listening::All, Allowance::for_bytes(draft.compact_bytes));
        let (noted, omitted, has_taint, has_invisible) = (None, Vec::new(), false, false);
        Work {
            draft,
            allowance,
            patterns,
            places,
            listening,
            intake,
            notes,
            noted,
            omitted,
            has_taint,
            has_invisible,
        }
    }

    /// A copy of `node`, to be judged like the original. Findings that it repeats count once.
    pub(crate) fn copy(&mut self, node: NodeId) -> NodeId {
        let listed = self.notes.listed().iter().map(|note| (note.at, note.code));
        self.noted.get_or_insert_with(|| listed.chain(self.omitted.drain(..)).collect());
        self.draft.copy(node)
    }

    #[inline]
    pub(crate) fn limit(&self, limit: Limit) -> usize {
        self.intake.limit(limit)
    }

    #[inline]
    pub(crate) fn note(&mut self, code: Code, node: NodeId) {
        self.note_with(code, node, "");
    }

    pub(crate) fn note_with(&mut self, code: Code, node: NodeId, detail: &'static str) {
        let note = Note { detail, ..Note::new(code, self.draft.start(node)) };
        let counts = match &mut self.listening {
            Listening::All => true,
            Listening::Output(_) if code.verdict() == Verdict::Usable => true,
            Listening::Output(fault) => {
                fault.get_or_insert(note);
                code.cuts_out()
            }
            Listening::Strict => match code {
                Code::StrictComposition | Code::DialectUnknown | Code::PropertiesMisplaced => true,
                Code::RootNotObject => false,
                _ => code.severity() == Severity::Dangerous,
            },
        };
        if counts {
            self.add(note);
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, note: Note) {
        if self.noted.as_mut().is_none_or(|noted| noted.insert((note.at, note.code))) {
            let omitted = self.notes.add(note, self.intake.limit(Limit::Findings));
            self.omitted.extend(omitted.map(|note| (note.at, note.code)));
        }
    }

    /// Drops the member whose value is `value`, with a note on its key.
    pub(crate) fn drop_member(&mut self, code: Code, value: NodeId) {
        self.note(code, value - 1);
        self.draft.remove(value);
    }

    /// Drops `value`, with a note on it.
    pub(crate) fn drop_value(&mut self, code: Code, value: NodeId) {
        self.note(code, value);
        self.draft.remove(value);
    }

    /// Drops an optional value that constrains nothing, unless it `fits`. Returns whether it stays.
    pub(crate) fn keep_if(&mut self, value: NodeId, fits: bool) -> bool {
        if self.draft.kind(value) == Kind::Null && self.draft.is_key(value - 1) {
            self.drop_member(Code::MemberNull, value);
        } else if !fits {
            self.drop_value(Code::MemberInvalid, value);
        } else if self.spoils_annotation(value) {
            self.draft.remove(value);
        }
        !self.draft.is_removed(value)
    }

    /// Reads `[]` as `{}`. Returns whether `value` was that.
    #[inline]
    pub(crate) fn repair_empty_map(&mut self, value: NodeId) -> bool {
        let is_empty_array = self.draft.is_empty_array(value);
        if is_empty_array {
            self.note(Code::EmptyArrayForObject, value);
            self.draft.replace(value, "{}");
        }
        is_empty_array
    }

    /// Looks at every string once, dropped parts included: hostile text marks a hostile tool.
    pub(crate) fn inspect_text(&mut self, wording: &mut Wording) {
        let mut flagged = Vec::new();
        let mut next = 0;
        let unusual = [Flag::Sigil, Flag::Special, Flag::Respelled];
        while let Some(node) = self.draft.next_with(next, &unusual) {
            next = node + 1;
            if self.draft.has(node, Flag::Sigil)
                && let Some(code) = dangerous_key(self.draft.text(node))
            {
                self.taint(code, node);
            }
            // Neither escapes nor zero-width characters may split a flagged word.
            let mut search =
                |json: &str| wording.search(json, |_| Some((node, 0..json.len())), &mut flagged);
            if self.draft.has(node, Flag::Special) && self.mark_unseen(node) {
                search(&json::quote(&visibility::clean(self.draft.chars(node), usize::MAX).0));
            } else if self.draft.has(node, Flag::Respelled) {
                search(self.draft.token(node));
            }
        }
        let draft = &self.draft;
        let plain_string_at = |offset: usize| {
            let node = draft.node_at(offset as u32);
            let is_searched = [Flag::Respelled, Flag::Invisible, Flag::Tainted]
                .iter()
                .any(|&flag| draft.has(node, flag));
            (!is_searched).then(|| (node, draft.start(node) as usize..draft.source_end(node)))
        };
        wording.search(draft.source(), plain_string_at, &mut flagged);
        for (code, node) in flagged {
            self.note(code, node);
        }
    }

    /// Returns whether the string holds anything that a person does not see.
    fn mark_unseen(&mut self, node: NodeId) -> bool {
        let mut chars = self.draft.chars(node);
        let mut unusual = std::iter::from_fn(|| {
            chars.skip_plain();
            chars.next()
        });
        if unusual.all(visibility::is_always_visible) {
            return false;
        }
        let (mut invisible, mut hidden) = (false, false);
        for (_, class) in visibility::classify(self.draft.chars(node)) {
            invisible |= class == Visibility::Invisible;
            hidden |= class == Visibility::Hidden;
        }
        if invisible {
            self.draft.mark(node, Flag::Invisible);
            self.has_invisible = true;
        }
        if hidden {
            self.taint(Code::TextHidden, node);
        }
        invisible || hidden
    }

    fn taint(&mut self, code: Code, node: NodeId) {
        self.note(code, node);
        self.draft.mark(node, Flag::Tainted);
        self.has_taint = true;
    }

    /// Whether a key or a value holds something that must not be passed on. It has its note.
    #[inline]
    pub(crate) fn is_tainted(&self, node: NodeId) -> bool {
        self.has_taint
            && (node..self.draft.after(node)).any(|inner| self.draft.has(inner, Flag::Tainted))
    }

    /// Whether a key or a value that constrains a call must be cut out. It then has its note.
    ///
    /// It travels back to the server, so what is invisible in it cannot be removed as in prose.
    #[inline(always)]
    pub(crate) fn spoils_constraint(&mut self, node: NodeId) -> bool {
        self.has_unseen() && self.taint_invisible(node)
    }

    /// Whether any key or string of the entry is tainted, or holds what is invisible.
    pub(crate) fn has_unseen(&self) -> bool {
        self.has_invisible || self.has_taint
    }

    /// Returns whether `node` is tainted then.
    fn taint_invisible(&mut self, node: NodeId) -> bool {
        if self.has_invisible {
            for inner in node..self.draft.after(node) {
                if self.draft.has(inner, Flag::Invisible) && !self.draft.has(inner, Flag::Tainted) {
                    self.taint(Code::TextHidden, inner);
                }
            }
        }
        self.is_tainted(node)
    }

    /// The same for one that constrains nothing, whose loss leaves the tool usable.
    #[inline]
    pub(crate) fn spoils_annotation(&mut self, node: NodeId) -> bool {
        if self.is_tainted(node) || !self.has_invisible {
            return self.is_tainted(node);
        }
        let mut inside = node..self.draft.after(node);
        let invisible = inside.find(|&inner| self.draft.has(inner, Flag::Invisible));
        invisible.inspect(|&inner| self.note_with(Code::TextInvisible, inner, DROPPED)).is_some()
    }

    /// Cleans a description, a title or a comment, and drops one that is not a string.
    #[inline(always)]
    pub(crate) fn prose(&mut self, value: NodeId) {
        if self.draft.kind(value) != Kind::String {
            self.keep_if(value, false);
        } else if !self.draft.is_plain_within(value, self.limit(Limit::ProseChars))
            && self.clean_text(value, self.limit(Limit::ProseChars))
        {
            self.note(Code::TextTooLong, value);
        }
    }

    /// Removes what a person does not see, and cuts the rest. Returns whether it had to cut.
    #[inline]
    pub(crate) fn clean_text(&mut self, string: NodeId, max_chars: usize) -> bool {
        if !self.draft.has(string, Flag::Special) {
            let Some(start) = self.draft.cut(string, max_chars) else { return false };
            self.draft.replace(string, &format!("\"{start}\""));
            return true;
        }
        let invisible = self.draft.has(string, Flag::Invisible);
        if !invisible && !self.is_tainted(string) && !self.draft.is_longer_than(string, max_chars) {
            return false;
        }
        if invisible {
            self.note_with(Code::TextInvisible, string, "removed from the text");
        }
        let (text, was_cut) = visibility::clean(self.draft.chars(string), max_chars);
        self.draft.replace(string, &json::quote(&text));
        was_cut
    }
}
