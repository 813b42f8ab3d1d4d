#!/usr/bin/env bash
# `mcp-gen test`, `mcp-gen call` and the hub, against servers that we did not write.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

ruff check --quiet --no-cache "$peers/python"
ruff format --quiet --no-cache --check "$peers/python"

export EVERYTHING=$peers/node/node_modules/@modelcontextprotocol/server-everything/dist/index.js
launcher=(node --no-warnings "$peers/node/everything.ts")
python_server=(python "$peers/python/server.py")
both_eras=(--protocol 2026-07-28 --protocol 2025-11-25)

mcp-gen test "$peers/scenarios/everything.yaml" -- node "$EVERYTHING"
mcp-gen test "$peers/scenarios/everything.yaml" --transport http -- "${launcher[@]}" streamableHttp
mcp-gen test "$peers/scenarios/everything.yaml" --transport sse --protocol 2024-11-05 -- "${launcher[@]}" sse
serve EVERYTHING_URL "${launcher[@]}" sse
serve PYTHON_URL "${python_server[@]}" http
mcp-gen test "$peers/scenarios/python.yaml" "${both_eras[@]}" -- "${python_server[@]}"
mcp-gen test "$peers/scenarios/python.yaml" "${both_eras[@]}" --url "$PYTHON_URL"
mcp-gen test "$peers/scenarios/python.yaml" --transport sse -- "${python_server[@]}" sse

prints "(MCP 2025-11-25)" -- node "$EVERYTHING"
prints "[2/2]" trigger-long-running-operation duration=0.1 steps=2 -- node "$EVERYTHING"
prints "Echo: 007" echo message=007 --url "$EVERYTHING_URL"
prints "python-peer 1.0.0 (MCP 2026-07-28)" --url "$PYTHON_URL"
prints "Zürich" locate region=Zürich --url "$PYTHON_URL"
prints "erased" erase --answer '{"sure": true}' --url "$PYTHON_URL"
prints "Note 3" --read note://3 -- "${python_server[@]}"

hub=(--config "$peers/mcp.json")
prints "no licence" "${hub[@]}"
prints "is 5." mcp_everything_get-sum a=2 b=3 "${hub[@]}"
prints "is 7." mcp_everything_sse_get-sum a=3 b=4 "${hub[@]}"
prints '"result": 9' mcp_python_add a=4 b=5 --json "${hub[@]}"
prints "user: Say hello to Ada." --prompt greet name=Ada --server python "${hub[@]}"
