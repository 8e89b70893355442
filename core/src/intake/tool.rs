use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::Definition;
use super::risk::{self, Hints};
use crate::finding::{self, Note, Notes};
use crate::model::Text;
use crate::trace::within;
use crate::{Code, Finding, Fingerprint, Limits, Risk, Severity, Verdict};

/// One entry of a list, judged.
// An entry can be one byte long, and then this struct's size is most of its cost.
#[derive(Clone)]
pub struct Tool {
    index: u32,
    page: u32,
    offset: u32,
    pub(super) raw: SmallVec<[u8; 16]>,
    pub(super) judgement: Judgement,
    /// Kept only if a message names one.
    pub(super) limits: Option<Arc<Limits>>,
    fingerprint: OnceLock<Box<Fingerprint>>,
}

/// A name, and its offset in the entry.
pub(super) type Name = (Text, u32);

/// What follows from an entry alone, whatever its neighbours are.
#[derive(Clone, Default)]
pub(super) struct Judgement {
    /// Whether the entry is valid JSON within the limits.
    pub(super) readable: bool,
    pub(super) name: Option<Name>,
    pub(super) definition: Option<Definition>,
    pub(super) notes: Notes,
    /// What it has drawn from its allowance.
    pub(super) steps: u32,
    /// Absent if the entry got no further than its name.
    pub(super) hints: Option<Hints>,
}

impl Tool {
    /// An entry that is still to be judged. The limits' ceilings keep its place within 32 bits.
    #[inline(always)]
    pub(super) fn blank(index: usize, page: usize, offset: usize) -> Tool {
        let [index, page, offset] = [index, page, offset].map(|number| number as u32);
        let (raw, judgement, limits, fingerprint) = Default::default();
        Tool { index, page, offset, raw, judgement, limits, fingerprint }
    }

    /// The entry's position in its list, from 0, over all pages.
    pub fn index(&self) -> usize {
        self.index as usize
    }

    /// The name as it was sent, if there is one. An unusable tool's name may be hostile: pass it
    /// through [`inert`](crate::inert) before showing it.
    pub fn name(&self) -> Option<&str> {
        self.judgement.name.as_ref().map(|(name, _)| &**name)
    }

    /// What may be done with the tool.
    pub fn verdict(&self) -> Verdict {
        self.judgement.notes.verdict()
    }

    /// How much harm a call could do. A dangerous finding or flagged wording makes it high.
    pub fn risk(&self) -> Risk {
        let is_hostile = |code: Code| {
            code.severity() == Severity::Dangerous
                || matches!(code, Code::WordingOverride | Code::WordingSecrets)
        };
        match (self.name(), self.judgement.hints) {
            (Some(name), Some(hints)) if !self.codes().any(is_hostile) => {
                risk::declared(name, hints)
            }
            _ => Risk::High,
        }
    }

    /// The cleaned definition, unless the tool is unusable.
    pub fn definition(&self) -> Option<&Definition> {
        self.judgement.definition.as_ref()
    }

    /// The findings, in the order of their places. Each call builds their pointers and messages;
    /// [`has`](Self::has) and [`codes`](Self::codes) cost nothing.
    pub fn findings(&self) -> Vec<Finding> {
        let Judgement { notes, readable, .. } = &self.judgement;
        within!(TRACE, ("findings", index = self.index()), {
            finding::render(
                notes.listed(),
                &self.raw,
                *readable,
                self.span().start,
                self.limits.as_deref(),
            )
        })
    }

    /// The pointers of the listed findings that have this code.
    pub(crate) fn places_of(&self, code: Code) -> Vec<String> {
        let notes = self.judgement.notes.listed().iter().filter(|note| note.code == code);
        if self.has(code) { finding::pointers(notes.copied(), &self.raw) } else { Vec::new() }
    }

    /// How many findings there were beyond [`Limit::Findings`](crate::Limit::Findings).
    pub fn omitted_findings(&self) -> usize {
        self.judgement.notes.omitted()
    }

    /// Whether the tool has a finding with this code, listed or omitted.
    pub fn has(&self, code: Code) -> bool {
        self.judgement.notes.has(code)
    }

    /// The distinct codes of the tool's findings, listed or omitted.
    pub fn codes(&self) -> impl Iterator<Item = Code> + use<> {
        self.judgement.notes.codes()
    }

    /// The steps that the entry has drawn from its allowance of work, for the workbench to check.
    #[doc(hidden)]
    pub fn steps(&self) -> usize {
        self.judgement.steps as usize
    }

    /// The identity of the tool as it was sent. It is computed on first use.
    pub fn fingerprint(&self) -> Fingerprint {
        **self.fingerprint.get_or_init(|| Box::new(Fingerprint::of(&self.raw)))
    }

    /// The entry as it was sent. It is for diagnostics and storage: never give it to a model.
    pub fn raw(&self) -> &[u8] {
        &self.raw
    }

    /// The page that held the entry, from 0.
    pub fn page(&self) -> usize {
        self.page as usize
    }

    /// The entry's bytes in its page.
    pub fn span(&self) -> Range<usize> {
        let start = self.offset as usize;
        start..start + self.raw.len()
    }

    /// The name that this entry takes in its list. One that cannot be read takes none, so that
    /// broken JSON never costs a second tool.
    pub(super) fn claimed_name(&self) -> Option<&str> {
        let (name, _) = self.judgement.name.as_ref()?;
        (self.judgement.readable && !self.has(Code::NameEmpty)).then_some(name)
    }

    /// Adds a finding about the name, which only the whole list can show.
    pub(super) fn note_name(&mut self, code: Code, limit: usize) {
        let at = self.judgement.name.as_ref().map_or(0, |&(_, at)| at);
        self.judgement.notes.add(Note::new(code, at), limit);
        if code.verdict() == Verdict::Unusable {
            self.judgement.definition = None;
        }
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool")
            .field("index", &self.index())
            .field("name", &crate::inert::Logged(self.name()))
            .field("verdict", &self.verdict())
            .field("codes", &self.codes().map(Code::as_str).collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
