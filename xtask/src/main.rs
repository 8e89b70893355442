//! The workbench's commands.

fn main() {}
