#!/usr/bin/env bash
# rustdoc gives no warning.
set -euo pipefail
export RUSTDOCFLAGS="--deny warnings"

# Private items count, so that no text in a design makes it warn: the random designs' descriptions are made to try.
cargo doc --quiet --locked --no-deps --workspace --all-features --document-private-items
# Users' own builds have fewer features, and so fewer items to link to.
cargo doc --quiet --locked --no-deps --package mcp-gen-runtime
