x-sample: &sample {n: 2, text: héllo, list: [1, {a: b}], nothing: null, $ref: here, $odd: 1}

scenarios:
  - name: every operator
    steps:
      - call: echo
        with: *sample
        expect:
          result:
            isError: {$absent: true}
            content: [{text: {$json: {n: 2.0}}}]
            structuredContent:
              n: {$type: integer, $gt: 1, $gte: 2, $lt: 2.5, $lte: 2}
              text: {$contains: éll, $regex: ^h.llo$, $length: 5}
              list: {$contains: {a: b}, $length: {$gt: 1}, $exact: [1, {a: b}]}
              nothing: {$type: null, $absent: false}
              $ref: here
              $$odd: 1

  - name: saved values keep their type when they stand alone
    steps:
      - call: echo
        with: {n: 7}
        save: {n: /structuredContent/n, through_text: /content/0/text/n}
      - call: echo
        with: {n: "${n}", text: "#${through_text} $${n} ${env.CARGO_PKG_NAME}"}
        expect:
          result: {structuredContent: {n: 7, text: {$regex: '^#7 \$\{n\} mcp-gen-scenario$'}}}
      - read: t://${n}
        expect:
          result: {uri: "t://7"}
      - prompt: p
        with: {n: "${n}"}
        expect:
          result: {arguments: {n: "7"}}

  - name: failures that are expected
    steps:
      - {call: fail, expect: {result: {isError: true}}}
      - {call: fail, with: {title: x}, expect: {invalid: /title}}
      - {call: say, with: {text: "Invalid: /tags/0 is too long"}, expect: {invalid: /tags/0}}
      - {call: say, with: {text: "'title' is a required property"}, expect: {invalid: /title}}
      - {call: refuse, expect: {invalid: /title, error: {code: -32602}}}
      - {call: refuse, expect: {invalid: /title}}
      - {request: nope, expect: {error: {code: -32601}, status: 404}}
      - {raw: "{", expect: {error: {code: -32700}}}
      - {subscribe: "t://1", expect: {error: {code: -32601}}}

  - name: notifications are read once
    steps:
      - call: count
        expect:
          notifications: [{params: {progress: 1}}, {method: notifications/progress}]
      - {wait: notifications/progress, timeout: 10ms, expect: {none: true}}
      - {notify: notifications/shout, with: {data: a}}
      - {notify: notifications/shout, with: {data: b, n: 1}}
      - {wait: notifications/message, with: {data: b}, expect: {params: {n: 1}}}
      - {wait: notifications/message, expect: {params: {data: a}}}

  - name: background steps
    steps:
      - {call: hang, background: slow}
      - {call: echo, with: {n: 1}, background: quick, save: {n: /structuredContent/n}}
      - wait: notifications/progress
      - {cancel: slow, timeout: 10ms, expect: {none: true}}
      - join: quick
      - {read: "t://${n}", expect: {result: {uri: "t://1"}}}

  - name: answers find their questions
    steps:
      - call: ask
        answers:
          - {action: accept, content: {y: 2}}
          - {action: accept, content: {x: 1}}
        expect:
          result: {structuredContent: {a: {content: {x: 1}}, b: {content: {y: 2}}}}
      - request: tools/call
        with: {name: ask}
        expect:
          result: {resultType: input_required}
