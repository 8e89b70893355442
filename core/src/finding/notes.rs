//! Findings in the form that intake can afford on every node: a code and an offset.

use smallvec::SmallVec;

use super::Code;
use super::code::CodeSet;
use crate::Verdict;

#[derive(Clone, Copy)]
pub(crate) struct Note {
    pub(crate) code: Code,
    /// The offset of the key or value in its entry.
    pub(crate) at: u32,
    /// The finding that this one stands in for, whose message fills `{detail}`.
    pub(crate) cause: Option<Code>,
    pub(crate) detail: &'static str,
}

impl Note {
    pub(crate) fn new(code: Code, at: u32) -> Note {
        Note { code, at, cause: None, detail: "" }
    }
}

/// The notes on one tool.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    /// Two are inline: a list of entries such as `{}` must not cost an allocation for each.
    listed: SmallVec<[Note; 2]>,
    codes: CodeSet,
    omitted: u32,
    worst: Option<Verdict>,
}

impl Notes {
    /// Adds `note`, listing at most `limit` notes. Returns the note that has no room, if any.
    #[inline(always)]
    pub(crate) fn add(&mut self, note: Note, limit: usize) -> Option<Note> {
        let new_kind = self.codes.insert(note.code);
        if new_kind {
            self.worst = self.worst.max(Some(note.code.verdict()));
        }
        if self.listed.len() < limit {
            self.listed.push(note);
            return None;
        }
        self.omitted += 1;
        // A flood of one kind must not hide the finding that decides the verdict.
        if new_kind && let Some(spare) = self.spare_for(note.code) {
            return Some(std::mem::replace(&mut self.listed[spare], note));
        }
        Some(note)
    }

    /// The listed note that tells least: the last repeat of a kind, or else one milder than `code`.
    #[cold]
    fn spare_for(&self, code: Code) -> Option<usize> {
        let mut seen = CodeSet::default();
        let repeats = self.listed.iter().enumerate().filter(|(_, note)| !seen.insert(note.code));
        let milder = || self.listed.iter().rposition(|note| note.code.verdict() < code.verdict());
        repeats.fold(None, |_, (index, _)| Some(index)).or_else(milder)
    }

    pub(crate) fn listed(&self) -> &[Note] {
        &self.listed
    }

    pub(crate) fn omitted(&self) -> usize {
        self.omitted as usize
    }

    pub(crate) fn has(&self, code: Code) -> bool {
        self.codes.contains(code)
    }

    pub(crate) fn codes(&self) -> impl Iterator<Item = Code> + use<> {
        self.codes.iter()
    }

    pub(crate) fn verdict(&self) -> Verdict {
        self.worst.unwrap_or(Verdict::Usable)
    }
}
