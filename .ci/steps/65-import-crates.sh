#!/usr/bin/env bash
# Three published crates are imported. Their designs compile with no edit, and store, read and remove a value.
set -euo pipefail

# With the tests, features unify as they did for `cargo test`, and nothing is built twice.
cargo build --quiet --workspace --bins --tests
export PATH=$PWD/target/debug:$PATH
given=$PWD/integration_tests/peers/crates
work=$PWD/target/ci/crates
# The folder in which `cargo test` has built new crates already.
export CARGO_TARGET_DIR=$PWD/target/tmp/scaffolds-target
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

rm -rf "$work"
mkdir -p "$work"
cd "$work"
mcp-gen new stores >/dev/null
cd stores
cargo add --quiet jfs@=0.9.0 pickledb@=0.5.1 sled@=0.34.7
for entry in jfs:Store pickledb:PickleDb sled:Tree; do
    name=${entry%:*}
    mcp-gen import rust --crate "$name" --type "${entry#*:}" --blocking >"$name.yaml"
    mcp-gen "$name.yaml" --out "src/${name}_server"
done
cp "$given/main.rs" src
rustfmt --edition 2024 --check src/main.rs
# This lints the crate while it builds it, so its dependencies are not checked apart.
RUSTC_WORKSPACE_WRAPPER=clippy-driver cargo rustc --quiet --bin stores -- --deny warnings

for name in jfs pickledb sled; do
    STORE=$name STORE_FOLDER=$work mcp-gen test "$given/$name.yaml" -- "$CARGO_TARGET_DIR/debug/stores"
done
