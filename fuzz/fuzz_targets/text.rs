//! Valid tools with ignorable characters and reserved words spliced in.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::outside::text);
