#!/usr/bin/env bash
# Each published crate has its metadata, and its licence in its package.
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

# .ci/long/install.sh builds them all from their packages. Building each alone again would take ten minutes.
cargo package --quiet --locked --allow-dirty --no-verify "${each_published[@]}"

version=$(metadata '.packages[] | select(.name == "mcp-gen") | .version')
for crate in "${published[@]}"; do
    tar -xzOf "${CARGO_TARGET_DIR:-target}/package/$crate-$version.crate" "$crate-$version/LICENSE" | cmp - LICENSE
done
