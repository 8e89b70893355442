//! Generated tools among strange neighbours.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::intake::isolation);
