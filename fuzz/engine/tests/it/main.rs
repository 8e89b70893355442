//! The engine, from outside.

#[cfg(unix)]
mod adapter;
mod memory;
mod report;
mod shrink;
