//! The binary, tried from outside.

mod frame;
mod support;
