#!/usr/bin/env bash
# The published crates still have every public item and every feature of the last release.
set -euo pipefail
# shellcheck source=.ci/crates.sh
source .ci/crates.sh

release=f8a75f6
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
work=$CARGO_TARGET_DIR/ci/public-api
mkdir -p "$work"

# JSON output is unstable. Unlocking it for cargo as a whole would rebuild every dependency.
export RUSTDOC=$work/rustdoc
cat >"$RUSTDOC" <<'SCRIPT'
#!/bin/sh
RUSTC_BOOTSTRAP=1 exec rustdoc -Z unstable-options --output-format json --cap-lints allow "$@"
SCRIPT
chmod +x "$RUSTDOC"

# describe FOLDER: puts the manifests and the JSON of the workspace here into FOLDER.
describe() {
    local library
    mkdir -p "$1"
    metadata '[.packages[] | select(.publish != [])]' >"$1/packages.json"
    # Or cargo would take earlier HTML as up to date.
    cargo clean --quiet --doc
    # Across the workspace, features unify as they did for Clippy, and no dependency is checked twice.
    cargo doc --quiet --no-deps --all-features --workspace
    for library in $(jq --raw-output '.[].targets[] | select(.kind == ["lib"]) | .name' "$1/packages.json"); do
        mv "$CARGO_TARGET_DIR/doc/$library.json" "$1/"
    done
}

rm -rf "$work/released" "$work/current"
describe "$work/current"

# The record holds only for the format of JSON that it was made from.
record=.ci/released-api.txt
heading="# $release, from rustdoc's JSON of format $(jq .format_version "$work/current/mcp_gen_runtime.json")"
if ! grep --quiet --no-messages --fixed-strings "$heading" "$record"; then
    if ! git cat-file -e "$release^{commit}"; then
        echo "error: this clone lacks the released commit $release; run git fetch --unshallow." >&2
        exit 1
    fi
    released=$(mktemp -d)
    trap 'rm -rf "$released"' EXIT
    git archive "$release" | tar -x -C "$released"
    # Under a version of their own, cargo keeps these crates apart from today's, and shares the dependencies.
    sed -i -E 's/(version = "=?[0-9]+\.[0-9]+\.[0-9]+)"/\1-released"/' "$released/Cargo.toml"
    (cd "$released" && describe "$work/released")
    echo "note: copy $work/released-api.txt to $record, to spare building the release" >&2
    record=$work/released-api.txt
    { echo "$heading" && node .ci/public-api.mjs "$work/released"; } >"$record"
fi
node .ci/public-api.mjs "$work/current" "$record"
