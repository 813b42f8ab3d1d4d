#!/usr/bin/env bash
# What the main workspace's checks do not reach: the workspaces beside it, and a bare runtime.
set -euo pipefail

for workspace in bench fuzz integration_tests/peers/rmcp; do
    cargo fmt --check --all --manifest-path "$workspace/Cargo.toml"
    cargo clippy --quiet --locked --workspace --all-targets --manifest-path "$workspace/Cargo.toml" \
        --target-dir "${CARGO_TARGET_DIR:-target}" -- --deny warnings
done
cargo clippy --quiet --locked --package mcp-gen-runtime --no-default-features -- --deny warnings
