//! The ways in which a subject can fail.

/// The first step of a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It throws.
    Raised,
    /// Its process ends.
    Crashed,
    /// It gives no answer in time.
    Hung,
    /// Its time, memory or output is out of proportion.
    Grew,
    /// Its output is no schema, or has a reference that leads nowhere.
    Invalid,
    /// It refuses a value that the original accepts.
    Narrowed,
    /// It accepts a value that the original refuses.
    Loosened,
    /// The provider would refuse its output.
    RefusedByProvider,
    /// A valid call does not come out as it went in.
    Altered,
    /// It breaks a [`Promise`](super::Promise).
    Lost,
}

impl Kind {
    /// Every kind with its name in flags and causes, in the order of their declaration.
    #[rustfmt::skip]
    pub const ALL: [(Kind, &str); 10] = [
        (Kind::Raised, "raised"), (Kind::Crashed, "crashed"), (Kind::Hung, "hung"), (Kind::Grew, "grew"),
        (Kind::Invalid, "invalid"), (Kind::Narrowed, "narrowed"), (Kind::Loosened, "loosened"),
        (Kind::RefusedByProvider, "refused-by-provider"), (Kind::Altered, "altered"), (Kind::Lost, "lost"),
    ];

    /// Its name in flags and causes.
    pub const fn name(self) -> &'static str {
        Kind::ALL[self as usize].1
    }

    /// The kind with this name.
    pub fn of(name: &str) -> Option<Kind> {
        Kind::ALL.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    /// Whether meeting it takes seconds, or a new process. No input excuses these.
    pub fn is_costly(self) -> bool {
        matches!(self, Kind::Crashed | Kind::Hung | Kind::Grew)
    }
}
