//! MCP over tokio: a defensive client, a guard and a fault server.
