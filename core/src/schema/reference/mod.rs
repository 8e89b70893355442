//! References: resolved against the schema as it was sent, judged as a graph, and written back as
//! plain pointers. None is ever expanded.
//!
//! A target that will not be in the cleaned schema, or that means something else for this
//! reference's dynamic scope, is copied, normalised, and added to the root's `$defs`.

mod adjacency;
mod components;
mod cost;
mod lookup;
mod resolve;
mod resources;
mod rewrite;
mod scopes;

pub(super) use adjacency::Adjacency;
pub(super) use cost::check_cost;
pub(super) use resolve::resolve;
pub(super) use rewrite::rewrite;
