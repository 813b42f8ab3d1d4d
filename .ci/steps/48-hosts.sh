#!/usr/bin/env bash
# Gemini CLI reads the settings that `mcp-gen install` wrote, and connects to a served design and to a compiled server.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

root=$PWD
(cd "$peers/hosts" && npm install --silent --no-audit --no-fund --ignore-scripts --omit=optional)
cd "$scratch"
mkdir -p home/.gemini
echo '{"privacy": {"usageStatisticsEnabled": false}} // Mine.' >home/.gemini/settings.json
jq --null-input --arg folder "$(pwd -P)" '{($folder): "TRUST_FOLDER"}' >home/.gemini/trustedFolders.json

# It starts only if the host passes the secret on, and passes no text for the setting that is unset.
cat >shop.yaml <<'END'
name: shop
version: 1.0.0
config:
  token: {type: string, sensitive: true, pattern: '^sesame$'}
  size?: u32
resources:
  welcome: {uri: 'shop://welcome', text: Hello.}
END

as_user() {
    timeout 120 env --ignore-environment PATH="$PATH" HOME="$scratch/home" SHOP_TOKEN=sesame "$@" </dev/null
}

as_user mcp-gen install shop.yaml --host gemini-cli
as_user mcp-gen install "$root/example/design.yaml" --host gemini-cli --program "$(command -v mcp-gen-example)"
as_user "$root/$peers/hosts/node_modules/.bin/gemini" mcp list 2>&1 | tee listed
grep --quiet 'shop: .* Connected' listed
grep --quiet 'helpdesk: .* Connected' listed
echo "ok: Gemini CLI connects to both servers"
