//! Core, from outside.

mod call;
mod export;
mod intake;
mod registry;
