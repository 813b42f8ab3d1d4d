//! Runs YAML test scenarios against any MCP server.
