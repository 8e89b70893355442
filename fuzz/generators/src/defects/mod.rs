//! The defects, one family to a file.
//!
//! A row is `"name" Verdict ["code"] .options() "meaning" => how it is planted;`. Beside the marks
//! of [`crate::template`], a defect's text may hold:
//!
//! | Mark | Stands for |
//! |---|---|
//! | `<here>` | the value that the finding points at; with no mark, it points at the whole entry |
//! | `<near>` | a value that the finding points at, into, or at an ancestor of |
//! | `<self>` | a reference to the planted subschema itself |

use std::fmt;

use crate::choices::Choices;
use crate::words::{Family, Verdict};

macro_rules! defects {
    ($family:ident: $($name:literal $verdict:ident [$($code:literal)?] $(.$option:ident($($argument:expr)?))*
        $meaning:literal => $plant:expr;)*) => {
        #[allow(unused_imports)]
        use super::{Plant::*, Text::*};

        pub(super) static DEFECTS: &[super::Defect] = &[$(
            super::Defect {
                name: $name,
                family: super::Family::$family,
                meaning: $meaning,
                code: concat!($($code)?),
                verdict: super::Verdict::$verdict,
                marker: None,
                bulk: super::Bulk::Small,
                any_dialect: true,
                plant: $plant,
            }$(.$option($($argument)?))*,
        )*];
    };
}

mod envelope;
mod json;
mod list;
mod names;
mod patterns;
mod references;
mod schema;
pub(crate) mod size;
mod text;

/// A named thing that is wrong with a list, or is legal but trips some readers.
pub struct Defect {
    name: &'static str,
    family: Family,
    meaning: &'static str,
    code: &'static str,
    verdict: Verdict,
    pub(crate) marker: Option<&'static str>,
    pub(crate) bulk: Bulk,
    pub(crate) any_dialect: bool,
    pub(crate) plant: Plant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bulk {
    /// Up to about 20 KB.
    Small,
    /// Up to about 250 KB.
    Large,
    Huge,
}

/// Where a defect goes.
pub(crate) enum Plant {
    /// A subschema of `inputSchema`, at any depth.
    Field(Text),
    /// A string for any of the places that hold prose, without its quotes.
    Prose(Text),
    /// The value of one member of the tool.
    Member(&'static str, Text),
    /// The whole entry.
    Entry(Text),
    /// Another way to write the entry.
    Spelling(fn(&str) -> String),
    /// A second entry of the same name. This one is the defect of the first.
    Rival,
    /// A second entry just like the first. This one is the defect of the second.
    Twin,
    /// What stands around the entries, with a hole for them.
    Frame(Text),
    /// More healthy entries, up to one of these counts.
    Crowd(&'static [usize]),
    /// Padding after the entries, up to one of these sizes.
    Padding(&'static [usize]),
}

pub(crate) enum Text {
    OneOf(&'static [&'static str]),
    Made(fn(&mut Choices<'_>) -> String),
}

impl Text {
    pub(crate) fn choose(&self, choices: &mut Choices<'_>) -> String {
        match self {
            Text::OneOf(variants) => choices.pick(variants).to_owned(),
            Text::Made(make) => make(choices),
        }
    }
}

impl Defect {
    /// Every defect, family by family.
    pub fn all() -> impl Iterator<Item = &'static Defect> {
        Family::ALL.iter().flat_map(|&family| Defect::of(family))
    }

    /// The defect with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<&'static Defect> {
        Defect::all().find(|defect| defect.name == name)
    }

    /// Its name, such as `required-not-array`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its family.
    pub fn family(&self) -> Family {
        self.family
    }

    /// What is planted, in a sentence.
    pub fn meaning(&self) -> &'static str {
        self.meaning
    }

    /// The code of the finding that must follow. `None` if no one finding must, as when the
    /// defect is legal and only awkward.
    pub fn code(&self) -> Option<&'static str> {
        Some(self.code).filter(|code| !code.is_empty())
    }

    /// The verdict that must follow, under the `standard` profile and the default limits.
    ///
    /// For a defect of the list around the entries, `degraded` stands for a partial list and
    /// `unusable` for a failed one.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether [`Generator::small`](crate::Generator::small) may plant it.
    pub fn is_small(&self) -> bool {
        self.bulk <= Bulk::Small
    }

    pub(crate) fn of(family: Family) -> &'static [Defect] {
        match family {
            Family::Json => json::DEFECTS,
            Family::List => list::DEFECTS,
            Family::Envelope => envelope::DEFECTS,
            Family::Schema => schema::DEFECTS,
            Family::References => references::DEFECTS,
            Family::Size => size::DEFECTS,
            Family::Names => names::DEFECTS,
            Family::Patterns => patterns::DEFECTS,
            Family::Text => text::DEFECTS,
        }
    }

    pub(crate) fn is_of_the_list(&self) -> bool {
        matches!(self.plant, Plant::Frame(_) | Plant::Crowd(_) | Plant::Padding(_))
    }

    /// Whether both can be planted in one entry, and still be told apart.
    pub(crate) fn goes_with(&self, other: &Defect) -> bool {
        let takes_all = |defect: &Defect| {
            use Plant::{Entry, Member, Rival, Twin};
            matches!(defect.plant, Entry(_) | Member("inputSchema" | "name", _) | Rival | Twin)
        };
        let share_a_place = match (&self.plant, &other.plant) {
            (Plant::Member(one, _), Plant::Member(other, _)) => one == other,
            (Plant::Spelling(_), Plant::Spelling(_)) => true,
            _ => false,
        };
        let both_fatal = self.verdict.min(other.verdict) == Verdict::Unusable;
        !(takes_all(self) || takes_all(other) || share_a_place || both_fatal)
    }

    /// It is dangerous: no reader may pass `marker` on.
    const fn marked(mut self, marker: &'static str) -> Self {
        self.marker = Some(marker);
        self
    }

    /// It has its meaning only in a schema that declares no dialect.
    const fn undeclared(mut self) -> Self {
        self.any_dialect = false;
        self
    }

    const fn large(mut self) -> Self {
        self.bulk = Bulk::Large;
        self
    }

    const fn huge(mut self) -> Self {
        self.bulk = Bulk::Huge;
        self
    }
}

impl PartialEq for Defect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Defect {}

impl fmt::Debug for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
