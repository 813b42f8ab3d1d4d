scenarios:
  - name: only an urgent ticket is broadcast
    steps:
      - {call: create_ticket, with: {title: Dusty keyboard}}
      - {call: create_ticket, with: {title: Printer on fire, priority: urgent}, save: {id: /content/0/text/id}}
      - wait: notifications/helpdesk/ticket_escalated
        expect:
          params: {id: "${id}"}
      - {wait: notifications/helpdesk/ticket_escalated, expect: {none: true}}

  - name: a new ticket changes the list of resources
    steps:
      - {call: create_ticket, with: {title: Dusty keyboard}}
      - wait: notifications/resources/list_changed
      - {wait: notifications/resources/list_changed, expect: {none: true}}

  - name: a listener gets only what its filter names
    protocols: [2026-07-28]
    steps:
      - request: subscriptions/listen
        with: {notifications: {resourcesListChanged: true}}
        background: listening
      - wait: notifications/subscriptions/acknowledged
        expect:
          params: {notifications: {$exact: {resourcesListChanged: true}}}
        save: {subscription: /_meta/io.modelcontextprotocol~1subscriptionId}
      - {call: create_ticket, with: {title: Printer on fire, priority: urgent}}
      - wait: notifications/resources/list_changed
        expect:
          params: {_meta: {io.modelcontextprotocol/subscriptionId: "${subscription}"}}
      - {wait: notifications/helpdesk/ticket_escalated, expect: {none: true}}
      - cancel: listening

  - name: a notification to the server runs its method, and is never answered
    steps:
      - subscribe: helpdesk://agents
      - notify: notifications/helpdesk/agent_status
        with: {agent: Ada, available: true}
        expect: {status: 202, none: true}
      - wait: notifications/resources/updated
      - read: helpdesk://agents
        expect:
          result: {contents: [{text: {$json: {$exact: {Ada: true}}}}]}

  - name: a notification with bad params is refused over HTTP
    transports: [http]
    steps:
      - notify: notifications/helpdesk/agent_status
        with: &bad-status {agent: Ada, available: perhaps}
        expect:
          status: 400
          error: {code: -32602, data: {violations: [{path: /available, rule: type}]}}

  - name: a notification with bad params is dropped on stdio
    transports: [stdio]
    steps:
      - {notify: notifications/helpdesk/agent_status, with: *bad-status, expect: {none: true}}
      - read: helpdesk://agents
        expect:
          result: {contents: [{text: "{}"}]}

  - name: an unknown notification is ignored
    steps:
      - {notify: notifications/no/such/thing, expect: {status: 202, none: true}}
      - read: helpdesk://agents
        expect:
          result: {contents: [{text: "{}"}]}
