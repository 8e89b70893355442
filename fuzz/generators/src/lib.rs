//! Valid and hostile MCP tool lists for arbitrary and proptest.
