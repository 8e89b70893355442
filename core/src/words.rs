//! The small enums that reports, policies and lock files spell as one word.

use std::fmt;
use std::str::FromStr;

/// Text that is not the written form of the value asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{found}` is not {expected}")]
pub struct ParseError {
    found: String,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(found: &str, expected: &'static str) -> Self {
        ParseError { found: crate::inert::excerpt(found).into_owned(), expected }
    }
}

/// Implements serde's traits through `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

macro_rules! words {
    ($(
        $(#[$meta:meta])*
        $name:ident, $expected:literal { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)* }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            /// The word that stands for this value in reports and files.
            pub const fn as_str(self) -> &'static str {
                match self { $($name::$variant => $word,)* }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl FromStr for $name {
            type Err = ParseError;

            fn from_str(word: &str) -> Result<Self, ParseError> {
                match word {
                    $($word => Ok($name::$variant),)*
                    _ => Err(ParseError::new(word, $expected)),
                }
            }
        }

        serde_as_text!($name);
    )*};
}

words! {
    /// What may be done with a tool. A worse verdict is greater.
    Verdict, "`usable`, `degraded` or `unusable`" {
        /// Fit for models and people.
        Usable = "usable",
        /// Intake had to guess or cut something out: for people only, unless policy says more.
        Degraded = "degraded",
        /// Hidden, with a record of why.
        Unusable = "unusable",
    }

    /// How much a finding matters. A worse severity is greater.
    Severity, "`cosmetic`, `structural` or `dangerous`" {
        /// Nothing changes in what may be sent, or the intent is beyond doubt.
        Cosmetic = "cosmetic",
        /// Intake had to guess, or dropped a constraint.
        Structural = "structural",
        /// It could hurt a consumer.
        Dangerous = "dangerous",
    }

    /// How much harm a call to a tool could do, judged by its findings, name and annotations.
    Risk, "`low`, `medium` or `high`" {
        /// Nothing suggests that the tool changes anything.
        Low = "low",
        /// The tool seems to create, change or send something.
        Medium = "medium",
        /// The tool seems to destroy, execute or pay, or its definition is hostile.
        High = "high",
    }

    /// How much of a list was read.
    Status, "`ok`, `partial` or `failed`" {
        /// All of it.
        Ok = "ok",
        /// Some entries were read, and others may be missing.
        Partial = "partial",
        /// No entry could be read.
        Failed = "failed",
    }

    /// Which schemas intake admits.
    #[derive(Default)]
    Profile, "`standard` or `strict`" {
        /// Any valid JSON Schema within the limits.
        #[default]
        Standard = "standard",
        /// A small flat dialect, for forms and the least trusted servers.
        Strict = "strict",
    }
}
