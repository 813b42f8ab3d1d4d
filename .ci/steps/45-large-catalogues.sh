#!/usr/bin/env bash
# Search finds the tools that MetaTool's authors labelled, and OpenAI's SDK leaves strict schemas as they are.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

python bench/search/measure.py metatool mcp-gen "$(.ci/public-data.sh retrieval)" 3 |
    jq --compact-output --exit-status '., .first >= 43 and .firstFive >= 63'

# strict COMMAND...: checks the schemas of that server.
strict() {
    "$@" --schemas strict --catalog 2>/dev/null | node --no-warnings "$peers/node/strict-schemas.ts"
}
strict mcp-gen-example
strict mcp-gen-example --discovery search
mcp-gen import mcp "$(.ci/public-data.sh catalogues/github.json)" >"$scratch/github.yaml" 2>/dev/null
strict mcp-gen serve "$scratch/github.yaml" --mock
for name in petstore.yaml notion.json qdrant.json twilio.json; do
    strict mcp-gen serve "$(.ci/public-data.sh "openapi/$name")" --mock
done
