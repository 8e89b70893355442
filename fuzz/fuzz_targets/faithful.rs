//! Valid schemas, with values that fit and that just miss.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::intake::faithful);
