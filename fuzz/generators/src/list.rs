//! A generated list, and what must follow from it.

use std::fmt;
use std::ops::Range;

use arbitrary::{Arbitrary, Unstructured};

use crate::{Defect, Generator, Status, Verdict};

/// The bytes of a `tools/list` result, with what a reader must make of them.
///
/// Expectations hold for toolsieve's `standard` profile with its default limits. `Debug` prints the
/// list one entry to a line, each with what was planted in it.
#[derive(Clone, PartialEq, Eq)]
pub struct List {
    pub(crate) bytes: Vec<u8>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) defect: Option<&'static Defect>,
}

impl List {
    /// The list that [`Generator::new`] makes from `seed`.
    pub fn from_seed(seed: u64) -> List {
        Generator::new().generate(seed)
    }

    /// The list as a server would send it. It need not be JSON, nor UTF-8.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The entries that a reader must report, in order: none past a cut or a limit of the list.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Whether the list can be read to its end.
    pub fn status(&self) -> Status {
        match self.defect.map(Defect::verdict) {
            None | Some(Verdict::Usable) => Status::Ok,
            Some(Verdict::Degraded) => Status::Partial,
            Some(Verdict::Unusable) => Status::Failed,
        }
    }

    /// The code of the finding that says why the status is not [`Status::Ok`].
    pub fn problem(&self) -> Option<&'static str> {
        self.defect?.code()
    }

    /// The defects of the list around the entries.
    pub fn defects(&self) -> &[&'static Defect] {
        self.defect.as_slice()
    }
}

impl<'a> Arbitrary<'a> for List {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Generator::new().arbitrary(input))
    }
}

/// One entry of a [`List`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) span: Range<usize>,
    pub(crate) name: Option<String>,
    pub(crate) planted: Vec<Planted>,
    /// Whether another entry has the same name.
    pub(crate) has_twin: bool,
}

impl Entry {
    /// Where it lies in [`List::bytes`].
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The name that it is sent with, if that is a string.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether it is a valid tool with a name of its own and no defect, which any reader must keep.
    pub fn is_healthy(&self) -> bool {
        self.planted.is_empty() && !self.has_twin
    }

    /// The verdict that must follow: the worst among its defects.
    pub fn verdict(&self) -> Verdict {
        self.planted.iter().map(|planted| planted.defect.verdict()).max().unwrap_or(Verdict::Usable)
    }

    /// The defects in it.
    pub fn planted(&self) -> &[Planted] {
        &self.planted
    }

    /// Text that must be in no string and no key, once decoded, of what is passed on for this entry.
    pub fn markers(&self) -> impl Iterator<Item = &str> {
        self.planted.iter().filter_map(Planted::marker)
    }
}

/// A defect in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Planted {
    pub(crate) defect: &'static Defect,
    pub(crate) pointer: String,
    pub(crate) reported: Reported,
    /// Whether a fatal defect shares the entry, so that a reader need not get this far.
    pub(crate) masked: bool,
}

/// Where a defect's finding points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reported {
    There,
    /// There, inside, or at an ancestor: a loop has no first reference.
    Nearby,
    AtTheEntry,
}

impl Planted {
    /// What was planted.
    pub fn defect(&self) -> &'static Defect {
        self.defect
    }

    /// Where it was planted, as a JSON pointer into the entry.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// The code of the finding that must follow.
    ///
    /// `None` if the defect has no code, or if a fatal defect in the same entry may mask it.
    pub fn code(&self) -> Option<&'static str> {
        self.defect.code().filter(|_| !self.masked)
    }

    /// Whether a finding with this pointer stands in the right place.
    ///
    /// Mostly that is [`pointer`](Self::pointer) itself. A fault of JSON, depth or size is reported
    /// for the whole entry, and one with no single place, such as a loop, anywhere along it.
    pub fn is_at(&self, pointer: &str) -> bool {
        let within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        match self.reported {
            Reported::There => pointer == self.pointer,
            Reported::Nearby => within(pointer, &self.pointer) || within(&self.pointer, pointer),
            Reported::AtTheEntry => pointer.is_empty(),
        }
    }

    /// If the defect is dangerous, text of it that must not be passed on.
    pub fn marker(&self) -> Option<&str> {
        self.defect.marker
    }
}

const SHOWN_ENTRIES: usize = 20;
const SHOWN_BYTES: usize = 2_000;

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of {} bytes, {}", self.bytes.len(), self.status())?;
        if let Some(defect) = self.defect {
            write!(f, ", with {}", defect.name())?;
        }
        let (Some(first), Some(last)) = (self.entries.first(), self.entries.last()) else {
            return show_line(f, "", &self.bytes);
        };
        show_line(f, "", &self.bytes[..first.span.start])?;
        for entry in self.entries.iter().take(SHOWN_ENTRIES) {
            for Planted { defect, pointer, .. } in &entry.planted {
                write!(f, "\n  // {} at {pointer:?}: {}", defect.name(), defect.verdict())?;
            }
            show_line(f, "  ", &self.bytes[entry.span()])?;
        }
        if self.entries.len() > SHOWN_ENTRIES {
            write!(f, "\n  // and {} more entries", self.entries.len() - SHOWN_ENTRIES)?;
        }
        show_line(f, "", &self.bytes[last.span.end..])
    }
}

/// Writes bytes on a line of their own, with nothing in it that a terminal would act on or hide.
fn show_line(f: &mut fmt::Formatter<'_>, indent: &str, bytes: &[u8]) -> fmt::Result {
    write!(f, "\n{indent}")?;
    let (shown, left_out) = bytes.split_at(bytes.len().min(SHOWN_BYTES));
    for chunk in shown.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\'' | '\\' => write!(f, "{character}")?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        write!(f, "{}", chunk.invalid().escape_ascii())?;
    }
    match left_out.len() {
        0 => Ok(()),
        more => write!(f, " // and {more} more bytes"),
    }
}
