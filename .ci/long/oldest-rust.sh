#!/usr/bin/env bash
# The published crates and the example's generated code compile with the Rust that `rust-version` names.
set -euo pipefail
# shellcheck source=.ci/crates.sh
source .ci/crates.sh

oldest=$(metadata '[.packages[].rust_version] | unique | select(length == 1)[0]')
toolchain=$PWD/target/ci/rust-$oldest
[ -x "$toolchain/bin/rustc" ] || micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge "rust=$oldest"
export PATH=$toolchain/bin:$PATH
rustc --version | grep "^rustc $oldest"

cargo check --quiet --locked --all-features --target-dir "$toolchain-target" "${each_published[@]}" --package mcp-gen-example
