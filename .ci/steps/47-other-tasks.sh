#!/usr/bin/env bash
# FastMCP's client runs tasks on our servers, and our client on FastMCP's.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

tasks=$peers/tasks
pip install --quiet --disable-pip-version-check --no-compile --requirement "$tasks/requirements.txt"
ruff check --quiet --no-cache "$tasks"
ruff format --quiet --no-cache --check "$tasks"

export FASTMCP_CHECK_FOR_UPDATES=off
serve THEIRS python "$tasks/fastmcp_server.py"
serve OURS mcp-gen-conformance --http 127.0.0.1:0
serve EXPORTS mcp-gen serve "$tasks/exports.yaml" --api "${THEIRS%/mcp}" --http 127.0.0.1:0

timeout 120 python -W ignore "$tasks/fastmcp_client.py" "$OURS" "$EXPORTS"
echo "ok: FastMCP's client"

for url in "$THEIRS" "$OURS"; do
    mcp-gen test "$tasks/scenarios.yaml" --url "$url"
    prints "Following the task" slow_compute seconds=1 --url "$url"
    prints "Confirmed: true" confirm_delete filename=a.txt --answer '{"confirm": true}' --url "$url"

    id=$(mcp-gen call slow_compute seconds=1 label=later --detach --url "$url")
    printf '{"mcpServers": {"peer": {"url": "%s"}}}' "$url" >"$scratch/mcp.json"
    prints "Computed later." --task "$id" --config "$scratch/mcp.json"
    prints "completed" --task "$id" --status --url "$url"
    prints '"task":' mcp_peer_slow_compute seconds=1 --json --config "$scratch/mcp.json"

    id=$(mcp-gen call mcp_peer_slow_compute seconds=600 --detach --config "$scratch/mcp.json")
    mcp-gen call --task "$id" --cancel --url "$url"
    prints "cancelled" --task "$id" --status --url "$url"
done
prints "[task] running" export --url "$EXPORTS"
prints "[2] running" export --protocol 2025-11-25 --url "$EXPORTS"

mcp-gen test "$tasks/link.yaml" --url "$THEIRS"
prints "The answer was accept." connect --accept-links --url "$THEIRS"
timeout 120 python "$tasks/on_terminal.py" "$THEIRS"
echo "ok: our client"
