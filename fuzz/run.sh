#!/usr/bin/env bash
# Builds, seeds and runs one target: fuzz/run.sh design|uri|json_rpc [SECONDS]
set -euo pipefail
cd "$(dirname "$0")"
target=${1:?name a target: design, uri or json_rpc}
seconds=${2:-600}
corpus=corpus/$target
host=$(rustc --print host-tuple)

seed_design() {
    cp ../dsl/tests/{designs,diagnostics}/*.yaml ../integration_tests/designs/*.yaml "$corpus"
    cp ../example/design.yaml "$corpus/example.yaml"
    mkdir -p target/scratch
    cp -r ../dsl/tests/{designs,diagnostics}/parts target/scratch
}

seed_uri() {
    local count=0 uri
    while IFS= read -r uri; do
        count=$((count + 1))
        printf %s "$uri" >"$corpus/seed-$count"
    done <seeds/uri.txt
}

# Each request on its own in the newest revision, and in a session of one that has batches.
seed_json_rpc() {
    local count=0 request start='{"jsonrpc":"2.0",' key='"io.modelcontextprotocol'
    local can='{"elicitation":{},"sampling":{},"roots":{}}'
    local old='"_meta":{"progressToken":0}'
    local new="\"_meta\":{\"progressToken\":0,$key/protocolVersion\":\"2026-07-28\",$key/clientCapabilities\":$can}"
    while IFS= read -r request; do
        count=$((count + 1))
        printf '%s"id":1,%s}\n' "$start" "${request/META/$new}" >"$corpus/new-$count"
        cat >"$corpus/old-$count" <<EOF
$start"id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":$can,"clientInfo":{"name":"a","version":"1"}}}
$start"method":"notifications/initialized"}
$start"id":"a",${request/META/$old}}
[$start"id":1,"result":{"roots":[]}},$start"method":"notifications/cancelled","params":{"requestId":"a"}}]
$start"method":"notifications/probe/mood","params":{"word":"fine"}}
EOF
    done <seeds/requests.txt
}

mkdir -p "$corpus" artifacts
"seed_$target"

# Naming the target keeps these flags away from build scripts.
flags="--cfg fuzzing -Copt-level=1 -Cdebug-assertions -Cpasses=sancov-module"
for option in level=4 inline-8bit-counters pc-table trace-compares; do
    flags+=" -Cllvm-args=-sanitizer-coverage-$option"
done
RUSTFLAGS=$flags cargo build --target "$host" --bins

exec nice -n 5 "target/$host/debug/$target" "$corpus" -artifact_prefix="artifacts/$target-" \
    -max_total_time="$seconds" -max_len=4096 -timeout=20 -rss_limit_mb=2048 -print_final_stats=1
