#!/usr/bin/env bash
# Replicas over Debian's Redis and behind its nginx, on loopback: the scenarios, a change heard on
# the other replica, a restart of Redis, the death of a replica, and shared tasks.
set -euo pipefail
# shellcheck source=.ci/replicas.sh
source .ci/replicas.sh

if ! command -v redis-server >/dev/null || ! PATH=$PATH:/usr/sbin command -v nginx >/dev/null; then
    as_root=(env)
    [ "$(id -u)" = 0 ] || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq
    # The last two variables keep the packages from starting their own services.
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive RUNLEVEL=1 SYSTEMD_OFFLINE=1 \
        apt-get install -y -qq --no-install-recommends redis-server nginx curl >/dev/null
fi

# Across the workspace, features unify as they did for `cargo test`, and little is built twice.
everything=(--quiet --workspace --features "mcp-gen-example/redis,mcp-gen-operations-tests/redis-server")
cargo build "${everything[@]}" --bin mcp-gen --bin mcp-gen-example --test operations
cargo test "${everything[@]}" --test operations -- replicas:: in_redis
export PATH=${CARGO_TARGET_DIR:-$PWD/target}/debug:$PATH

redis_port=$(free_port)
export MCP_REDIS_URL=redis://127.0.0.1:$redis_port
start_redis() {
    redis-server --bind 127.0.0.1 --port "$redis_port" --save '' --dir "$folder" >"$folder/redis.log" &
    started+=("$!")
    process[redis]=$!
    until_true grep -qs 'Ready to accept' "$folder/redis.log"
}
start_redis

# Each scenario wants an empty database, so each gets replicas and a balancer of its own.
scenarios=integration_tests/scenarios
mcp-gen test "$scenarios" --transport http --protocol 2026-07-28 --protocol 2025-11-25 -- .ci/replicas.sh
mcp-gen test "$scenarios/subscriptions.yaml" --transport sse --protocol 2024-11-05 -- .ci/replicas.sh

# post ADDRESS MESSAGE [CURL OPTION...]
post() {
    curl --silent --show-error --fail-with-body --max-time 60 "http://$1/mcp" \
        --header 'Content-Type: application/json' --data "$2" "${@:3}"
}

# succeeds ADDRESS METHOD PARAMS: a request in the session gets a result.
succeeds() {
    local reply
    reply=$(post "$1" "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"$2\",\"params\":$3}" --header "$session")
    if [[ $reply != *'"result"'* || $reply == *'"isError":true'* ]]; then
        echo "$2 at $1 failed: $reply" >&2
        return 1
    fi
}

# hears_change_on ADDRESS: the session's stream tells of a ticket that is closed there.
tickets=0
hears_change_on() {
    tickets=$((tickets + 1))
    succeeds "$balancer" tools/call '{"name":"create_ticket","arguments":{"title":"No sound"}}'
    succeeds "$balancer" resources/subscribe "{\"uri\":\"ticket://tickets/$tickets\"}"
    succeeds "$1" tools/call "{\"name\":\"close_ticket\",\"arguments\":{\"id\":$tickets,\"body\":{\"resolution\":\"Unmuted\"}}}"
    until_true grep -qs "resources/updated.*ticket://tickets/$tickets" "$folder/stream.log"
}

# connections COUNT: how often each replica has connected to Redis.
connections() {
    [ "$(cat "$folder"/{a,b}.log | grep -c 'connected to Redis')" = $((2 * $1)) ]
}

start_cluster
hello='{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"curl","version":"1"}}'
session=$(post "$balancer" "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"initialize\",\"params\":$hello}" --include |
    tr -d '\r' | grep -i '^mcp-session-id:')
curl --silent --no-buffer --header "$session" "http://${address[b]}/mcp" >"$folder/stream.log" &
started+=("$!")
until_true test -s "$folder/stream.log"

hears_change_on "${address[a]}"
for replica in a b; do
    until_true grep -q "^POST ${address[$replica]} 200" "$folder/access.log"
done
echo "ok: one session is served by both replicas, and hears on one of a change on the other"

kill -KILL "${process[redis]}"
wait "${process[redis]}" 2>/dev/null || true
succeeds "$balancer" tools/list '{}'
succeeds "$balancer" tools/list '{}'
start_redis
until_true connections 2
hears_change_on "${address[a]}"
echo "ok: both replicas outlive a restart of Redis, and so does the session"

kill -KILL "${process[a]}"
wait "${process[a]}" 2>/dev/null || true
hears_change_on "$balancer"
mcp-gen call get_ticket id="$tickets" --url "http://$balancer/mcp" | grep Unmuted >/dev/null
echo "ok: one replica serves when the other is killed"
