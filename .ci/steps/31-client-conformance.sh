#!/usr/bin/env bash
# The client scenarios of the official conformance suite.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

suite=target/ci/conformance
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$suite" \
    @modelcontextprotocol/conformance@0.2.0-alpha.12

# conforms SCENARIOS CHECKS FLAG VALUE: beyond the suite's own verdict, no check warns.
# DPoP, workload identity and enterprise-managed authorization are extensions that the client lacks.
# The schema scenario is not scored, and wants one tool's schema sent to another by name.
conforms() {
    local results=$scratch/${4//\//-} scenarios passed faults
    if ! "$suite/node_modules/.bin/conformance" client --command mcp-gen-conformance-client "${@:3}" \
        --output-dir "$results" >"$results.log" 2>&1; then
        cat "$results.log"
        return 1
    fi
    rm -rf "$results"/auth/{dpop,wif,enterprise}-* "$results"/json-schema-2020-12-preservation-*
    scenarios=$(find "$results" -name checks.json | wc -l)
    passed=$(find "$results" -name checks.json -exec cat {} + | grep -c '"status": "SUCCESS"')
    faults=$(grep -rE --include=checks.json -B4 -A4 '"status": "(FAILURE|WARNING)"' "$results" || true)
    echo "$4: $passed checks passed in $scenarios scenarios${faults:+; but: $faults}"
    [ -z "$faults" ] && [ "$scenarios" -eq "$1" ] && [ "$passed" -ge "$2" ]
}

conforms 34 420 --requirements 2026-07-28
conforms 20 274 --requirements 2025-11-25
conforms 1 9 --scenario auth/client-credentials-basic
conforms 1 9 --scenario auth/client-credentials-jwt
