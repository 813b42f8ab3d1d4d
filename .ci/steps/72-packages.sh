#!/usr/bin/env bash
# Each published crate has its metadata and its licence, and builds from its package.
set -euo pipefail
# shellcheck source=.ci/crates.sh
source .ci/crates.sh

lacking=$(metadata '[.packages[] | select(.publish != [])
    | select([.description, .license, .readme, .rust_version, .keywords[0], .categories[0], .metadata.docs.rs."all-features"] | all | not)
    | .name] | join(" ")')
if [ -n "$lacking" ]; then
    echo "error: metadata is missing from $lacking" >&2
    exit 1
fi

# Cargo takes the siblings from a registry of its own making, and never looks again at a version that it has seen.
rm -rf "${CARGO_HOME:-$HOME/.cargo}"/registry/src/-*/mcp-gen-*
cargo clean --quiet "${each_published[@]}"
cargo package --quiet --locked --allow-dirty "${each_published[@]}"

version=$(metadata '.packages[] | select(.name == "mcp-gen") | .version')
for crate in "${published[@]}"; do
    tar -xzOf "${CARGO_TARGET_DIR:-target}/package/$crate-$version.crate" "$crate-$version/LICENSE" | cmp - LICENSE
done
