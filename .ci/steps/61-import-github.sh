#!/usr/bin/env bash
# Imports the tools of GitHub's MCP server, builds the design, and compares what the running server lists with them.
set -euo pipefail

catalogue=$(.ci/public-data.sh catalogues/github.json)
compare=$PWD/.ci/same-tools.mjs
work=$PWD/target/ci/github
rm -rf "$work"
mkdir -p "$work"

# With the tests, features unify as they did for `cargo test`, and nothing is built twice.
cargo build --quiet --workspace --bins --tests
mcp_gen=$PWD/target/debug/mcp-gen
# The folder in which `cargo test` has built new crates already.
export CARGO_TARGET_DIR=$PWD/target/tmp/scaffolds-target
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

cd "$work"
"$mcp_gen" import mcp "$catalogue" >github.yaml
"$mcp_gen" lint github.yaml >sizes.txt
"$mcp_gen" new github --design github.yaml >/dev/null
cargo rustc --manifest-path github/Cargo.toml -- --deny warnings

meta='{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}'
echo '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":'"$meta"'}}' |
    "$CARGO_TARGET_DIR/debug/github" >listed.json
node "$compare" "$catalogue" listed.json

# Closing the objects that said nothing of unknown keys is the only change that `diff` may find.
"$mcp_gen" diff "$catalogue" listed.json >changes.txt || true
grep --quiet ' breaking, 0 compatible$' changes.txt
if grep '^breaking' changes.txt | grep --invert-match ': unknown keys are now refused$'; then
    exit 1
fi
