#!/usr/bin/env bash
# A host made with the official MCP Apps package shows the example's view in Chromium, and the view calls a tool.
# The real result fits the TypeScript types. An argument names a file for the view's picture, as in docs/guides/apps.png.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

if ! command -v chromium >/dev/null; then
    as_root=(env)
    [ "$(id -u)" = 0 ] || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null
fi
(cd "$peers/apps" && npm install --silent --no-audit --no-fund --ignore-scripts)
npx --yes oxlint@1 --deny-warnings "$peers"/apps/*.ts

serve URL mcp-gen-example --http 127.0.0.1:0
timeout 300 node --no-warnings "$peers/apps/host.ts" "$URL" "$(command -v chromium)" "$scratch"
echo "ok: the view shows a result, filters it, and closes a ticket"
[ $# = 0 ] || cp "$scratch/view.png" "$1"

mcp-gen-example --catalog >"$scratch/catalog.json"
mcp-gen typescript "$scratch/catalog.json" >"$scratch/tools.ts"
"$peers/apps/node_modules/.bin/tsc" --strict --noEmit "$scratch/result.ts"
echo "ok: the result has its TypeScript type"
