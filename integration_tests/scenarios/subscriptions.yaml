x-steps:
  - &create {call: create_ticket, with: {title: Printer on fire}}
  - &close-first {call: close_ticket, with: {id: 1, body: {resolution: Put out}}}
  - &close-second {call: close_ticket, with: {id: 2, body: {resolution: Put out}}}
  - &no-update {wait: notifications/resources/updated, expect: {none: true}}

scenarios:
  - name: a subscriber hears of a change, and can read it
    steps:
      - *create
      - subscribe: ticket://tickets/1
      - *close-first
      - wait: notifications/resources/updated
        expect:
          params: {uri: "ticket://tickets/1"}
        save: {uri: /uri}
      - read: ${uri}
        expect:
          result: {contents: [{text: {$json: {open: false, resolution: Put out}}}]}

  - name: other tickets are not reported
    steps:
      - *create
      - *create
      - subscribe: ticket://tickets/2
      - *close-first
      - *close-second
      - wait: notifications/resources/updated
        expect:
          params: {uri: "ticket://tickets/2"}
      - *no-update

  - name: unsubscribing ends only that subscription
    steps:
      - *create
      - *create
      - subscribe: ticket://tickets/1
      - subscribe: ticket://tickets/2
      - unsubscribe: ticket://tickets/1
      - *close-first
      - *close-second
      - wait: notifications/resources/updated
        expect:
          params: {uri: "ticket://tickets/2"}
      - *no-update

  - name: a resource with no subscription in the design is refused
    steps:
      - subscribe: helpdesk://handbook
        expect:
          error: {message: {$contains: "helpdesk://handbook"}}
