# Every section of the language, around a ticket store that knows nothing of MCP.
name: helpdesk
version: 1.0.0
title: Helpdesk
instructions: Search before you open a ticket; most problems already have one.
http:
  path: /mcp

config:
  db: {type: string, default: ':memory:', description: The SQLite file of the tickets.}

services:
  store:
    type: crate::store::TicketStore
    build: crate::store::TicketStore::open(config.db.as_ref())?

types:
  Priority:
    enum:
      low: Can wait a week.
      normal: Should be handled today.
      urgent: Someone cannot work.
  Label:
    type: string
    pattern: '^[a-z][a-z0-9-]*$'
    maxLength: 32
  Ticket:
    rust: crate::store::Ticket
  Contact:
    tag: via
    oneOf:
      email:
        fields:
          address: {type: string, format: email}
      phone:
        fields:
          number: {type: string, pattern: '^\+\d{7,15}$', sensitive: true}

errors:
  no_such_ticket:
    description: There is no ticket {{ id }}.
    kind: notFound
    fields:
      id: u64
    when: crate::store::StoreError::Missing { id }
  already_closed:
    description: That ticket is closed; open a new one.
    when: crate::store::StoreError::Closed { .. }

tools:
  create_ticket:
    description: Open a ticket.
    scopes: [tickets:write]
    input:
      title: {type: string, minLength: 1, maxLength: 200}
      priority: {type: Priority, default: normal}
      labels: {type: array<Label>, maxItems: 10, uniqueItems: true, default: []}
      contact?: Contact
      due?: datetime
      budget?: decimal
    output: Ticket

  get_ticket:
    description: Fetch one ticket.
    readOnly: true
    input:
      id: u64
    output: Ticket
    call: store.find(id).await?.ok_or(Failure::NoSuchTicket { id })?

  search_tickets:
    description: Find tickets whose title contains the query.
    readOnly: true
    input:
      query: {type: string, minLength: 1}
      limit: {type: usize, minimum: 1, maximum: 100, default: 20}
    output: array<Ticket>
    call: store.search(&query, limit).await?
    ui: {file: views/tickets.html, prefersBorder: true}

  close_ticket:
    description: Close a ticket, with a note on how it was solved.
    destructive: true
    scopes: [tickets:write]
    input:
      id: u64
      body:
        fields:
          resolution: {type: string, maxLength: 2000}
    output: Ticket
    call: |
      let ticket = store.close(id, &body.resolution).await?;
      ctx.notifier().ticket_updated(&TicketParams { id });
      ticket

  export_tickets:
    description: Send every ticket, one at a time.
    readOnly: true
    timeout: 5m
    stream: Ticket
    call: stream.try_send_all(store.all()).await?

  follow_ticket:
    description: Send a ticket as it is now, and again when someone closes it.
    readOnly: true
    timeout: 5m
    input:
      id: u64
    stream: Ticket
    call: |
      stream.send(store.find(id).await?.ok_or(Failure::NoSuchTicket { id })?).await?;
      stream.send(store.until_closed(id).await?).await?;

resources:
  handbook:
    uri: helpdesk://handbook
    mimeType: text/markdown
    text: |
      # Handbook
      Urgent tickets come first.
  ticket:
    uri: ticket://tickets/{id}
    params:
      id: u64
    output: Ticket
    list: true
    call: store.find(id).await?.ok_or(Failure::NoSuchTicket { id })?
  history:
    uri: helpdesk://history{?limit,open,min_budget,label*}
    params:
      limit: {type: u32, maximum: 500, default: 50}
      open?: boolean
      min_budget?: number
      label?: array<Label>
    output: array<Ticket>
    call: |
      let labels = label.unwrap_or_default();
      store.history(crate::store::Filter { limit, open, min_budget, labels }).await?
  agents:
    uri: helpdesk://agents
    description: Whether each support agent is available.
    output: map<boolean>
    call: store.agents().await?

prompts:
  triage:
    description: Decide how urgent a report is.
    arguments:
      report: string
      floor?: Priority
    messages:
      - role: user
        text: |
          How urgent is this report?{% if floor %} It is at least {{ floor }}.{% endif %}
          {{ report }}
  draft_reply:
    description: Draft a reply to a ticket, with the ticket attached.
    dynamic: true
    arguments:
      id: {type: u64, complete: true}

notifications:
  ticket_escalated:
    description: A ticket became urgent.
    payload:
      id: u64
  agent_status:
    direction: toServer
    description: A support agent came or went.
    payload:
      agent: string
      available: boolean
    call: |
      store.set_agent(agent, available).await?;
      ctx.notifier().agents_updated();

subscriptions:
  ticket_changes:
    resource: ticket
  agent_changes:
    resource: agents
