//! Core, from outside.

mod call;
mod registry;
