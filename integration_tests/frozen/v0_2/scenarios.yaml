# Every key that the scenario format gained in mcp-gen 0.2, against every operation of the design.
x-apis: &apis [stock, ledger]
x-crate: &crate {id: A7, condition: sound}

scenarios:
  - name: each field goes to its place
    apis: *apis
    steps:
      - call: get_crate
        with: {id: A7, tenant: north, shift: late}
        task: false
        api:
          name: stock
          request: GET /crates/A7
          query: {depth: {$absent: true}}
          headers: {X-Tenant: north, X-Client: depot, Cookie: shift=late, Accept: application/json}
          reply: {body: {id: A7, condition: sound, secret: 1}}
        expect: {result: {structuredContent: {$exact: *crate}}}
      - call: change_crate
        with: {id: A7, kind: crate}
        api:
          name: stock
          request: PATCH /main/crates/A7
          query: {v: 2}
          headers: {X-Source: mcp, Cookie: lang=en}
          body: {$exact: {by: model, kind: crate}}
          reply: {text: Changed., headers: {Content-Type: text/plain}}
        expect: {result: {content: [{text: Changed.}]}}
      - {call: change_crate, with: {id: A7, kind: barrel}, api: [], expect: {invalid: /kind}}
      - call: set_marks
        with: {id: A7, marks: [up]}
        api: {name: stock, request: PUT /crates/A7/marks, body: [up]}
      - call: attach_photo
        with: {photo: aGk=, name: a.png}
        api: {name: stock, request: POST /photos, body: {$regex: '(?is)filename="a.png".*image/png.*hi'}}
      - read: depot://crates/A7
        api: {name: stock, request: GET /crates/A7, reply: {body: *crate}}
        expect: {result: {contents: [{text: {$json: *crate}}]}}

  - name: the ledger gets a form
    apis: *apis
    steps:
      - call: book_entry
        with: {amount: 5}
        api: {name: ledger, request: POST /entries, form: {amount: 5}, reply: {body: 12}}
        expect: {result: {structuredContent: {result: 12}}}

  - name: styles and pages
    apis: *apis
    steps:
      - call: find_crates
        with: {simple: [1, 2], label: 3, matrix: 4, form: [1, 2], spaces: [1, 2], pipes: [1, 2], tabs: [1, 2], deep: {a: 1}, json: [1]}
        api:
          name: stock
          request: GET /marks/1,2/.3/;matrix=4
          query: {form: '1,2', spaces: 1 2, pipes: 1|2, tabs: "1\t2", 'deep[a]': 1, json: '[1]'}
          reply: {body: {results: [A7], next: '?page=2'}}
        expect: {result: {structuredContent: {result: [A7], _note: {$regex: 'page\W+2'}}}}
      - call: list_moves
        api: {name: stock, request: GET /moves, reply: {body: {moves: []}, headers: {X-Cursor: c2}}}
        expect: {result: {structuredContent: {_note: {$regex: 'after\W+c2'}}}}

  - name: old names, new values, retries and errors
    apis: *apis
    steps:
      - call: fetch_crate
        with: {number: A7}
        api:
          - {name: stock, request: GET /crates/A7, reply: {status: 503, headers: {Retry-After: 0}}}
          - {name: stock, request: GET /crates/A7, reply: {body: {id: A7, condition: wet}}}
        expect: {result: {structuredContent: {condition: wet}}}
      - call: get_crate
        with: {id: B8}
        api: {name: stock, request: GET /crates/B8, reply: {status: 410}}
        expect: {result: {isError: true, content: [{text: There is no crate B8.}]}}
      - call: get_crate
        with: {id: A7}
        api: {name: stock, request: GET /crates/A7, reply: {status: 428}}
        expect: {result: {isError: true, content: [{text: {$contains: 'https://example.com/connect'}}]}}

  - name: a job is a task
    apis: *apis
    protocols: ['2026-07-28']
    steps:
      - call: count_stock
        task: true
        api:
          - {name: stock, request: POST /counts, reply: {status: 202, body: {id: J1}}}
          - {name: stock, request: GET /counts/J1, reply: {body: {state: running, percent: 50, note: Half.}}}
          - {name: stock, request: GET /counts/J1, reply: {body: {state: finished}}}
          - {name: stock, request: GET /counts/J1/sum, reply: {body: {crates: 7}}}
        expect: {result: {structuredContent: {crates: 7}}}
      - {call: reindex, expect: {error: {code: -32021}}}
      - call: reindex
        task: true
        api:
          - {name: stock, request: POST /index, reply: {status: 202, headers: {X-Job: /jobs/1}}}
          - {name: stock, request: GET /jobs/1, reply: {body: {indexed: 7}}}
        expect: {result: {structuredContent: {indexed: 7}}}

  - name: a search, a view and a skill
    apis: *apis
    steps:
      - request: tools/list
        expect: {result: {tools: {$length: 4, $contains: {name: get_crate, _meta: {ui: {resourceUri: 'ui://views/get_crate.html'}}}}}}
      - call: search_tools
        with: {query: list_moves, limit: 1}
        expect: {result: {structuredContent: {tools: [{name: list_moves, description: {$contains: 'Deprecated: Use find_crates.'}}]}}}
      - read: ui://views/get_crate.html
        expect: {result: {contents: [{text: {$contains: A crate.}, _meta: {ui: {prefersBorder: true, domain: depot.example.com}}}]}}
      - read: skill://returns/references/policy.md
        expect: {result: {contents: [{text: {$contains: bay 1}}]}}
      - {prompt: greet, expect: {result: {messages: [{content: {text: Hello.}}]}}}

  - name: Rust reads settings, and makes requests
    apis: *apis
    steps:
      - {call: read_sign, expect: {result: {content: [{text: '4 bays, 3 free'}]}}}
      - {call: measure_photo, with: {photo: aGk=}, expect: {result: {content: [{text: 2 bytes}]}}}
      - {call: move_crate, with: {id: 7A, way: up, found: sound}, api: [], expect: {invalid: /id}}
      - call: move_crate
        with: &move {id: A7, way: down, bays: [1, 2], found: sound, left: dented}
        api:
          - {name: stock, request: POST /moves, body: {$exact: *move}, reply: {status: 201, body: 7, headers: {X-Move: m1}}}
          - {name: stock, request: PUT /gate, form: {open: 'true'}, reply: {text: open}}
          - {name: stock, request: PATCH /log, body: moved, headers: {Content-Type: text/plain}}
          - {name: stock, request: DELETE /holds, reply: {status: 409, text: none}}
          - {name: stock, request: OPTIONS /gate}
          - {name: stock, request: GET /crates/A7, query: {depth: 2}, headers: {X-Tenant: north}, reply: {body: *crate}}
        expect: {result: {structuredContent: *crate}}

  - name: Rust begins a task, and sends a link
    apis: *apis
    protocols: ['2026-07-28']
    steps:
      - {call: weigh, with: {crates: 2}, task: handle, save: {id: /taskId}}
      - {follow: '${id}', expect: {result: {structuredContent: {result: 40}}}}
      - call: unlock
        answers: [{url: /key, action: decline}]
        expect: {result: {content: [{text: locked}]}}
