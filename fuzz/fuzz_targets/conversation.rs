//! A whole conversation between a host, the guard and a scripted server.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::wire::conversation);
