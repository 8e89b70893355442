//! Lists whose cost to pin, compare and compile is weighed.

#![no_main]

toolsieve_fuzz::target!(json: toolsieve_fuzz::outside::proportion);
