//! Named MCP tool lists, broken and hostile, with their verdicts.
