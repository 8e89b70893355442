//! Streams, cut into lines, events and messages.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::wire::framing);
