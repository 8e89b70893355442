//! Histories of refreshes, approvals and restarts, against a model.

#![no_main]

toolsieve_fuzz::target!(toolsieve_fuzz::registry::governed);
