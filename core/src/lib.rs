//! Intake for MCP tool lists: keeps every good tool and says what is wrong with the others.
