//! Valid and hostile MCP tool lists, and a shrinker for JSON.

mod shrink;

pub use shrink::places::{Place, places};
pub use shrink::shrink;
