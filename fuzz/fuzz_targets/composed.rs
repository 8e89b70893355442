//! Small composed schemas, each of which is called and exported.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::registry::composed);
