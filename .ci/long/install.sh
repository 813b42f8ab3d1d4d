#!/usr/bin/env bash
# Installs mcp-gen outside the checkout, from git and from its packages. Each time, a new crate must work unedited,
# and the command must serve an OpenAPI document.
set -euo pipefail

# One target folder for all installs, and that of `cargo test` for new crates, so that other people's crates compile once.
scaffolds=$PWD/target/tmp/scaffolds-target
export CARGO_TARGET_DIR=$PWD/target/ci/install
export CARGO_PROFILE_DEV_DEBUG=false
work=$(mktemp -d)

# Cargo never looks again at a git checkout's files, and would install what an earlier run built.
# shellcheck source=.ci/crates.sh
source .ci/crates.sh
cargo clean --quiet "${each_published[@]}"

# Cargo keeps a clone of each git source, and this one is new in each run.
clean_up() {
    local git_cache=${CARGO_HOME:-$HOME/.cargo}/git clone
    for clone in "$git_cache"/db/source-*; do
        if grep --quiet --no-messages --fixed-strings "file://$work/source" "$clone/FETCH_HEAD"; then
            rm -rf "$clone" "$git_cache/checkouts/${clone##*/}"
        fi
    done
    rm -rf "$work"
}
trap clean_up EXIT

# The files as they are now, committed or not, in a repository of their own.
mkdir "$work/source"
git ls-files -z --cached --others --exclude-standard | tar --null --files-from - --ignore-failed-read -cf - |
    tar -xf - -C "$work/source"
cd "$work/source"
git init --quiet
git add --all
git -c user.name=ci -c user.email=ci@example.invalid commit --quiet --message snapshot
commit=$(git rev-parse HEAD)

# Makes a crate with the binary under $1, whose manifest must have the text $2, and tests and runs it.
try_new() (
    cd "$1"
    bin/mcp-gen new demo
    cd demo
    grep --fixed-strings "$2" Cargo.toml
    cargo test --target-dir "$scaffolds" | tee ../tested
    grep '3 passed' ../tested
    ../bin/mcp-gen test scenarios.yaml -- "$scaffolds/debug/demo"
    cargo run --target-dir "$scaffolds" -- --catalog | grep '"greet"'
)

# The binary under $1 serves the README's document, with a mock in place of its API.
try_serve() (
    cd "$1"
    cp "$work/source/example/openapi.yaml" .
    bin/mcp-gen call getOrder id=1 -- bin/mcp-gen serve openapi.yaml --mock | grep 'This is an example'
)

# Once its source is gone, the binary under $1 must say what to do.
try_without_source() {
    if "$1/bin/mcp-gen" new "$work/orphan" 2>"$work/refusal"; then
        echo "mcp-gen made a crate that depends on a source that is gone" >&2
        exit 1
    fi
    grep -- --runtime "$work/refusal"
}

read -ra from_the_manual < <(grep '^cargo install .*--git URL' docs/reference/command.md)
"${from_the_manual[@]/#URL/file://$work/source}" --debug --root "$work/from-git"
try_new "$work/from-git" "git = \"file://$work/source\", rev = \"$commit\""
try_serve "$work/from-git"

rm -rf "$CARGO_TARGET_DIR/package"
cargo package --no-verify "${each_published[@]}"
mkdir "$work/packages"
cd "$work/packages"
for package in "$CARGO_TARGET_DIR"/package/*.crate; do
    tar -xzmf "$package"
done
patches=()
for crate in "${published[@]}"; do
    [ "$crate" != mcp-gen ] || continue
    patches+=(--config "patch.crates-io.$crate.path='$(echo "$PWD/$crate"-[0-9]*)'")
done
cargo install --debug --locked --path mcp-gen-[0-9]* "${patches[@]}" --root "$work/from-packages"
try_new "$work/from-packages" "path = \"$work/packages/mcp-gen-runtime-"
try_serve "$work/from-packages"

cd "$work"
rm -rf source packages
try_without_source "$work/from-git"
try_without_source "$work/from-packages"
