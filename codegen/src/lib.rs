//! Generates Rust and JSON Schemas from an mcp-gen design.
