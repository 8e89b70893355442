//! Policy and lock files.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::registry::stored);
