//! What a row of the table of faults holds, and what follows from it.

pub(super) mod spoil;
mod table;

use std::fmt;
use std::str::FromStr;

pub use self::table::Fault;
use super::list::{Next, Place};
use super::protocol::Delivery;

/// What a fault does.
pub(super) enum Effect {
    /// Edits the result of a call.
    Spoil(spoil::Edit),
    /// Holds the true answer back for a while.
    Delay,
    /// Decides what is sent, given the request's id and a way to write the answer under any id.
    Deliver(fn(&[u8], Respond) -> Delivery),
    /// Gives a page another cursor than its own, or leaves it alone.
    Cursor(fn(Place) -> Option<Next>),
}

type Respond<'a> = &'a dyn Fn(&[u8]) -> Vec<u8>;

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
    ($($variant:ident $name:literal $meaning:literal => $effect:expr;)*) => {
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

            /// What the client receives, in a sentence.
            pub const fn meaning(self) -> &'static str {
                match self { $(Fault::$variant => $meaning,)* }
            }

            pub(in crate::serve) const fn effect(self) -> super::Effect {
                match self { $(Fault::$variant => $effect,)* }
            }
        }
    };
}
use faults;

impl Fault {
    /// What the fault spoils.
    pub const fn layer(self) -> Layer {
        match self.effect() {
            Effect::Spoil(_) | Effect::Delay => Layer::Result,
            Effect::Deliver(_) => Layer::Transport,
            Effect::Cursor(_) => Layer::Paging,
        }
    }

    /// Whether a listing that it always strikes never ends, so that a client must give up.
    pub fn is_endless(self) -> bool {
        matches!(self.next(Place { index: 1, is_last: true }), Some(Next::Page(_)))
    }

    pub(super) fn delays(self) -> bool {
        matches!(self.effect(), Effect::Delay)
    }

    /// The cursor that it puts on a page, if any.
    pub(super) fn next(self, place: Place) -> Option<Next> {
        if let Effect::Cursor(next) = self.effect() { next(place) } else { None }
    }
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
