#!/usr/bin/env bash
# The files of each released version are unchanged, and its commands still work, with the scenarios that they run.
# `cargo test` checks the rest.
set -euo pipefail

# Comparing whole lists also finds a file that was added or removed.
for folder in integration_tests/frozen/*/; do
    folder=${folder%/}
    if ! (cd "$folder" && git ls-files -z ':!Cargo.toml' | xargs -0 sha256sum) | diff "$folder.sha256" - >&2; then
        echo "error: $folder differs from $folder.sha256, and must never change; see CONTRIBUTING.md." >&2
        exit 1
    fi
    echo "ok: $folder.sha256"
done

# With the tests, features unify as they did for `cargo test`, and nothing is built twice.
cargo build --quiet --workspace --bins --tests
export PATH=${CARGO_TARGET_DIR:-$PWD/target}/debug:$PATH
for commands in integration_tests/frozen/*/commands.sh; do
    bash "$commands"
    echo "ok: $commands"
done
