//! Generated tools among strange neighbours.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::intake::isolation);
