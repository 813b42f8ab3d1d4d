#!/usr/bin/env bash
# The workspaces beside the main one, which its checks do not reach.
set -euo pipefail

for workspace in bench fuzz integration_tests/peers/rmcp; do
    cargo fmt --check --all --manifest-path "$workspace/Cargo.toml"
    cargo clippy --quiet --locked --workspace --all-targets --manifest-path "$workspace/Cargo.toml" \
        --target-dir "${CARGO_TARGET_DIR:-target}" -- --deny warnings
done
