#!/usr/bin/env bash
# Runs `cargo check` for Windows and macOS, on Linux. Its arguments go to cargo.
set -euo pipefail

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
toolchain=$PWD/target/ci/other-systems
[ -x "$toolchain/bin/rustc" ] || micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge rust=1.96 "${targets[@]/#/rust-std-}"
export PATH=$toolchain/bin:$PATH

# A check links nothing, so the build scripts that compile C are left out. That of SQLite also copies its bindings.
sqlite=$(cargo metadata --format-version 1 --all-features | jq -r '.packages[] | select(.links == "sqlite3") | .manifest_path')
cp -p "${sqlite%/*}/sqlite3/bindgen_bundled_version.rs" "$toolchain/bindgen.rs"
for target in "${targets[@]}"; do
    cargo check --locked --workspace --all-features --keep-going --target "$target" --target-dir "$toolchain-target" \
        --config "target.$target.ring_core_0_17_14_.rustc-link-lib=[]" \
        --config "target.$target.sqlite3.rustc-env.OUT_DIR='$toolchain'" "$@"
done
