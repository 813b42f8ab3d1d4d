# The design that the manual's snippets are written against. `build.rs` includes the parts that the pages show.
name: manual
version: 1.0.0
client: true
http: {path: /mcp}

services:
  store: mcp_gen_example::store::TicketStore

types:
  Ticket: {rust: mcp_gen_example::store::Ticket}

tools:
  add: {description: Add., input: {a: i64, b: i64}, output: i64}
  count: {description: Count., input: {to: u32}, stream: u32}

resources:
  rules: {uri: 'shop://rules', text: Wear goggles.}
  ticket: {uri: 'ticket://tickets/{id}', params: {id: u64}, output: Ticket}

notifications:
  ticket_escalated: {payload: {id: u64}}

subscriptions:
  ticket_changes: {resource: ticket}
