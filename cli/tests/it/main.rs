//! The binary, tried from outside.

mod frame;
mod serve;
mod support;
