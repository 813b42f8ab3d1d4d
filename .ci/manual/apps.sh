# The page's tool publishes the example's view, and has the types that the page shows.
cp -r "$root/example/views" .
{ printf 'name: helpdesk\nversion: 1\n' && block apps-a-view-for-a-tool.yaml; } >design.yaml
mcp-gen call --read ui://views/search_tickets.html -- design.yaml --mock | has close_ticket
run typescript-types.sh
block typescript-types.ts | diff - tools.d.ts
