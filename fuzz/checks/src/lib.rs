//! Oracles for toolsieve's own calls, exports, patterns and registry. They are of no use to anyone
//! else's code, so this crate is not published.

pub mod calls;
pub mod choices;
pub mod drift;
pub mod governed;
pub mod patterns;
pub mod portable;
pub mod proportion;
pub mod reports;
pub mod spliced;
pub mod stored;
