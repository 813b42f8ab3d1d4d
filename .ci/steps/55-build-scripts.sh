#!/usr/bin/env bash
# Each way to generate from build.rs reacts to every file of a design, and to nothing else.
set -euo pipefail

# The example is edited in a copy. Links keep the crates under it at their places, so they are not built again.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
work=$PWD/target/ci/build-scripts
rm -rf "$work"
mkdir -p "$work"
ln -s "$PWD"/{codegen,dsl,lowering,runtime,values} "$work"
cp -r example/axum-app "$work/app"
cp Cargo.lock "$work"
sed '/^members = \[/,/^\]/c members = ["app"]' Cargo.toml >"$work/Cargo.toml"
cd "$work/app"
sed -i 's/^name = "mcp-gen-axum-app"/name = "copy"/; s/^name = "library"/name = "copy"/' Cargo.toml
sed -i '/^mcp-gen-runtime/s/features = \[/&"skills", /' Cargo.toml

fail() {
    echo "error: $1" >&2
    cat ../build.log >&2
    exit 1
}

build() {
    cargo build --lib --color never --message-format json-render-diagnostics >../build.json 2>../build.log
}

builds_once() {
    build || fail "the build failed"
    grep -q 'Compiling copy' ../build.log || fail "a change was not noticed"
    build || fail "the second build failed"
    if grep -q Compiling ../build.log; then fail "a second build compiled something"; fi
}

# Puts a new word in the design, in its include and in its embedded file, and looks for each in the folder.
follows_every_file() {
    local folder=$1 word=$2
    sed -i "s/^version: .*/version: $word-design/" design.yaml
    builds_once
    grep -rq "$word-design" "$folder" || fail "the design's change is not in $folder"
    sed -i "/^    description:/d; s/^  Book:/&\n    description: $word-include/" design/types.yaml
    builds_once
    grep -rq "$word-include" "$folder" || fail "the include's change is not in $folder"
    echo "$word-embedded" >design/rules.md
    builds_once
    grep -rq "$word-embedded" "$folder" || fail "the embedded file's change is not in $folder"
}

builds_once
out_dir=$(sed -n '/#copy@/s/.*"out_dir":"\([^"]*\)".*/\1/p' ../build.json)
follows_every_file "$out_dir" first
mkdir -p design/lending/forms
printf -- '---\nname: lending\ndescription: Lend a book.\n---\n' >design/lending/SKILL.md
echo 'skills: [design/lending]' >>design.yaml
builds_once
echo new-in-a-skill >design/lending/forms/loan.md
builds_once
grep -rq new-in-a-skill "$out_dir" || fail "a skill's new file is not in $out_dir"
echo "to_out_dir: ok"

sed -i 's|to_out_dir("generated")|refresh("src/generated")|' build.rs
sed -i '/^pub mod generated {/,/^}/c pub mod generated;' src/lib.rs
builds_once
follows_every_file src/generated second
echo "refresh: ok"

sed -i 's/refresh(/check(/' build.rs
builds_once
echo stale >design/rules.md
if build; then fail "stale files passed the check"; fi
grep -q 'is stale' ../build.log || fail "the check did not say that the files are stale"
echo "check: ok"
