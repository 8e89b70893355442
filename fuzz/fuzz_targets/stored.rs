//! Policy and lock files.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::registry::stored);
