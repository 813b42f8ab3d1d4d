//! Reads and checks mcp-gen designs.
