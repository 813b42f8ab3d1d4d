//! The `mcp-gen` command.

fn main() {}
