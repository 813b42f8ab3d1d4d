#!/bin/sh
# A 2025-11-25 server with one tool, `echo`. It checks no arguments, and logs to stderr.
echo "canned server ready" >&2
while read -r line; do
    id=$(printf '%s' "$line" | sed -n 's/^{"id":\([0-9]*\),.*/\1/p')
    case $line in
    *'"method":"notifications/'*) continue ;;
    *'"method":"initialize"'*)
        body='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"canned","version":"1"}}' ;;
    *'"method":"tools/list"'*)
        body='"result":{"tools":[{"name":"echo","description":"Repeat.","inputSchema":{"properties":{"n":{"type":"integer"},"zip":{"type":"string"}},"required":["zip"]}}]}' ;;
    *'"name":"echo"'*)
        printf '{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":1,"total":2,"message":"half\\u001b[2J"}}\n' "$id"
        body='"result":{"content":[],"structuredContent":'$(printf '%s' "$line" | sed 's/.*"arguments":\(.*\),"name".*/\1/')'}' ;;
    *'"name":"fail"'*) body='"result":{"isError":true,"content":[{"type":"text","text":"It broke."}]}' ;;
    *'"name":"crash"'*)
        printf 'the disk is full\033[2J\n' >&2
        body='"error":{"code":-32603,"message":"Internal error"}' ;;
    *) body='"error":{"code":-32601,"message":"no such thing"}' ;;
    esac
    printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$body"
done
