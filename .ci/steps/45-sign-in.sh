#!/usr/bin/env bash
# The commands sign in to the example through a real authorization server, oidc-provider.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

timeout 600 node --no-warnings --test-reporter=spec "$peers/node/sign-in.ts"
