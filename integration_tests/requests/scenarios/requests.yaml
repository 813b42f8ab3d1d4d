x-order: &order {id: A7, customer: 9007199254740993}
x-line: &line Twenty lines as long as this one are more than the thousand bytes that the result may have.
x-scenario: &both {apis: [shop, billing]}

scenarios:
  - name: each field goes to its place, and the reply is kept to the output
    <<: *both
    steps:
      - call: get_order
        with: {id: a/b c, expand: [lines, tax], tenant: north, locale: de}
        api:
          name: shop
          request: GET /orders/a%2Fb%20c
          query: {$exact: {expand: [lines, tax]}}
          headers: {X-Tenant: north, X-Version: 1.10, Cookie: locale=de}
          reply: {body: {<<: *order, internal: true}}
        expect:
          result: {structuredContent: {$exact: *order}}

  - name: styles, fixed values and defaults
    <<: *both
    steps:
      - call: find_orders
        with: {ids: [1, 2], tags: [a, b], filter: {state: open}}
        api:
          name: shop
          request: GET /2.10/orders
          query: {format: json, ids: '1,2', tags: "a\tb", 'filter[state]': open, size: 20, page: {$absent: true}}
          headers: {x-source: bridge}
          reply: {body: {results: [*order], next: '/2.10/orders?page=2'}}
        expect:
          result:
            structuredContent: {result: [*order]}
            content: {$contains: {text: {$regex: '"page": ?2'}}}

  - name: a JSON body has only what was given
    <<: *both
    steps:
      - call: update_order
        with: {id: A7, body_id: B8, note: null}
        api:
          name: shop
          request: PATCH /orders/A7
          body: {$exact: {by: [bridge], id: B8, note: null}}

  - name: other bodies
    <<: *both
    steps:
      - call: rename_order
        with: {id: A7, title: a&b=ü}
        api: {name: shop, request: POST /orders/A7/name, form: {$exact: {title: a&b=ü}}}
      - call: set_tags
        with: {id: A7, tags: [new]}
        api: {name: shop, request: PUT /orders/A7/tags, body: [new]}
      - call: set_labels
        with: {colour: red}
        api: {request: PUT /labels, body: {$exact: {colour: red}}}
      - call: attach_file
        with: {file: YSxi, name: lines.txt}
        api:
          name: shop
          request: POST /files
          body: {$regex: '(?si)name="file"; filename="lines.txt".*text/csv\r\n\r\na,b\r\n'}
      - call: put_file
        with: {path: 2026/a.bin, data: YSxi}
        api:
          name: billing
          request: PUT /files/2026/a.bin
          headers: {accept: text/plain, content-type: application/octet-stream}
          body: a,b
          reply: {text: stored}
        expect:
          result: {content: [{text: stored}]}

  - name: a cursor comes back, and a long result is shortened
    <<: *both
    steps:
      - call: list_events
        api:
          name: shop
          request: GET /events
          reply:
            headers: {X-Cursor: c9}
            body: {log: [*line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line, *line]}
        expect:
          result:
            structuredContent: {log: {$length: {$lt: 20}}}
            content: {$contains: {text: {$regex: '"after": ?"c9"'}}}

  - name: a status becomes its error, where that applies
    <<: *both
    steps:
      - call: get_order
        with: {id: A7}
        api: {name: shop, request: GET /orders/A7, reply: {status: 410}}
        expect:
          result: {isError: true, content: [{text: There is no order A7.}]}
      - call: update_order
        with: {id: A7}
        api: {name: shop, request: PATCH /orders/A7, reply: {status: 423, body: {holder: Bo}}}
        expect:
          result: {isError: true, content: [{text: It is locked by Bo.}]}
      - call: get_order
        with: {id: A7}
        api: {name: shop, request: GET /orders/A7, reply: {status: 423, text: Hands off.}}
        expect:
          result: {isError: true, content: [{text: {$contains: Hands off.}}]}
      - call: put_file
        with: {path: a, data: ''}
        api: {name: billing, request: PUT /files/a, reply: {status: 404, text: No such bucket.}}
        expect:
          result: {isError: true, content: [{text: {$contains: No such bucket.}}]}

  - name: a request is retried as often as its API says
    <<: *both
    steps:
      - call: get_order
        with: {id: A7}
        api:
          - &busy {name: shop, request: GET /orders/A7, reply: {status: 503}}
          - *busy
        expect:
          error: {code: -32603}

  - name: a job is polled to its end
    <<: *both
    steps:
      - call: export_orders
        with: {shop: north}
        api:
          - &start {name: shop, request: POST /shops/north/exports, reply: {status: 202, body: {id: 7}}}
          - name: shop
            request: GET /shops/north/exports/7
            query: {version: 2}
            reply: {body: {state: running, percent: 40, step: Sorting}}
          - name: shop
            request: GET /shops/north/exports/7
            reply: {body: {state: finished, links: {file: /files/7}}}
          - {name: shop, request: GET /files/7, reply: {body: {rows: 3, more: dropped}}}
        expect:
          notifications:
            - params: {progress: 0}
            - params: {progress: 40, total: 100, message: Sorting}
          result: {structuredContent: {$exact: {rows: 3}}}
      - call: export_orders
        with: {shop: north}
        api:
          - *start
          - {name: shop, request: GET /shops/north/exports/7, reply: {body: {state: failed, why: Disk full}}}
        expect:
          result: {isError: true, content: [{text: {$regex: '^The job failed.*Disk full'}}]}
      - call: rebuild_index
        api:
          - {name: shop, request: POST /index, reply: {status: 202, headers: {Location: /jobs/1}}}
          - {name: shop, request: GET /jobs/1, reply: {status: 202, headers: {Retry-After: 0}}}
          - {name: shop, request: GET /jobs/1, reply: {text: Rebuilt.}}
        expect:
          result: {content: [{text: Rebuilt.}]}
      - call: render_report
        api:
          - {name: shop, request: POST /reports, reply: {headers: {X-Job: r1}, body: {}}}
          - {name: shop, request: GET /jobs/r1, reply: {headers: {Retry-After: 0}, body: {}}}
          - {name: shop, request: GET /jobs/r1, reply: {body: {done: true}}}
          - {name: shop, request: GET /reports/r1, reply: {text: All is well.}}
        expect:
          result: {content: [{text: All is well.}]}

  - name: resources
    <<: *both
    steps:
      - read: shop://orders/A7
        api: {name: shop, request: GET /orders/A7, reply: {body: *order}}
        expect:
          result: {contents: [{mimeType: application/json, text: {$json: *order}}]}
      - read: shop://terms
        api: {name: shop, request: GET /terms, reply: {text: '# Terms', headers: {Content-Type: text/markdown}}}
        expect:
          result: {contents: [{mimeType: text/markdown, text: '# Terms'}]}
