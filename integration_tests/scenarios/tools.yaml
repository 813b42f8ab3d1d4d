scenarios:
  - name: tools are listed with their schemas and hints
    steps:
      - request: tools/list
        expect:
          result:
            nextCursor: {$absent: true}
            tools:
              $contains:
                name: search_tickets
                description: Find tickets whose title contains the query.
                annotations: {readOnlyHint: true}
                inputSchema:
                  type: object
                  required: [query]
                  properties:
                    limit: {type: integer, minimum: 1, maximum: 100, default: 20}
                outputSchema: {properties: {result: {type: array}}}

  - name: a new ticket gets defaults and can be fetched
    steps:
      - call: create_ticket
        with: {title: Printer on fire}
        expect:
          result:
            structuredContent: &ticket
              $exact: {id: 1, title: Printer on fire, priority: normal, labels: [], open: true}
            content: [{type: text, text: {$json: *ticket}}]
        save: {id: /structuredContent/id}
      - call: get_ticket
        with: {id: "${id}"}
        expect:
          result: {structuredContent: *ticket}

  - name: text, times and decimals come back as they were sent
    steps:
      - call: create_ticket
        with:
          title: "Zażółć \"gęślą\"\n🔥"
          contact: {via: phone, number: "+4712345678"}
          due: 2030-01-02T03:04:05Z
          budget: "12345678901234567.89"
        expect:
          result:
            structuredContent:
              title: "Zażółć \"gęślą\"\n🔥"
              due: 2030-01-02T03:04:05Z
              budget: "12345678901234567.89"

  - name: a list is wrapped, and a number may come as a string
    steps:
      - {call: create_ticket, with: {title: "12345"}}
      - {call: create_ticket, with: {title: Room 123}}
      - call: search_tickets
        with: {query: "123", limit: "1"}
        expect:
          result: {structuredContent: {result: [{title: "12345"}]}}

  - name: invalid arguments are all named, and nothing runs
    steps:
      - call: create_ticket
        with: {title: ""}
        expect:
          error: {code: -32602, data: {violations: [{path: /title, rule: minLength}]}}
      - call: create_ticket
        with: {labels: [fine, Not Fine], titel: Typo}
        expect:
          error:
            code: -32602
            message: {$contains: /labels/1}
            data:
              violations:
                - {path: /titel, rule: additionalProperties}
                - {path: /title, rule: required}
                - {path: /labels/1, rule: pattern}
      - call: export_tickets
        expect:
          result: {structuredContent: {items: []}}

  - name: declared errors are results for the model
    steps:
      - call: get_ticket
        with: {id: 7}
        expect:
          result: {isError: true, content: [{text: There is no ticket 7.}], structuredContent: {$absent: true}}
      - {call: create_ticket, with: {title: Twice}}
      - {call: close_ticket, with: {id: 1, body: {resolution: Done}}}
      - call: close_ticket
        with: {id: 1, body: {resolution: Again}}
        expect:
          result: {isError: true, content: [{text: That ticket is closed; open a new one.}]}

  - name: an unknown tool is answered with a near name
    steps:
      - call: get_tiket
        expect:
          status: 200
          error: {code: -32601, message: {$contains: get_ticket}}
