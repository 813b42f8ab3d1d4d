# shellcheck shell=bash
# Sourced by the steps that test against other people's MCP clients and servers.

peers=integration_tests/peers
venv=target/ci/peers/python
scratch=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2>/dev/null || true; wait; rm -r "$scratch"' EXIT
export PATH=${CARGO_TARGET_DIR:-$PWD/target}/debug:$PWD/$venv/bin:$PATH

(cd "$peers/node" && npm install --silent --no-audit --no-fund --ignore-scripts)
[ -d "$venv" ] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$peers/python/requirements.txt"
# With the tests, features unify as they did for `cargo test`, and nothing is built twice.
cargo build --quiet --workspace --bins --tests

# serve NAME COMMAND...: starts a server, and exports the URL that it prints as NAME.
serve() {
    local name=$1 url
    shift
    : >"$scratch/$name"
    "$@" >/dev/null 2>>"$scratch/$name" &
    servers+=("$!")
    for _ in $(seq 600); do
        url=$(sed -n 's/^listening on //p' "$scratch/$name")
        if [ -n "$url" ]; then
            export "$name=$url"
            return
        fi
        kill -0 "$!" || break
        sleep 0.1
    done
    cat "$scratch/$name" >&2
    return 1
}

# prints TEXT ARGUMENT...: `mcp-gen call` succeeds, and prints TEXT.
prints() {
    local text=$1 output
    shift
    if ! output=$(mcp-gen call "$@" 2>&1) || [[ $output != *"$text"* ]]; then
        printf 'mcp-gen call %s\nshould print: %s\nbut printed: %s\n' "$*" "$text" "$output" >&2
        return 1
    fi
}
