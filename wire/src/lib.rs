//! MCP over tokio: a defensive client, a guard and a fault server.

pub mod files;
pub mod lock_file;
mod raw;
mod revision;
pub mod rpc;
pub mod serve;

pub use revision::Revision;
