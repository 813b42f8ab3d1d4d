#!/usr/bin/env bash
# Every subcommand, flag and exit status of mcp-gen 0.1, and the flags of a generated server.
# Needs `mcp-gen`, `frozen-committed` and jq on PATH.
set -euo pipefail

frozen=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; wait; rm -r "$work"' EXIT
cp -r "$frozen"/{design.yaml,parts,scenarios.yaml} "$work"
cd "$work"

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

exits 0 mcp-gen --version
exits 0 mcp-gen --help
exits 2 mcp-gen --no-such-flag
exits 1 mcp-gen absent.yaml
exits 1 mcp-gen design.yaml --check --format json
printed '.stale and .diff and .changed[0] and .features[0] and .diagnostics'
exits 0 mcp-gen design.yaml
exits 0 mcp-gen design.yaml --out src/generated --check --format text

exits 0 mcp-gen new starter
exits 1 mcp-gen new starter
exits 0 mcp-gen new shop --design design.yaml --runtime "$frozen/../../.."
exits 0 mcp-gen shop/design.yaml --check

exits 0 mcp-gen lint design.yaml --deny-warnings --format json
printed '.diagnostics == [] and (.tools[0] | .name and .bytes and .inputSchemaBytes and .outputSchemaBytes)'
echo '{name: a, version: 1, tools: {a: {description: A., input: {b: Text}}}}' >wrong.yaml
exits 1 mcp-gen lint wrong.yaml --format json
printed '.diagnostics[0] | .severity == "error" and .code == "unknown-type" and .line == 1 and .column and .file and .message'

exits 0 mcp-gen stub design.yaml order resources.part.list
exits 0 mcp-gen stub design.yaml --type Workshop --module crate::mcp
exits 0 mcp-gen docs design.yaml
exits 0 mcp-gen schema design
exits 0 mcp-gen schema scenario
exits 0 mcp-gen catalog design.yaml
printed '.tools[0] and .resources[0] and .resourceTemplates[0] and .prompts[0]'

exits 0 frozen-committed --help
exits 0 frozen-committed --version
exits 2 frozen-committed --no-such-flag
exits 0 frozen-committed --catalog
mv out catalog.json
exits 0 frozen-committed --catalog --oauth-issuer http://127.0.0.1/issuer --oauth-resource http://127.0.0.1/mcp \
    --oauth-audience shop --oauth-jwks-url http://127.0.0.1/keys --oauth-scopes a,b
MCP_TOKEN=a-token-of-some-length MCP_SIGNING_KEY=$(printf %032d 7) frozen-committed --http 127.0.0.1:0 --read-only \
    --tools find --tags parts --allow-uri 'shop://*' --deny-uri shop://rules --rate-limit 1000 --concurrency 2 \
    --timeout 60 --log-payloads --allow-origin https://example.com --allow-host example.com --allow-unauthenticated 2>log &
server=$!
until url=$(grep --no-messages '^listening on ' log); do
    kill -0 "$server" || { cat log >&2 && exit 1; }
    sleep 0.1
done
running=(--url "${url#listening on }" --header 'Authorization: Bearer a-token-of-some-length')

exits 0 mcp-gen call "${running[@]}"
exits 0 mcp-gen call find id=1 --json --protocol 2025-11-25 --timeout 60s "${running[@]}"
printed '.structuredContent.name == "bolt"'
exits 1 mcp-gen call find '{"id": 9}' "${running[@]}"
exits 1 mcp-gen call --read shop://rules "${running[@]}"
exits 0 mcp-gen call --read shop://rules -- frozen-committed
exits 0 mcp-gen call --prompt thank name=Ada -- frozen-committed
exits 0 mcp-gen call order @- --answer '{"approved": true}' -- frozen-committed <<<'{"id": 1, "wanted": 2}'
echo '{"mcpServers": {"shop": {"command": "frozen-committed"}}}' >mcp.json
exits 0 mcp-gen call mcp_shop_spell --config mcp.json
exits 0 mcp-gen call spell --config mcp.json --server shop
exits 2 mcp-gen call spell

exits 0 mcp-gen test scenarios.yaml --design design.yaml --junit report.xml --timeout 60s -- frozen-committed
test -s report.xml
exits 0 mcp-gen test scenarios.yaml --filter prompts --transport sse --protocol 2025-11-25 -- frozen-committed --http 127.0.0.1:0
exits 0 mcp-gen test scenarios.yaml --filter headers --transport http -H 'A: b' -- frozen-committed --http 127.0.0.1:0
exits 0 mcp-gen test scenarios.yaml --filter prompts "${running[@]}"
exits 1 mcp-gen test scenarios.yaml --filter streams "${running[@]}"

exits 0 mcp-gen import rust "$frozen/src/stock.rs" --type Stock
exits 0 mcp-gen import mcp catalog.json
exits 0 mcp-gen import mcp -- frozen-committed
exits 0 mcp-gen import mcp "${running[@]}"
mv out smaller.yaml
exits 0 mcp-gen diff design.yaml design.yaml
exits 1 mcp-gen diff catalog.json smaller.yaml --format json
printed '.breaking and .skipped and (.changes[0] | has("breaking") and .kind and .name and has("path") and .message)'
