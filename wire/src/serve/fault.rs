//! The table of faults.

use std::fmt;
use std::str::FromStr;

/// What a fault spoils.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// The result of a call.
    Result,
    /// The message that carries the answer to a call or to a listing.
    Transport,
    /// The cursors of a listing.
    Paging,
}

impl Layer {
    /// The layer as a lower-case word.
    pub const fn as_str(self) -> &'static str {
        match self {
            Layer::Result => "result",
            Layer::Transport => "transport",
            Layer::Paging => "paging",
        }
    }
}

macro_rules! faults {
    ($($variant:ident $name:literal $layer:ident $meaning:literal;)*) => {
        /// Something that the fault server does wrong on purpose.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Fault {
            $(#[doc = $meaning] $variant,)*
        }

        impl Fault {
            /// Every fault.
            pub const ALL: &[Fault] = &[$(Fault::$variant),*];

            /// The name used in profiles, journals and flags.
            pub const fn name(self) -> &'static str {
                match self { $(Fault::$variant => $name,)* }
            }

            /// What the fault spoils.
            pub const fn layer(self) -> Layer {
                match self { $(Fault::$variant => Layer::$layer,)* }
            }

            /// What the client receives, in a sentence.
            pub const fn meaning(self) -> &'static str {
                match self { $(Fault::$variant => $meaning,)* }
            }
        }
    };
}

faults! {
    Error "error" Result
        "A tool error (`isError`) takes the place of the result.";
    Empty "empty" Result
        "The result has no content, and no `structuredContent`.";
    Latency "latency" Result
        "The true answer comes late: by a second, unless the profile says otherwise.";
    Truncate "truncate" Result
        "Each text stops halfway, and `structuredContent` is dropped.";
    SchemaTypeSwap "schema-type-swap" Result
        "One field of `structuredContent` changes its type: a number becomes a string.";
    SchemaDropRequired "schema-drop-required" Result
        "One required field of `structuredContent` is left out.";
    SchemaWrongContainer "schema-wrong-container" Result
        "`structuredContent` is wrapped in an array; one that was an array, in an object.";
    CorruptPlausible "corrupt-plausible" Result
        "A neighbour's row comes under the requested id. Text and `structuredContent` agree.";
    CorruptGeneric "corrupt-generic" Result
        "The numbers in the text and in `structuredContent` are altered apart, and disagree.";

    Noise "noise" Transport
        "A banner and a line of a JSON log come before the true answer.";
    Cut "cut" Transport
        "The message stops halfway.";
    WrongId "wrong-id" Transport
        "The answer bears an id that the client did not use.";
    Hang "hang" Transport
        "The request is never answered. Others still are.";
    Exit "exit" Transport
        "The server exits without answering.";

    CursorEmpty "cursor-empty" Paging
        "The cursor of the second page is the empty string, which a client must follow.";
    CursorNull "cursor-null" Paging
        "The last page has a `nextCursor` of null.";
    CursorRepeat "cursor-repeat" Paging
        "A page's cursor leads back to the same page.";
    CursorEndless "cursor-endless" Paging
        "After the last tool come empty pages for ever, each with a new cursor.";
}

/// A name that no fault has.
#[derive(Debug, thiserror::Error)]
#[error("no fault is named {0:?}; the faults are {names}", names = names())]
pub struct UnknownFault(String);

fn names() -> String {
    Fault::ALL.iter().map(|fault| fault.name()).collect::<Vec<_>>().join(", ")
}

impl FromStr for Fault {
    type Err = UnknownFault;

    fn from_str(name: &str) -> Result<Fault, UnknownFault> {
        let known = Fault::ALL.iter().find(|fault| fault.name() == name);
        known.copied().ok_or_else(|| UnknownFault(name.to_owned()))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
