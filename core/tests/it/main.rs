//! Core, from outside.

mod call;
mod intake;
mod registry;
