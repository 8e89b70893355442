//! Executable guarantees for any MCP tool-list normaliser.
