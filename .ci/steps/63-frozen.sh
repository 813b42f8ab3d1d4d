#!/usr/bin/env bash
# The commands of each released version still work. `cargo test` checks the rest of those folders.
set -euo pipefail

# With the tests, features unify as they did for `cargo test`, and nothing is built twice.
cargo build --quiet --workspace --bins --tests
export PATH=${CARGO_TARGET_DIR:-$PWD/target}/debug:$PATH
for commands in integration_tests/frozen/*/commands.sh; do
    bash "$commands"
    echo "ok: $commands"
done
