# A place of each kind, at which `every_key.rs` tries each key that the language has there.
name: shop
version: 1.0.0
icons: [{src: 'https://example.com/a.png'}]
http: {path: /mcp}
server: {cache: {ttl: 5m}}
config:
  first: string
  second: string
  token: {type: string, sensitive: true}
services:
  store: {type: A, build: A}
apis:
  main:
    url: {config: first}
    auth:
      - bearer: {env: A}
      - bearer: {file: a}
      - basic: {user: a}
      - apiKey: {name: A, prefix: A, value: {env: A}}
      - clientCredentials: {tokenUrl: /token, clientId: a, clientSecret: {env: A}}
      - tokenExchange: {tokenUrl: /token, clientId: a, clientSecret: {env: A}}
      - all: [none]
    headers: {X-First: {config: first}}
  second: {}
types:
  Form: {fields: {name: {type: string}}}
skills: [first-skill]
errors:
  gone: {description: Gone., status: 404}
tools:
  typed:
    description: Has types.
    input:
      text: {type: string}
      number: {type: number}
      list: {type: array, items: string}
      map: {type: map, values: string}
      raw: {schema: {type: string}}
      named: Form
      word: {enum: [a, b]}
      choice: {tag: kind, oneOf: {a: {fields: {b: string}}, b: null}}
    call: a
  sent:
    description: Is a request.
    input:
      id: string
      after?: string
      second?: string
      first?: string
      list: {type: array<string>, in: query}
      file: {type: bytes, filename: {field: first}}
    request:
      route: POST /{id}/{a}
      api: main
      body: multipart
      fixed: {path: {a: 1}}
      next: {pointer: /next, field: after}
  whole:
    description: Has a body.
    input: {all: {type: map<string>}, page: {type: u8, default: 1, in: query}}
    request: {route: POST /all, api: main, next: {header: Link}}
  job:
    description: Polls a job.
    task: {ttl: 1h}
    request:
      route: POST /jobs
      api: main
      poll: {pointer: /id, route: 'GET /jobs/{job}', cancel: 'DELETE /jobs/{job}', status: /state, done: over, progress: /done}
  linked: {description: Follows a link., request: {route: POST /links, api: main, poll: {every: 1s}}}
  shown: {description: Has a view., ui: {file: view.html, csp: {connectDomains: ['https://example.com']}}}
  bare: {description: Has nothing.}
resources:
  first: {uri: 'shop://a/{id}', params: {id: string}, output: text, call: a, list: {call: a}}
  second: {uri: 'shop://b', output: text}
  text: {uri: 'shop://c', text: A.}
  file: {uri: 'shop://d', file: every_key.yaml}
prompts:
  pitch:
    call: a
    arguments: {topic: {type: string}}
    messages:
      - {role: user, text: A.}
      - {role: user, image: {file: every_key.yaml, mimeType: image/png}}
      - {role: user, audio: {file: every_key.yaml, mimeType: audio/wav}}
      - {role: user, resource: {uri: 'shop://a', text: A.}}
  plain: {messages: [{role: user, text: A.}]}
notifications:
  sold: {}
  seen: {direction: toServer, call: a}
subscriptions:
  changes: {resource: first}
