#!/usr/bin/env bash
# The official conformance suite, and each revision's own JSON Schema.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

suite=target/ci/conformance
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$suite" \
    @modelcontextprotocol/conformance@0.2.0-alpha.12
serve URL mcp-gen-conformance --http 127.0.0.1:0

# conforms REVISION SCENARIOS CHECKS: beyond the suite's own verdict, the scenarios that it does not
# score pass too, and none warns.
conforms() {
    local results=$scratch/$1 scenarios passed faults
    if ! "$suite/node_modules/.bin/conformance" server --url "$URL" --requirements "$1" \
        --output-dir "$results" >"$results.log" 2>&1; then
        cat "$results.log"
        return 1
    fi
    scenarios=$(find "$results" -name checks.json | wc -l)
    passed=$(cat "$results"/*/checks.json | grep -c '"status": "SUCCESS"')
    faults=$(grep -E -B4 -A4 '"status": "(FAILURE|WARNING)"' "$results"/*/checks.json || true)
    echo "$1: $passed checks passed in $scenarios scenarios${faults:+; but: $faults}"
    [ -z "$faults" ] && [ "$scenarios" -eq "$2" ] && [ "$passed" -ge "$3" ]
}

# Ten of these scenarios are `tasks-*`. The suite itself skips `tasks-status-notifications`, for any server.
conforms 2026-07-28 50 197
conforms 2025-11-25 33 84

# The suite requires no skills, and skips their checks for a server that has none. Here each must run and pass.
for scenario in directory enumeration manifest; do
    results=$scratch/skills-$scenario
    "$suite/node_modules/.bin/conformance" server --url "$URL" --scenario "sep-2640-skills-$scenario" \
        --output-dir "$results" >"$results.log" 2>&1 || { cat "$results.log" && exit 1; }
    jq --exit-status 'length > 0 and all(.status == "SUCCESS")' "$results"/*/checks.json >/dev/null ||
        { cat "$results"/*/checks.json && exit 1; }
    echo "sep-2640-skills-$scenario: $(jq length "$results"/*/checks.json) checks passed"
done

schemas=$(.ci/public-data.sh mcp-schema)
MCP_SCHEMAS=$schemas cargo test --quiet --workspace --test specification
