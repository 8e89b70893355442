//! The bound on a check.
//!
//! A validator cannot be stopped once it runs, so its work is counted beforehand, in steps of
//! about a nanosecond. The count is that of an evaluator that never stops early and remembers
//! nothing, so it does not depend on the validator's shortcuts.
//!
//! [`graph`] prices each subschema, and [`walk`] adds the prices up for one value. A pattern is
//! metered as it runs, or else priced by [`estimate`]. [`ceiling`] proves for most schemas that no
//! value can pass the bound, so that their checks skip the walk.

pub(super) mod ceiling;
pub(super) mod estimate;
pub(super) mod graph;
pub(super) mod price;
pub(super) mod size;
pub(super) mod tags;
pub(super) mod walk;

/// Steps that a check may take beyond [`Bound::CheckSteps`] for each value in what it checks.
const STEPS_PER_VALUE: u64 = 600;
/// The same for each byte of a string or a key.
pub(super) const STEPS_PER_BYTE: u64 = 100;

/// A limit on the work of one check. Past it the value is refused, and the problem names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// Steps to compile one schema, its patterns included.
    CompileSteps,
    /// Steps of one check, plus 600 for each value in it and 100 for each byte of its strings.
    CheckSteps,
    /// Subschemas that apply one inside the other during a check.
    CheckDepth,
    /// Times that one match of a pattern with a back-reference may backtrack.
    Backtracks,
    /// Values in the arguments or in `structuredContent`.
    Values,
    /// Nested arrays and objects in the arguments or in `structuredContent`.
    ValueDepth,
}

impl Bound {
    /// Every bound.
    pub const ALL: &[Bound] = &[
        Bound::CompileSteps,
        Bound::CheckSteps,
        Bound::CheckDepth,
        Bound::Backtracks,
        Bound::Values,
        Bound::ValueDepth,
    ];

    const fn row(self) -> (&'static str, u64, &'static str) {
        match self {
            Bound::CompileSteps => (
                "compile_steps",
                50_000_000,
                "the schema or its patterns are too costly to compile; only the server can fix this",
            ),
            Bound::CheckSteps => (
                "check_steps",
                10_000_000,
                "this value is too costly to check against this schema; a smaller or flatter one may pass",
            ),
            Bound::CheckDepth => (
                "check_depth",
                1_000,
                "the schema applies too many levels to this value; a flatter one may pass",
            ),
            Bound::Backtracks => (
                "backtracks",
                1_000,
                "a pattern backtracks too often on a string; a shorter one may pass",
            ),
            Bound::Values => ("values", 1_000_000, "there are too many values to check"),
            // One less than serde_json reads, so that the refusal has a name.
            Bound::ValueDepth => ("value_depth", 126, "the value nests too deep to check"),
        }
    }

    /// The name that problems give.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// How much it allows.
    pub const fn value(self) -> u64 {
        self.row().1
    }

    pub(super) fn admit(self, amount: u64) -> Result<(), Bound> {
        if amount <= self.value() { Ok(()) } else { Err(self) }
    }

    pub(super) fn refusal(self) -> String {
        let (name, value, words) = self.row();
        format!("past the bound `{name}` ({value}): {words}")
    }
}

/// What compiling one schema takes.
#[derive(Default)]
pub(super) struct CompileBudget {
    steps: u64,
    /// About the bytes that the compiled schema holds.
    pub(super) bytes: u64,
}

impl CompileBudget {
    pub(super) fn spend(&mut self, steps: u64) -> Result<(), Bound> {
        self.steps = self.steps.saturating_add(steps);
        Bound::CompileSteps.admit(self.steps)
    }

    pub(super) fn hold(&mut self, bytes: u64) {
        self.bytes = self.bytes.saturating_add(bytes);
    }
}
