# `mcp-gen call`, against the example with one ticket.
export HELPDESK_DB=tickets.db WIKI_TOKEN=secret
ln -s server target/debug/helpdesk
start '^listening on' env MCP_TOKEN=$WIKI_TOKEN server --http "127.0.0.1:$port"
mcp-gen call create_ticket title='The printer smokes' -- server >/dev/null
block the-hub.json >mcp.json
mcp-gen call mcp_wiki_get_ticket id=1 --config mcp.json | has 'The printer smokes'
stop

start '^listening on' server --http "127.0.0.1:$port"
run mcp-gen-call.sh | has 'The printer smokes'
