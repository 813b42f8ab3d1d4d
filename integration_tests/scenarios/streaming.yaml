x-steps:
  - &first {call: create_ticket, with: {title: First}}
  - &second {call: create_ticket, with: {title: Second}}
x-result: &both {structuredContent: {items: [{title: First}, {title: Second}]}}

scenarios:
  - name: items come first, then the final result
    steps:
      - *first
      - *second
      - call: export_tickets
        expect:
          headers: {Content-Type: text/event-stream}
          notifications:
            - {method: notifications/progress, params: {progress: 1, _meta: {mcp-gen/item: {title: First}}}}
            - {method: notifications/progress, params: {progress: 2, _meta: {mcp-gen/item: {title: Second}}}}
          result: *both

  - name: a client that asks for no progress loses nothing
    steps:
      - *first
      - *second
      - call: export_tickets
        progress: false
        expect: {headers: {Content-Type: application/json}, notifications: [], result: *both}

  - name: Accept decides between a stream and the result alone
    transports: [http]
    steps:
      - *first
      - *second
      - call: export_tickets
        headers: {Accept: application/json}
        expect: {headers: {Content-Type: application/json}, notifications: [], result: *both}
      - call: export_tickets
        headers: {Accept: "*/*"}
        expect: {headers: {Content-Type: text/event-stream}, notifications: {$length: 2}, result: *both}
      - call: export_tickets
        headers: {Accept: null}
        expect: {status: 200, result: *both}

  - name: other calls are served while a stream is open
    steps:
      - *first
      - call: follow_ticket
        with: {id: 1}
        background: following
        expect:
          result: {structuredContent: {items: [{open: true}, {open: false, resolution: Done}]}}
      - wait: notifications/progress
      - {call: close_ticket, with: {id: 1, body: {resolution: Done}}}
      - join: following

  - name: a cancelled call sends nothing more, and the next call works
    steps:
      - *first
      - {call: follow_ticket, with: {id: 1}, background: following}
      - wait: notifications/progress
        expect:
          params: {_meta: {mcp-gen/item: {open: true}}}
      - {cancel: following, expect: {none: true}}
      - call: close_ticket
        with: {id: 1, body: {resolution: Done}}
        expect:
          result: {structuredContent: {open: false}}
      - {wait: notifications/progress, expect: {none: true}}
