#!/usr/bin/env bash
# The official TypeScript, Python and Rust clients use the example.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

npx --yes oxlint@1 --deny-warnings "$peers"/node/*.ts .ci/*.mjs
cargo build --quiet --locked --manifest-path "$peers/rmcp/Cargo.toml" --target-dir "${CARGO_TARGET_DIR:-target}"
serve EXAMPLE_URL mcp-gen-example --http 127.0.0.1:0

# A client that waits for a notification in vain must not hang the run.
uses_example() {
    timeout 120 "$@"
    echo "ok: $*"
}

for server in mcp-gen-example "$EXAMPLE_URL"; do
    for revision in 2026-07-28 2025-11-25; do
        uses_example node --no-warnings "$peers/node/client.ts" "$revision" "$server"
        uses_example python -W ignore "$peers/python/client.py" "$revision" "$server"
        uses_example rmcp-peer "$revision" "$server"
    done
done
uses_example node --no-warnings "$peers/node/client-1x.ts" "$EXAMPLE_URL/sse"

# The design that opens docs/guides/links.md.
awk '/^name: calendar/, /request:/' docs/guides/links.md >"$scratch/calendar.yaml"
for revision in 2026-07-28 2025-11-25; do
    timeout 120 node --no-warnings "$peers/node/links.ts" "$revision" "$scratch/calendar.yaml"
    echo "ok: a link is followed in $revision"
done
