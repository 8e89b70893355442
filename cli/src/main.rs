//! Checks, guards and stress-tests MCP tool lists.

fn main() {}
