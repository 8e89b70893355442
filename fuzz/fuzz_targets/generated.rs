//! Generated lists, whose right answer is known.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::intake::generated);
