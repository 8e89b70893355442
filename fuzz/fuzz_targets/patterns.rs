//! Small patterns, whose ways to match are counted.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::intake::patterns);
