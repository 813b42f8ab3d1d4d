#!/usr/bin/env bash
# The subcommands and flags that mcp-gen 0.2 and its servers gained, and the scenarios on both programs.
# Needs `mcp-gen`, `depot-committed`, `depot-fresh` and jq on PATH.
set -euo pipefail

frozen=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; wait; rm -r "$work"' EXIT
cp -r "$frozen"/{*.yaml,parts,state/tasks.db} "$work"
cd "$work"
export XDG_CONFIG_HOME=$work/config

# exits STATUS COMMAND...: leaves what it prints in `out`.
exits() {
    local status=0
    "${@:2}" >out 2>errors || status=$?
    if [ "$status" != "$1" ]; then
        echo "error: ${*:2} exits with $status, not $1" >&2
        cat out errors >&2
        return 1
    fi
}

# printed FILTER: jq finds that true of the last output.
printed() {
    jq --exit-status "$1" out >/dev/null || { echo "error: not $1" >&2 && cat out >&2 && return 1; }
}

exits 0 mcp-gen test scenarios.yaml -- depot-committed
exits 0 mcp-gen test scenarios.yaml -- depot-fresh
exits 0 mcp-gen test --design served.yaml

exits 2 depot-committed --bays 0
echo made-up-token >token
exits 0 mcp-gen call read_sign --json -- depot-committed --bays 7 --region north --token-file token
printed '.content[0].text == "7 bays, 6 free"'
DEPOT_BAYS=2 DEPOT_TOKEN_FILE=token exits 0 mcp-gen call read_sign --json -- depot-committed
printed '.content[0].text == "2 bays, 1 free"'
exits 0 depot-committed --catalog --discovery list --schemas gemini
printed '.tools | length == 14'
exits 0 depot-committed --catalog --discovery search --pin weigh,unlock --schemas full --result-bytes 0 \
    --api stock=https://example.com --api-header 'stock=X-Client: depot'
printed '[.tools[].name] | contains(["search_tools", "weigh", "unlock"])'
exits 1 depot-committed --http 127.0.0.1:0 --tls-cert absent.pem --tls-key absent.pem

mcp-gen serve --mock --watch served.yaml --http 127.0.0.1:0 --state tasks.db --task-limit running=8 \
    --task-limit caller-stored=100 --task-takeover 10 --idle-timeout 1m --write-timeout 60 --metrics 2>log &
server=$!
until url=$(grep --no-messages '^listening on ' log); do
    kill -0 "$server" || { cat log >&2 && exit 1; }
    sleep 0.1
done
url=${url#listening on }

stored=$(jq --raw-output .completed.taskId "$frozen/state/tasks.json")
exits 0 mcp-gen call --task "$stored" --json --accept-links --url "$url"
printed '.structuredContent.file == "done.csv"'
exits 0 mcp-gen call --task "$stored" --status --json --url "$url"
printed '.status == "completed"'
exits 0 mcp-gen call purge --detach --url "$url"
exits 0 mcp-gen call --task "$(cat out)" --cancel --url "$url"
exits 0 mcp-gen call --design served.yaml
exits 0 mcp-gen call export name=a --json -- served.yaml --mock --log-format json --metrics-address 127.0.0.1:0
printed '.structuredContent.file == "crates.csv"'
jq --null-input --arg url "$url" '{mcpServers: {exports: {url: $url}}}' >mcp.json
exits 0 mcp-gen call --search 'delete everything' --config mcp.json
grep --quiet mcp_exports_purge out

# This server asks for no sign-in, so these show only that the flags are taken.
user=(--client-metadata https://example.com/client.json --issuer "$url" --scope a --redirect-url http://127.0.0.1:0/back)
exits 0 mcp-gen call --url "$url" "${user[@]}"
exits 0 mcp-gen import mcp --url "$url" "${user[@]}"
MCP_CLIENT_SECRET=made-up exits 0 mcp-gen test --design served.yaml --url "$url" --client-id depot --client-credentials
exits 1 mcp-gen login "$url" "${user[@]}"
exits 1 mcp-gen login --url "$url" --client-id depot --client-key absent.pem
exits 1 mcp-gen login --config mcp.json --server exports
exits 0 mcp-gen logout --config mcp.json --server exports

# Signing out sends nothing.
mkdir -p config/mcp-gen/tokens
cp "$frozen"/tokens/basic.* config/mcp-gen/tokens
exits 0 mcp-gen logout https://basic.example.com/mcp
exits 1 compgen -G 'config/mcp-gen/tokens/*.json'

document=(-H 'A: b' --ref-root . --fetch-refs)
chosen=(--tag exports --path /exports --method get --operation export --outputs --read-only --api "$url")
exits 0 mcp-gen serve openapi.yaml "${chosen[@]}" "${document[@]}" --catalog
printed '[.tools[].name] == ["export"]'
exits 0 mcp-gen import openapi openapi.yaml "${chosen[@]}" "${document[@]}"
mv out imported.yaml
exits 0 mcp-gen diff imported.yaml openapi.yaml "${document[@]}"
echo 'pub struct Bay; impl Bay { pub fn photo(&self) -> Vec<u8> { Vec::new() } }' >bay.rs
exits 0 mcp-gen import rust bay.rs --type Bay --blocking --binary
exits 1 mcp-gen import rust --crate absent --type Bay

for host in claude-desktop claude-code cursor vscode gemini-cli codex; do
    exits 0 mcp-gen install served.yaml --host "$host" --file "$host" --print
done
entry=(served.yaml --host cursor --file cursor.json --name mine)
exits 0 mcp-gen install "${entry[@]}"
exits 0 mcp-gen install "${entry[@]}" --replace --program "$(command -v depot-committed)" --env A=b -- --read-only
cp cursor.json out
printed '.mcpServers.mine | .env.A == "b" and .args == ["--read-only"]'
exits 0 mcp-gen install "${entry[@]}" --remove

# Any small program will do, and is quick to compress.
exits 0 mcp-gen package served.yaml --out packed --name io.github.example/exports --author Example \
    --download-url https://example.com/releases --program "$(type -P true)"
cp packed/server.json out
printed '.name == "io.github.example/exports" and (.packages[0].identifier | startswith("https://example.com/releases/"))'
exits 0 mcp-gen new vendored --vendor --runtime "$frozen/../../.."
test -d vendored/vendor

# A mistake in the design ends it before cargo runs.
echo '{name: a, version: 1, tools: {a: {description: A., input: {b: Text}}}}' >wrong.yaml
exits 1 mcp-gen check wrong.yaml --out code --format json -- --all-features
printed '.diagnostics[0].code == "unknown-type"'
for host in claude openai codex gemini cursor vscode windsurf claude-desktop claude-code gemini-cli; do
    exits 0 mcp-gen lint served.yaml --host "$host"
done
exits 0 mcp-gen typescript design.yaml get_crate
grep --quiet GetCrateInput out
for shell in bash elvish fish powershell zsh; do
    exits 0 mcp-gen completions "$shell"
done
for message in '"id":1,"method":"initialize","params":{"capabilities":{}}' '"method":"initialized","params":{}' \
    '"id":2,"method":"shutdown"' '"method":"exit"'; do
    message="{\"jsonrpc\":\"2.0\",$message}"
    printf 'Content-Length: %d\r\n\r\n%s' "${#message}" "$message"
done >session
exits 0 mcp-gen lsp --no-cargo <session
grep --quiet capabilities out
