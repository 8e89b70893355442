//! The binary, tried from outside.

mod frame;
mod generate;
mod serve;
mod support;
mod trial;
