//! MCP over tokio: a defensive client, a guard and a fault server.

mod raw;
mod revision;
pub mod rpc;
pub mod serve;

pub use revision::Revision;
