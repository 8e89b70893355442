//! Histories of guards, their hosts, their servers and their lock, against a model.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::wire::guarded);
