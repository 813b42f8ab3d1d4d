# Signing in to the example, through oidc-provider.
peer=$root/$peers/node
export XDG_CONFIG_HOME=$PWD BROWSER="node --no-warnings $peer/browser.ts" NIGHTLY_SECRET='s3cret +/'
serve ISSUER node --no-warnings "$peer/issuer.ts"
start '^listening on' server --http "127.0.0.1:$port" --oauth-issuer "$ISSUER" --oauth-resource "http://127.0.0.1:$port/mcp"

block signing-in.sh >at-terminal.sh
timeout 120 script -qec 'bash -eu at-terminal.sh' /dev/null </dev/null | has 'Signed out'
run in-ci.sh "s#https://auth.example.com#$ISSUER#" | has search_tickets
block in-a-settings-file.json >mcp.json
mcp-gen call --config mcp.json | has mcp_helpdesk_search_tickets
