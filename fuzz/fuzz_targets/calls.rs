//! Calls and results, against an independent validator.

#![no_main]

toolsieve_fuzz::target!(json: toolsieve_fuzz::registry::calls);
