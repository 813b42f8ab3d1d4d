#!/usr/bin/env bash
# Runs the commands of the README and docs/, read from the pages themselves, and compares the output that they show.
# Each page has a script in .ci/manual/, which starts in an empty folder. It needs Redis and nginx from an earlier step.
# Arguments choose pages, as in `62-manual.sh README client`.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

root=$PWD
built=${CARGO_TARGET_DIR:-$root/target}
pages=$(IFS='|' && echo "^(${*:-.*})/")
manual-blocks "$scratch/blocks" | grep -E "$pages" | sort >"$scratch/due"
: >"$scratch/used"

# Copies, since the pages' own commands build these again with other features.
mkdir "$scratch/bin"
cp "$built/debug/mcp-gen" "$scratch/bin"
cp "$built/debug/mcp-gen-example" "$scratch/bin/server"
export PATH=$scratch/bin:$PATH:/usr/sbin CARGO_INSTALL_ROOT=$scratch/installed CARGO_TARGET_DIR=$built
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

free_port() {
    python -S -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# block NAME [SED SCRIPT]: prints a block of the page, with debug builds, and with $port on loopback for its server.
block() {
    local text
    text=$(sed -E -e "${2:-}" \
        -e "s#(127\.0\.0\.1|0\.0\.0\.0):808[0-9]#127.0.0.1:$port#g; s#https://(wiki\.|auth\.)?example\.com#http://127.0.0.1:$port#g" \
        -e "s# --release##; s#target/release#target/debug#; s#cargo install#& --debug --target-dir $root/target/ci/install#" \
        "$scratch/blocks/$page/$1") || return
    echo "$page/$1" >>"$scratch/used"
    echo "$text"
}

# run NAME [SED SCRIPT]: runs a block, each of whose commands must succeed.
run() {
    local commands
    commands=$(block "$@") || return
    timeout 900 bash -euo pipefail -c "$commands" </dev/null
}

# start TEXT COMMAND...: runs the command until `stop`, and waits for it to print the text.
start() {
    local log
    log=$(mktemp -p "$scratch")
    timeout 900 "${@:2}" </dev/null >"$log" 2>&1 &
    servers+=("$!")
    until grep --quiet "$1" "$log"; do
        kill -0 "$!" || { cat "$log" >&2 && return 1; }
        sleep 0.1
    done
}

# serves NAME [SED SCRIPT]: starts a block that ends by serving HTTP.
serves() {
    local commands
    commands=$(block "$@")
    start '^listening on' bash -euo pipefail -c "$commands"
}

stop() {
    kill "${servers[@]}" 2>/dev/null || true
    wait
    servers=()
}

# has TEXT: the input has that text, which may be several lines.
has() {
    local input
    input=$(cat)
    if [[ -z $1 || $input != *"$1"* ]]; then
        printf 'error: %s should give:\n%s\nbut gives:\n%s\n' "$page" "$1" "$input" >&2
        return 1
    fi
}

# fails COMMAND...: the command exits with 1. Prints all that it says.
fails() {
    local status=0
    "$@" 2>&1 || status=$?
    [ "$status" = 1 ]
}

# shows_error NAME ARGUMENT...: `mcp-gen call` gets the JSON-RPC error of that block.
shows_error() {
    local shown
    shown=$(block "$1" | jq --sort-keys .)
    { mcp-gen call --json "${@:2}" 2>/dev/null || true; } | jq --sort-keys .error | has "$shown"
}

# resolves NAME PACKAGE: with that block in its manifest, a crate beside the checkout depends on the package.
resolves() {
    ln -s "$root" mcp-gen
    cargo new --quiet --vcs none beside
    sed -i '/^\[dependencies\]/d' beside/Cargo.toml
    block "$1" >>beside/Cargo.toml
    cp "$root/Cargo.lock" beside
    cargo tree --quiet --manifest-path beside/Cargo.toml --depth 1 | has "$2 v"
}

for script in "$root"/.ci/manual/*.sh; do
    page=$(basename "$script" .sh)
    [[ $page/ =~ $pages ]] || continue
    port=$(free_port)
    mkdir -p "$scratch/pages/$page/target/debug"
    (
        trap stop EXIT
        cd "$scratch/pages/$page"
        ln -s "$scratch/bin/server" target/debug/server
        # shellcheck source=/dev/null
        source "$script"
    )
    echo "ok: $page"
done

if sort -u "$scratch/used" | comm -13 - "$scratch/due" | grep .; then
    echo "error: no script used these blocks" >&2
    exit 1
fi
