#!/usr/bin/env bash
# The runtime compiles without a warning with no feature, and with each feature alone.
set -euo pipefail
# shellcheck source=.ci/crates.sh
source .ci/crates.sh

features=$(metadata '.packages[] | select(.name == "mcp-gen-runtime") | .features | keys[]')
for feature in "" $features; do
    cargo clippy --quiet --locked --package mcp-gen-runtime --no-default-features --features "$feature" -- --deny warnings
    echo "ok: ${feature:-no feature}"
done
