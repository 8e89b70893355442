//! Lists mutated as JSON, exported to every provider, with calls mapped back.

#![no_main]

toolsieve_fuzz::target!(json: toolsieve_fuzz::registry::export);
