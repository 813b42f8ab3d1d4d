# Every key of `apis` and `request`.
apis:
  shop:
    headers: {X-Version: 1.10}
    timeout: 20s
    retries: 1
    replyBytes: 100000
    auth:
      - bearer: {env: BRIDGE_TOKEN}
      - all:
          - basic: {user: ada, password: {env: BRIDGE_PASSWORD}}
          - apiKey: {in: query, name: key, value: {env: BRIDGE_KEY}}
      - clientCredentials:
          tokenUrl: /token
          clientId: bridge
          clientSecret: {env: BRIDGE_SECRET}
          scopes: [orders]
          audience: shop
          resource: https://shop.example.com
          clientAuth: body
      - tokenExchange: {tokenUrl: /token, clientId: {env: BRIDGE_ID}, clientSecret: {env: BRIDGE_SECRET}}
      - hook
  billing:
    auth:
      - apiKey: {name: Authorization, prefix: 'Token ', value: {env: BILLING_KEY}}
      - none

types:
  Order: {fields: {id: string, customer: u64}}

errors:
  no_such_order:
    description: There is no order {{ id }}.
    fields: {id: string}
    kind: notFound
    status: [404, 410]
    api: shop
  locked:
    description: It is locked by {{ holder }}.
    fields: {holder: string}
    status: 423
    operations: update_order
  unpaid:
    description: The account is not paid for.
    status: 402
    link: https://shop.example.com/pay?plan=basic

tools:
  get_order:
    description: Sends a field to each place but the body.
    input:
      id: {type: string, examples: [A7]}
      expand?: array<string>
      tenant?: {type: string, in: header, as: X-Tenant}
      locale?: {type: string, in: cookie}
    output: Order
    request: {route: 'GET /orders/{id}', api: shop}
  find_orders:
    description: Has styles, fixed values and pages.
    input:
      ids?: {type: array<u32>, explode: false}
      tags?: {type: array<string>, style: tabDelimited}
      filter?: {type: map<string>, style: deepObject}
      page: {type: u32, default: 1, sendDefault: false}
      size: {type: u32, default: 20}
    output: array<Order>
    request:
      route: GET /{version}/orders
      api: shop
      fixed: {path: {version: 2.10}, query: {format: json}, header: {X-Source: bridge}}
      select: /results
      next: {pointer: /next}
  update_order:
    description: Has two fields that the API names alike, and a default that is not sent.
    input:
      id: string
      body_id?: {type: string, as: id}
      note?: {type: string, nullable: true}
      priority: {type: u8, default: 3}
    request: {route: 'PATCH /orders/{id}', api: shop, sendDefaults: false, fixed: {body: {by: [bridge]}}}
  rename_order:
    description: Sends a form.
    input: {id: string, title: {type: string, maxLength: 80}}
    request: {route: 'POST /orders/{id}/name', api: shop, body: form}
  set_tags:
    description: Sends an array.
    input:
      id: string
      tags: {type: array<string>, whole: true}
    request: {route: 'PUT /orders/{id}/tags', api: shop}
  set_labels:
    description: Sends whatever it is given.
    input: map<string>
    request: {route: PUT /labels, api: shop}
  attach_file:
    description: Sends a file part.
    input:
      file: {type: bytes, filename: {field: name}, contentType: text/csv}
      name: string
    request: {route: POST /files, api: shop, body: multipart}
  put_file:
    description: Sends raw bytes.
    input: {path: string, data: bytes}
    output: text
    request: {route: 'PUT /files/{+path}', api: billing, body: application/octet-stream, accept: text/plain}
  list_events:
    description: Has a cursor, and a short result.
    input: {after?: string}
    resultBytes: 1000
    request: {route: GET /events, api: shop, next: {header: X-Cursor, field: after}}
  export_orders:
    description: Waits for a job that has a status.
    input: {shop: string}
    output: {rows: u32}
    request:
      route: POST /shops/{shop}/exports
      api: shop
      fixed: {query: {version: 2}}
      poll:
        pointer: /id
        route: GET /shops/{shop}/exports/{job}
        status: /state
        done: finished
        failed: [failed, cancelled]
        progress: /percent
        total: 100
        message: /step
        every: 20ms
        result: /links/file
        cancel: DELETE /shops/{shop}/exports/{job}
  rebuild_index:
    description: Waits for as long as the API answers 202.
    request: {route: POST /index, api: shop, poll: true}
  render_report:
    description: Waits for an operation, and reads its result by a route.
    output: text
    request:
      route: POST /reports
      api: shop
      poll: {header: X-Job, route: 'GET /jobs/{job}', status: /done, done: true, result: 'GET /reports/{job}'}

resources:
  order:
    uri: shop://orders/{id}
    params: {id: string}
    output: Order
    request: {route: 'GET /orders/{id}', api: shop}
  terms:
    uri: shop://terms
    request: {route: GET /terms, api: shop}
