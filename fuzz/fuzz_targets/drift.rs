//! Lists mutated as JSON, pinned, and changed in known ways.

#![no_main]

toolsieve_fuzz::target!(json: toolsieve_fuzz::registry::drift);
