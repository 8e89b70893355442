//! Histories of refreshes, approvals and restarts, against a model.

#![no_main]

toolsieve_fuzz::target!(choices: toolsieve_fuzz::registry::governed);
