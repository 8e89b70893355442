//! The binary, tried from outside.

mod frame;
mod generate;
mod lock;
mod serve;
mod support;
mod trial;
mod validate;
