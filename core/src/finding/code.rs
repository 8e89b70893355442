//! What a row of the findings table holds, and what follows from it.

use std::fmt;
use std::str::FromStr;

use super::Code;
use crate::words::serde_as_text;
use crate::{Limit, ParseError, Severity, Verdict};

/// When a finding can arise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// About a list as a whole.
    List,
    /// About a list that comes in pages.
    Paging,
    /// About one tool, with the default settings.
    Tool,
    /// About one tool, with a setting that is off by default.
    Policy,
    /// About one tool, in the `strict` profile.
    Strict,
    /// About a tool's export to a provider.
    Export,
    /// About the checks of a tool's calls and results.
    Call,
}

/// What intake does about a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// The schema accepts the same values as before.
    Cosmetic,
    /// The intent is beyond doubt, but a validator now accepts other values.
    Repair,
    /// A guess, or a lost constraint.
    Structural,
    /// Dangerous, and removed.
    CutOut,
    /// Dangerous, and cannot be removed.
    Fatal,
}

pub(super) struct Row {
    pub(super) code: &'static str,
    pub(super) stage: Stage,
    pub(super) effect: Effect,
    pub(super) limit: Option<Limit>,
    pub(super) message: &'static str,
    pub(super) meaning: &'static str,
    pub(super) fix: &'static str,
}

macro_rules! codes {
    ($(
        $variant:ident $code:literal $stage:ident $effect:ident $([$limit:ident])?
        $message:literal $meaning:literal $fix:literal;
    )*) => {
        /// The stable name of a kind of finding. Store it as text: the numbering may change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $code, "`: ", $meaning)] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant,)*];
        }

        pub(super) static ROWS: [super::code::Row; Code::ALL.len()] = [$(super::code::Row {
            code: $code,
            stage: super::code::Stage::$stage,
            effect: super::code::Effect::$effect,
            limit: codes!(@limit $($limit)?),
            message: $message,
            meaning: $meaning,
            fix: $fix,
        },)*];
    };
    (@limit) => { None };
    (@limit $limit:ident) => { Some(crate::Limit::$limit) };
}
pub(super) use codes;

impl Code {
    pub(super) fn row(self) -> &'static Row {
        &super::table::ROWS[self as usize]
    }

    /// The code as it is written, such as `required-not-array`.
    pub fn as_str(self) -> &'static str {
        self.row().code
    }

    /// How much a finding with this code matters.
    pub fn severity(self) -> Severity {
        match self.row().effect {
            Effect::Cosmetic | Effect::Repair => Severity::Cosmetic,
            Effect::Structural => Severity::Structural,
            Effect::CutOut | Effect::Fatal => Severity::Dangerous,
        }
    }

    /// The best verdict that a tool with this finding can have.
    pub fn verdict(self) -> Verdict {
        match self.row().effect {
            Effect::Cosmetic | Effect::Repair => Verdict::Usable,
            Effect::Structural | Effect::CutOut => Verdict::Degraded,
            Effect::Fatal => Verdict::Unusable,
        }
    }

    /// Whether this is a cosmetic repair after which a validator may accept other values.
    pub fn changes_values(self) -> bool {
        self.row().effect == Effect::Repair
    }

    /// Whether something dangerous was removed, and the rest of the tool kept.
    pub(crate) fn cuts_out(self) -> bool {
        self.row().effect == Effect::CutOut
    }

    /// When the finding can arise.
    pub fn stage(self) -> Stage {
        self.row().stage
    }

    /// The limit that was passed, if the finding is about one.
    pub fn limit(self) -> Option<Limit> {
        self.row().limit
    }

    /// What the finding means, and what intake does about it.
    pub fn meaning(self) -> &'static str {
        self.row().meaning
    }

    /// What the server's author should do.
    pub fn fix(self) -> &'static str {
        self.row().fix
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Code {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = Code::ALL.iter().copied().find(|code| code.as_str() == text);
        found.ok_or_else(|| ParseError::new(text, "a finding code"))
    }
}

serde_as_text!(Code);

/// A set of codes.
#[derive(Clone, Copy, Default)]
pub(crate) struct CodeSet([u64; 2]);

const _: () = assert!(Code::ALL.len() <= u128::BITS as usize);

impl CodeSet {
    /// Returns whether `code` is new.
    pub(crate) fn insert(&mut self, code: Code) -> bool {
        let new = !self.contains(code);
        self.0[code as usize / 64] |= 1 << (code as u32 % 64);
        new
    }

    pub(crate) fn contains(&self, code: Code) -> bool {
        self.0[code as usize / 64] >> (code as u32 % 64) & 1 == 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Code> {
        let mut rest = u128::from(self.0[1]) << 64 | u128::from(self.0[0]);
        std::iter::from_fn(move || {
            let code = Code::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(*code)
        })
    }
}
