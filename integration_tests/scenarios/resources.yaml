x-tickets:
  - &first {call: create_ticket, with: {title: First, labels: [printer], budget: "10.25"}}
  - &second {call: create_ticket, with: {title: Second, labels: [printer, fire], budget: "10.75"}}

scenarios:
  - name: resources and templates are listed
    steps:
      - *first
      - request: resources/list
        expect:
          result:
            resources: {$contains: {uri: "helpdesk://handbook", name: handbook, mimeType: text/markdown}}
      - request: resources/list
        expect:
          result:
            resources: {$contains: {uri: "ticket://tickets/1", title: First}}
      - request: resources/templates/list
        expect:
          result:
            resourceTemplates: {$contains: {name: ticket, uriTemplate: "ticket://tickets/{id}"}}

  - name: static and computed resources are read
    steps:
      - read: helpdesk://handbook
        expect:
          result:
            contents:
              - $exact: {uri: "helpdesk://handbook", mimeType: text/markdown, text: "# Handbook\nUrgent tickets come first.\n"}
      - *first
      - read: ticket://tickets/1
        expect:
          result:
            contents: [{uri: "ticket://tickets/1", mimeType: application/json, text: {$json: {id: 1, title: First}}}]

  - name: booleans, integers, floats and arrays in a URI get their types
    steps:
      - *first
      - *second
      - {call: close_ticket, with: {id: 1, body: {resolution: Done}}}
      - read: helpdesk://history
        expect: {result: {contents: [{text: {$json: [{id: 2}, {id: 1}]}}]}}
      - read: helpdesk://history?open=false
        expect: {result: {contents: [{text: {$json: [{id: 1}]}}]}}
      - read: helpdesk://history?limit=1
        expect: {result: {contents: [{text: {$json: [{id: 2}]}}]}}
      - read: helpdesk://history?min_budget=10.5
        expect: {result: {contents: [{text: {$json: [{id: 2}]}}]}}
      - read: helpdesk://history?label=printer
        expect: {result: {contents: [{text: {$json: [{id: 2}, {id: 1}]}}]}}
      - read: helpdesk://history?label=fire&label=printer
        expect: {result: {contents: [{text: {$json: [{id: 2}]}}]}}

  - name: parameters that do not fit are refused
    steps:
      - {read: "ticket://tickets/first", expect: {invalid: /id}}
      - {read: "helpdesk://history?open=maybe", expect: {invalid: /open}}
      - read: helpdesk://history?limit=501
        expect:
          error: {code: -32602, data: {violations: [{path: /limit, rule: maximum}]}}

  - name: an unknown URI is invalid params
    protocols: [2026-07-28]
    steps:
      - read: nowhere://at/all
        expect:
          error: {code: -32602, data: {uri: "nowhere://at/all"}}
      - read: ticket://tickets/9
        expect:
          error: {code: -32602, message: There is no ticket 9., data: {uri: "ticket://tickets/9"}}

  - name: an unknown URI is not found
    protocols: [2025-11-25]
    steps:
      - read: not a uri
        expect:
          error: {code: -32601, data: {uri: not a uri}}
      - read: ticket://tickets/9
        expect:
          error: {code: -32601, message: There is no ticket 9., data: {uri: "ticket://tickets/9"}}
