# A task is begun, and still answers after a restart.
cp "$scratch/blocks/tasks/tasks.yaml" design.yaml

# ask METHOD KEY NAME [MORE PARAMS]
ask() {
    local meta='"io.modelcontextprotocol/protocolVersion":"2026-07-28"'
    meta+=',"io.modelcontextprotocol/clientCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}'
    curl --silent --show-error "http://127.0.0.1:$port/mcp" --header 'Content-Type: application/json' \
        --header 'Mcp-Protocol-Version: 2026-07-28' --header "Mcp-Method: $1" --header "Mcp-Name: $3" \
        --data "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"$1\",\"params\":{\"$2\":\"$3\",${4:-}\"_meta\":{$meta}}}"
}

serves tasks.sh
id=$(ask tools/call name export '"arguments":{"year":2026},' | jq --raw-output .result.taskId)
stop
serves tasks.sh
ask tasks/get taskId "$id" | jq --raw-output .result.result.structuredContent.url | has orders.csv
