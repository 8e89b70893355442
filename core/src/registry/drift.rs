//! How a server's tools differ from what they were.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use serde::Serialize;

use super::fields::{self, Differences, MAX_LISTED};
use super::server::Holders;
use crate::call::quote;
use crate::fingerprint::canonical_form;
use crate::inert::Logged;
use crate::{Code, Definition, Fingerprint, Status, Tool, ToolList, Verdict};

/// A size has exploded when it has grown by this factor and by this many bytes.
const EXPLOSION: (usize, usize) = (3, 1024);

/// What happened to a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The name is new.
    Added,
    /// The name is gone.
    Removed,
    /// The fingerprint is another, or the verdict is worse.
    Changed,
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
        })
    }
}

/// A change that can break a caller or mislead a model. A field is an argument, or a path into one
/// such as `filter.tags[].name`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A field is required now, and was not.
    #[non_exhaustive]
    RequiredFieldAdded {
        /// The field.
        field: String,
    },
    /// A field is gone.
    #[non_exhaustive]
    FieldRemoved {
        /// The field.
        field: String,
    },
    /// A description is another.
    #[non_exhaustive]
    DescriptionChanged {
        /// The field that it describes, or `None` for the tool.
        field: Option<String>,
    },
    /// The tool has at least tripled, and grown by 1 KiB.
    #[non_exhaustive]
    SizeExploded {
        /// Its bytes as compact JSON, before.
        from: usize,
        /// The same, now.
        to: usize,
    },
    /// A schema has a new keyword that intake does not know.
    #[non_exhaustive]
    UnknownKeyword {
        /// Its place in the tool.
        pointer: String,
    },
    /// It was usable, and is degraded.
    BecameDegraded,
    /// It could be used, and is unusable. On a trusted server the last good definition stands in.
    BecameUnusable,
    /// The list has a new entry that holds no name: it has none that can be read, or another entry
    /// holds it. Other clients may read it as a tool all the same.
    EntryAdded,
}

impl Event {
    /// The stable code.
    pub const fn code(&self) -> &'static str {
        match self {
            Event::RequiredFieldAdded { .. } => "required-field-added",
            Event::FieldRemoved { .. } => "field-removed",
            Event::DescriptionChanged { .. } => "description-changed",
            Event::SizeExploded { .. } => "size-exploded",
            Event::UnknownKeyword { .. } => "unknown-keyword-appeared",
            Event::BecameDegraded => "became-degraded",
            Event::BecameUnusable => "became-unusable",
            Event::EntryAdded => "entry-added",
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Event::RequiredFieldAdded { field } => {
                write!(f, "required field added: {}", quote(field))
            }
            Event::FieldRemoved { field } => write!(f, "field removed: {}", quote(field)),
            Event::DescriptionChanged { field: None } => f.write_str("description changed"),
            Event::DescriptionChanged { field: Some(field) } => {
                write!(f, "description changed: {}", quote(field))
            }
            Event::SizeExploded { from, to } => {
                write!(f, "size exploded: from {from} to {to} bytes")
            }
            Event::UnknownKeyword { pointer } => {
                write!(f, "unknown keyword appeared: {}", quote(pointer))
            }
            Event::BecameDegraded => f.write_str("was usable, became degraded"),
            Event::BecameUnusable => f.write_str("became unusable"),
            Event::EntryAdded => f.write_str("an entry without a name of its own was added"),
        }
    }
}

impl Serialize for Event {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("code", self.code()), ("message", &self.to_string())])
    }
}

/// One tool that was added, removed or changed. It displays as one line for a person.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    name: String,
    kind: ChangeKind,
    before: Option<Fingerprint>,
    after: Option<Fingerprint>,
    events: Vec<Event>,
}

impl Change {
    /// The tool's name. It is empty for an entry that has none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What happened to it.
    pub fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// Its fingerprint before, unless it was added.
    pub fn before(&self) -> Option<Fingerprint> {
        self.before
    }

    /// Its fingerprint now, unless it was removed.
    pub fn after(&self) -> Option<Fingerprint> {
        self.after
    }

    /// What stands out about a changed tool. It can have changed without any.
    pub fn events(&self) -> &[Event] {
        &self.events
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change")
            .field("name", &Logged(&self.name))
            .field("kind", &self.kind)
            .field("before", &self.before)
            .field("after", &self.after)
            .field("events", &Logged(&self.events))
            .finish()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, quote(&self.name))?;
        let events: Vec<String> = self.events.iter().map(Event::to_string).collect();
        if events.is_empty() { Ok(()) } else { write!(f, " ({})", events.join("; ")) }
    }
}

/// A tool as it was.
#[derive(Clone, Copy)]
pub(super) struct State<'t> {
    pub(super) fingerprint: Fingerprint,
    pub(super) verdict: Verdict,
    /// A lock keeps no text of an unusable tool.
    pub(super) tool: Option<&'t Tool>,
}

impl<'t> State<'t> {
    pub(super) fn of(tool: &'t Tool) -> State<'t> {
        State { fingerprint: tool.fingerprint(), verdict: tool.verdict(), tool: Some(tool) }
    }
}

/// The entries that hold no name, and are no copy of the tool that holds theirs.
pub(super) fn strays<'t>(
    tools: &'t [Tool],
    holders: &Holders<'_>,
) -> impl Iterator<Item = &'t Tool> {
    let is_held = |tool: &Tool| {
        let holder = tool.name().and_then(|name| holders.get(name));
        holder
            .is_some_and(|it| it.index() == tool.index() || it.fingerprint() == tool.fingerprint())
    };
    let has_any = holders.len() < tools.len();
    tools.iter().filter(move |tool| has_any && !is_held(tool))
}

/// The changes from `before` to `list`, by name. `known_strays` are the [`strays`] of before,
/// and `after` the holders of the names in `list`.
pub(super) fn between<'t>(
    before: impl Iterator<Item = (&'t str, State<'t>)>,
    known_strays: &BTreeSet<Fingerprint>,
    list: &ToolList,
    after: &Holders<'_>,
) -> Vec<Change> {
    let mut before: Vec<_> = before.collect();
    before.sort_unstable_by_key(|&(name, _)| name);
    let (mut olds, mut news) = (before.iter().peekable(), after.iter().peekable());
    let by_name = std::iter::from_fn(|| {
        let next = [olds.peek().map(|old| old.0), news.peek().map(|new| *new.0)];
        let name = next.into_iter().flatten().min()?;
        let (old, new) = (olds.next_if(|old| old.0 == name), news.next_if(|new| *new.0 == name));
        Some((name, old.map(|old| &old.1), new.map(|new| *new.1)))
    });
    let new_strays: Vec<&Tool> = strays(list.tools(), after)
        .filter(|stray| !known_strays.contains(&stray.fingerprint()))
        .collect();
    let claimed: BTreeSet<&str> = new_strays.iter().filter_map(|stray| stray.name()).collect();
    let change = |(name, old, new): (&str, Option<&State<'_>>, Option<&Tool>)| {
        let (kind, events) = match (old, new) {
            (None, _) => (ChangeKind::Added, Vec::new()),
            (_, None) if list.status() == Status::Ok => (ChangeKind::Removed, Vec::new()),
            (Some(old), Some(new))
                if old.fingerprint != new.fingerprint() || old.verdict < new.verdict() =>
            {
                (ChangeKind::Changed, events(old, new))
            }
            _ if claimed.contains(name) => (ChangeKind::Changed, vec![Event::EntryAdded]),
            _ => return None,
        };
        let (before, after) = (old.map(|old| old.fingerprint), new.map(|new| new.fingerprint()));
        Some(Change { name: name.to_owned(), kind, before, after, events })
    };
    let nameless = new_strays.iter().filter(|stray| stray.name().is_none()).map(|stray| Change {
        name: String::new(),
        kind: ChangeKind::Added,
        before: None,
        after: Some(stray.fingerprint()),
        events: vec![Event::EntryAdded],
    });
    by_name.filter_map(change).chain(nameless).collect()
}

fn events(before: &State<'_>, new: &Tool) -> Vec<Event> {
    let mut events = Vec::new();
    // A lock could not say more of an unusable tool, and a refresh gives the same answer.
    if let Some(old) = before.tool.filter(|_| before.verdict != Verdict::Unusable) {
        if let (Some(old), Some(new)) = (old.definition(), new.definition()) {
            events = definition_events(old, new);
        }
        events.extend(explosion(old, new));
        events.extend(unknown_keywords(old, new).map(|pointer| Event::UnknownKeyword { pointer }));
    }
    events.extend(match new.verdict() {
        Verdict::Degraded if before.verdict == Verdict::Usable => Some(Event::BecameDegraded),
        Verdict::Unusable if before.verdict != Verdict::Unusable => Some(Event::BecameUnusable),
        _ => None,
    });
    events
}

fn definition_events(old: &Definition, new: &Definition) -> Vec<Event> {
    const COMPARED: [&str; 2] = ["inputSchema", "description"];
    let mut fields = Differences::default();
    let (old_members, new_members) = (old.members(COMPARED), new.members(COMPARED));
    let [has_other_input, is_reworded] = [0, 1].map(|at| old_members[at] != new_members[at]);
    if has_other_input {
        let bytes = old.as_json().len() + new.as_json().len();
        fields = fields::compare(&old.model().input, &new.model().input, bytes);
    }
    let Differences { newly_required, removed, reworded } = fields;
    let required = newly_required.into_iter().map(|field| Event::RequiredFieldAdded { field });
    let removed = removed.into_iter().map(|field| Event::FieldRemoved { field });
    let own = is_reworded.then_some(None);
    let reworded = own.into_iter().chain(reworded.into_iter().map(Some));
    required
        .chain(removed)
        .chain(reworded.map(|field| Event::DescriptionChanged { field }))
        .collect()
}

fn explosion(old: &Tool, new: &Tool) -> Option<Event> {
    if new.raw().len() < EXPLOSION.1 {
        return None;
    }
    // Spacing and escapes add nothing to a size. Most changes are told apart without working it out.
    let slack =
        |byte: &u8| usize::from(byte.is_ascii_whitespace()) + 5 * usize::from(*byte == b'\\');
    let at_least = old.raw().len().saturating_sub(old.raw().iter().map(slack).sum());
    let size = |tool: &Tool| canonical_form(tool.raw()).len();
    let has_exploded =
        |from: usize, to: usize| to >= from * EXPLOSION.0 && to >= from + EXPLOSION.1;
    let from = has_exploded(at_least, new.raw().len()).then(|| size(old))?;
    let to = has_exploded(from, new.raw().len()).then(|| size(new))?;
    has_exploded(from, to).then_some(Event::SizeExploded { from, to })
}

/// The places of the unknown keywords that `old` did not have.
fn unknown_keywords(old: &Tool, new: &Tool) -> impl Iterator<Item = String> {
    let mut places = new.places_of(Code::KeywordUnknown);
    if !places.is_empty() {
        let known = old.places_of(Code::KeywordUnknown);
        let known: HashSet<&String> = known.iter().collect();
        places.retain(|place| !known.contains(place));
        places.sort_unstable();
        places.dedup();
    }
    places.into_iter().take(MAX_LISTED)
}
