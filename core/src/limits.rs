//! The one table of limits.

use std::fmt;

macro_rules! limits {
    ($($variant:ident $name:literal = $default:expr, at most $ceiling:expr, $meaning:literal;)*) => {
        /// One configurable limit of intake.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[doc = $meaning] $variant,)*
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Limit] = &[$(Limit::$variant,)*];

            /// The limit's name in policy files and findings.
            pub const fn name(self) -> &'static str {
                match self { $(Limit::$variant => $name,)* }
            }

            /// What the limit counts.
            pub const fn meaning(self) -> &'static str {
                match self { $(Limit::$variant => $meaning,)* }
            }

            /// The value that holds unless another is set.
            pub const fn default_value(self) -> usize {
                match self { $(Limit::$variant => $default,)* }
            }

            /// The highest value that can be set.
            pub const fn ceiling(self) -> usize {
                match self { $(Limit::$variant => $ceiling,)* }
            }
        }
    };
}

const MIB: usize = 1 << 20;
/// Keeps every offset and count within 32 bits.
const HUGE: usize = 1 << 30;

limits! {
    ListBytes "list_bytes" = 16 * MIB, at most HUGE, "Bytes of a list, over all its pages.";
    Tools "tools" = 10_000, at most HUGE, "Entries of a list, over all its pages.";
    ToolBytes "tool_bytes" = MIB, at most 64 * MIB, "Bytes of one tool as compact JSON, before and after repair.";
    // The ceiling is what serde_json parses, and what fits the promised stack.
    Depth "depth" = 64, at most 120, "Nested arrays and objects in one tool, itself included, before and after repair.";
    NameChars "name_chars" = 255, at most HUGE, "Characters of a tool's name.";
    Properties "properties" = 1_000, at most HUGE, "Entries of one `properties`.";
    ExpandedSchemas "expanded_schemas" = 500_000, at most HUGE, "Subschemas that a schema stands for once its references are followed, recursion counted once.";
    ReferenceChain "reference_chain" = 128, at most HUGE, "References that apply in a row to one value.";
    EnumMembers "enum_members" = 5_000, at most HUGE, "Members of one `enum`.";
    ValueChars "value_chars" = 2_000, at most HUGE, "Characters of a pattern, an enum member or a constant.";
    ProseChars "prose_chars" = 32_000, at most HUGE, "Characters of a description, a title or a comment.";
    ExampleBytes "example_bytes" = 16 * 1024, at most HUGE, "Bytes of a default or an example, as compact JSON.";
    Findings "findings" = 100, at most HUGE, "Findings listed for one tool. The rest are counted, and still decide the verdict.";
}

impl Limit {
    /// The limit with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Limit> {
        Limit::ALL.iter().copied().find(|limit| limit.name() == name)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A value for each [`Limit`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits([usize; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Limits(std::array::from_fn(|index| Limit::ALL[index].default_value()))
    }
}

impl Limits {
    /// The value of `limit`.
    pub fn get(&self, limit: Limit) -> usize {
        self.0[limit as usize]
    }

    /// Sets `limit` to `value`, or to its [`ceiling`](Limit::ceiling) if that is lower.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: usize) -> Self {
        self.0[limit as usize] = value.min(limit.ceiling());
        self
    }
}
