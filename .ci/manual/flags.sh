# The page's tables are compared with this help by `cargo test`.
run commands-and-flags.sh | has 'Usage: mcp-gen serve'
