//! The words in which expectations are given.

use std::fmt;

macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            /// Every one, in order.
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            /// The word for it, in lower case.
            pub const fn as_str(self) -> &'static str {
                match self { $($name::$variant => $word,)* }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

words! {
    /// What a reader must make of an entry. Worse is greater.
    Verdict {
        /// Fit for models and people, perhaps after a repair that is beyond doubt.
        Usable "usable",
        /// Kept, but only with a guess or with a part cut out.
        Degraded "degraded",
        /// Not to be kept.
        Unusable "unusable",
    }
}

words! {
    /// What a reader must make of a list as a whole.
    Status {
        /// It can be read to its end.
        Ok "ok",
        /// Some entries can be read, and others may be missing.
        Partial "partial",
        /// No entry can be read.
        Failed "failed",
    }
}

words! {
    /// A group of defects that is switched on or off together.
    Family {
        /// The JSON text of an entry.
        Json "json",
        /// What stands around the entries.
        List "list",
        /// A tool's own members.
        Envelope "envelope",
        /// The shape of a schema.
        Schema "schema",
        /// References and recursion.
        References "references",
        /// Size and depth, at each limit and past it.
        Size "size",
        /// Names of tools and of properties.
        Names "names",
        /// Regular expressions.
        Patterns "patterns",
        /// Text that people and models read.
        Text "text",
    }
}
