scenarios:
  - name: prompts are listed with their arguments
    steps:
      - request: prompts/list
        expect:
          result:
            prompts:
              - name: triage
                description: Decide how urgent a report is.
                arguments: [{name: report, required: true}, {name: floor}]
              - name: draft_reply
                arguments: [{name: id, required: true}]

  - name: a static prompt is filled in
    steps:
      - prompt: triage
        with: {report: No sound}
        expect:
          result:
            messages:
              - role: user
                content: {type: text, text: "How urgent is this report?\nNo sound\n"}
      - prompt: triage
        with: {report: "{{ 6 * 7 }}", floor: urgent}
        expect:
          result:
            messages:
              - content: {text: "How urgent is this report? It is at least urgent.\n{{ 6 * 7 }}\n"}

  - name: a dynamic prompt attaches the ticket
    steps:
      - {call: create_ticket, with: {title: No sound}, save: {id: /content/0/text/id}}
      - prompt: draft_reply
        with: {id: "${id}"}
        expect:
          result:
            messages:
              - content:
                  type: resource
                  resource: {uri: "ticket://tickets/${id}", text: {$json: {title: No sound}}}
              - content: {text: "Draft a short, friendly reply to this ticket."}
      - prompt: draft_reply
        with: {id: 99}
        expect:
          error: {code: -32602, message: There is no ticket 99.}

  - name: arguments are checked
    steps:
      - prompt: triage
        expect:
          error: {code: -32602, data: {violations: [{path: /report, rule: required}]}}
      - prompt: triage
        with: {report: No sound, floor: dire}
        expect:
          error: {code: -32602, data: {violations: [{path: /floor, rule: enum}]}}
      - prompt: draft_reply
        with: {id: first}
        expect: {invalid: /id}

  - name: arguments are completed
    steps:
      - request: completion/complete
        with: {ref: {type: ref/prompt, name: triage}, argument: {name: floor, value: u}}
        expect:
          result: {completion: {values: [urgent]}}

  - name: a missing or unknown name is refused
    steps:
      - request: prompts/get
        expect:
          error: {code: {$type: integer}, message: {$regex: (?i)name}}
      - prompt: triag
        expect:
          error: {code: -32601, message: {$contains: triage}}
