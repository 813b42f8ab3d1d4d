//! The project scaffold and Markdown reference of mcp-gen.
