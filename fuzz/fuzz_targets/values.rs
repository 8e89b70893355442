//! Everyday values and generated strings, checked against patterns.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::outside::values);
