# Every key that the design language gained in mcp-gen 0.2.
name: depot
version: 2.0.0
description: Crates in a depot, over its HTTP API.
http: {path: /mcp}
client: true
allow: [nullable-input, root-union, unusable-header, sensitive-form, sensitive-url, cleartext-credentials, read-only-write,
  unlisted-error, unused-api, unreachable-asset]
server:
  discovery: search
  pinned: [get_crate]
  schemas: strict
  resultBytes: 50000
skills: [parts/skills/returns]

config:
  bays: {type: u32, minimum: 1, default: 4, description: How many bays there are.}
  stock_url: {type: string, default: 'https://stock.example.com/v1'}
  region?: {enum: [north, south]}
  token?: {type: string, sensitive: true}

services:
  sign:
    type: String
    build: format!("{} bays", config.bays)

apis:
  stock:
    description: What is in the depot.
    url: {config: stock_url}
    auth: [{bearer: {config: token}}, none]
    headers: {X-Client: depot, X-Region: {config: region}}
    timeout: 1m
    retries: 1
    replyBytes: 1000000
  ledger:
    url: https://ledger.example.com
    roots: [parts/root.pem]
    auth:
      - all:
          - basic: {user: depot, password: {env: LEDGER_PASSWORD}}
          - apiKey: {name: X-Key, in: header, prefix: 'Key ', value: {env: LEDGER_KEY}}
          - apiKey: {name: key, in: query, value: {env: LEDGER_KEY}}
          - apiKey: {name: key, in: cookie, value: {env: LEDGER_KEY}}
      - clientCredentials: &oauth
          tokenUrl: /token
          clientId: depot
          clientSecret: {file: ledger.secret}
          clientAuth: body
          scopes: [entries]
          audience: ledger
          resource: https://ledger.example.com
      - tokenExchange: {<<: *oauth, clientAuth: basic}
      - hook
      - none

types:
  Condition: {enum: [sound, dented], open: true}
  Crate: {fields: {id: string, condition: Condition}}

errors:
  no_such_crate:
    description: There is no crate {{ id }}.
    fields: {id: string}
    kind: notFound
    status: [404, 410]
    api: stock
    operations: [get_crate]
  not_connected: {description: Connect the depot first., status: 428, link: 'https://example.com/connect'}

notifications:
  opened: {description: The depot has opened.}

tools:
  get_crate:
    description: Give one crate.
    alias: fetch_crate
    errors: [no_such_crate, not_connected]
    input:
      id: {type: string, in: path, alias: number}
      tenant?: {type: string, in: header, as: X-Tenant}
      shift?: {type: string, in: cookie}
      depth: {type: u8, in: query, default: 1, sendDefault: false}
    output: Crate
    request: {route: 'GET /crates/{id}', api: stock, accept: application/json}
    ui:
      file: parts/crate.html
      visibility: [model, app]
      csp:
        connectDomains: ['https://stock.example.com']
        resourceDomains: ['https://cdn.example.com']
        frameDomains: ['https://maps.example.com']
        baseUriDomains: ['https://example.com']
      permissions: [camera, microphone, geolocation, clipboardWrite]
      domain: depot.example.com
      prefersBorder: true

  find_crates:
    description: Find crates by their marks.
    input:
      simple: {type: array<u8>, style: simple}
      label: {type: u8, style: label}
      matrix: {type: u8, style: matrix}
      form: {type: array<u8>, style: form, explode: false}
      spaces: {type: array<u8>, style: spaceDelimited}
      pipes: {type: array<u8>, style: pipeDelimited}
      tabs: {type: array<u8>, style: tabDelimited}
      deep: {fields: {a: u8}, style: deepObject}
      json: {type: array<u8>, style: json}
      page?: u32
    request: {route: 'GET /marks/{simple}/{label}/{matrix}', api: stock, select: /results, next: {pointer: /next}}

  list_moves:
    description: List the moves of crates.
    deprecated: Use find_crates.
    resultBytes: 1000
    input: {after?: string}
    request: {route: GET /moves, api: stock, next: {header: X-Cursor, field: after}}

  change_crate:
    description: Change a crate.
    input:
      id: string
      kind: {type: string, const: crate, in: body}
      colour: {type: string, default: red}
    request:
      route: PATCH /{site}/crates/{id}
      api: stock
      sendDefaults: false
      fixed: {path: {site: main}, query: {v: 2}, header: {X-Source: mcp}, cookie: {lang: en}, body: {by: model}}

  set_marks:
    description: Replace the marks of a crate.
    input: {id: string, marks: {type: array<string>, whole: true}}
    request: {route: 'PUT /crates/{id}/marks', api: stock}

  attach_photo:
    description: Attach a photo.
    input:
      photo: {type: bytes, filename: {field: name}, contentType: image/png}
      name: string
    request: {route: POST /photos, api: stock, body: multipart}

  book_entry:
    description: Book an entry in the ledger.
    tags: [money]
    scopes: [entries]
    timeout: 1m
    input: {amount: u32}
    output: u32
    request: {route: POST /entries, api: ledger, body: form}

  count_stock:
    description: Count all crates.
    task: true
    output: {crates: u32}
    request:
      route: POST /counts
      api: stock
      poll:
        pointer: /id
        route: GET /counts/{job}
        status: /state
        done: finished
        failed: [failed, cancelled]
        progress: /percent
        total: 100
        message: /note
        every: 10ms
        result: GET /counts/{job}/sum
        cancel: DELETE

  reindex:
    description: Rebuild the index.
    task: required
    request: {route: POST /index, api: stock, poll: {header: X-Job, every: 10ms}}

  read_sign:
    description: Read the sign at the gate.
    readOnly: true
    output: text
    call: format!("{sign}, {} free", config.bays - 1)

  measure_photo:
    description: Give the size of a photo.
    input: {photo: bytes}
    output: text
    call: format!("{} bytes", photo.len())

  weigh:
    description: Weigh some crates.
    readOnly: true
    task: {required: true, deferred: true, ttl: 1d}
    input: {crates: u32}
    output: u32

  move_crate:
    description: Move a crate, with each kind of request.
    input:
      id: {type: string, pattern: '^[A-Z][0-9]+$'}
      way: {enum: [up, down]}
      bays?: array<u8>
      found: Condition
      left?: Condition
    output: Crate

  unlock:
    description: Ask for the key on a web page.
    output: text

resources:
  crate:
    uri: depot://crates/{id}
    params: {id: string}
    deprecated: true
    request: {route: 'GET /crates/{id}', api: stock}

prompts:
  greet:
    description: Greet a driver.
    deprecated: true
    messages: [{role: user, text: Hello.}]
