scenarios:
  - name: tools, resources and prompts
    steps:
      - call: add
        with: {a: 2, b: 3}
        expect:
          result: {structuredContent: {result: 5}}
        save: {sum: /structuredContent/result}
      - read: note://${sum}
        expect:
          result: {contents: [{text: Note 5}]}
      - prompt: greet
        with: {name: Ada}
        expect:
          result: {messages: [{role: user, content: {text: Say hello to Ada.}}]}
      - call: locate
        with: {region: " Zürich"}
        expect:
          result: {content: [{text: " Zürich"}]}
      - call: count
        with: {to: 2}
        expect:
          notifications:
            - params: {progress: 1, total: 2, message: step 1}
            - params: {progress: 2, total: 2, message: step 2}
      - call: erase
        answers: [{action: accept, content: {sure: true}}]
        expect:
          result: {content: [{text: erased}]}

  - name: the server does check mirrored headers
    protocols: [2026-07-28]
    transports: [http]
    steps:
      - call: locate
        with: {region: north}
        headers: {Mcp-Param-Region: south}
        expect: {status: 400, error: {code: -32020}}

  - name: subscriptions
    protocols: [2026-07-28]
    steps:
      - subscribe: note://1
      - call: touch
      - wait: notifications/resources/updated
        expect:
          params: {uri: "note://1"}
      - wait: notifications/tools/list_changed
