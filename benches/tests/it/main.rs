//! The benches measure what their names say.

mod families;
mod recipes;
