# Every key of the language.
name: everything
version: 1.10
title: Everything
description: Größe, 尺寸, حجم 🙂
instructions: |
  Two lines,
  both kept.
websiteUrl: https://example.com/
icons:
  - {src: 'https://example.com/icon.png', mimeType: image/png, sizes: [48x48], theme: dark}
include: [parts/shared types.yaml]
http:
  path: /mcp
server:
  errorCodes: mcp
  arguments: strict
  protocolVersions: [2026-07-28, 2025-11-25]
  describeConstraints: true
  cache: {ttl: 5m, scope: public}
allow: [recursive-input, unused-type]
use: [futures::StreamExt, 'std::fmt::{self, Write}']
x-reading: &reading
  readOnly: true
  timeout: 500ms

services:
  store: std::sync::Mutex<crate::Store>
  type: dyn crate::Typist

types:
  Switch:
    enum: [no, on, 'null']
  Level:
    type: u8
    enum: {1: Low., 2: High.}
  Tree:
    type: object
    open: true
    minProperties: 1
    fields:
      children: {type: array<Tree>, default: []}
  Forest: array<Tree>
  Shape:
    tag: kind
    oneOf:
      point:
      tree: Tree
      circle:
        rustName: Round
        fields:
          radius: {type: f32, exclusiveMinimum: 0, exclusiveMaximum: 1.50e3, multipleOf: 0.1, default: 0.30}
    examples: [{kind: point}, {kind: circle, radius: 2}]
  Id:
    oneOf: [u64, uuid]
  Moment: {type: datetime, rust: 'chrono::DateTime<chrono::Utc>'}
  Ticket: {rust: crate::Ticket}
  Raw:
    schema:
      type: object
      properties:
        z: {$ref: '#/$defs/Count'}
        a: true
      $defs:
        Count: {type: integer, maximum: 18446744073709551615}
  Signup:
    form: true
    fields:
      email: {type: string, format: email, title: Email}
      switches: array<Switch>

errors:
  locked:
    description: Ticket {{ id }} is locked.
    kind: invalid
    fields: {id: u64}
    when:
      - crate::Error::Locked { id, .. } if *id > 0
      - crate::Error::Busy(id) | crate::Error::Held(id)

tools:
  search:
    <<: *reading
    timeout: 2m
    task: {required: true, ttl: 1d, deferred: true}
    description: Search.
    title: Search
    meta: {z: 1, a: [1.50]}
    destructive: false
    idempotent: true
    openWorld: false
    tags: [read]
    scopes: [notes:read]
    allow: [property-name]
    input:
      size: PageSize
      region?: {type: string, header: Region, minLength: 2, maxLength: 8, pattern: '^\w+$'}
      price: {type: decimal, default: 1.50}
      note?: {type: string, nullable: true, sensitive: true, deprecated: true}
      store: {type: string, rustName: loop}
      sure\?: boolean
      counts: {type: map, values: {type: i8, minimum: -1}, maxProperties: 3}
      ids: {type: array, items: Id, minItems: 1, maxItems: 9, uniqueItems: true}
      forest?: Forest
    output: content
    stream: {line: string}
    blocking: true
    call: |
      let found = store.search(&r#loop);
      r#type.write(found)
  raw:
    description: Take anything.
    input: Raw
    output: text

resources:
  handbook:
    uri: notes://handbook
    file: parts/handbook.md
    cache: {ttl: 0}
  file:
    uri: notes://café/{+path}{?limit,tags*}
    params:
      path: {type: string, complete: {call: 'vec![]'}}
      limit?: any
      tags?: array<string>
    output: bytes
    list: true

prompts:
  review:
    arguments:
      topic: {type: string, complete: true}
      strict?: boolean
    dynamic: true
    messages:
      - {role: user, text: 'Plain { text }.'}
      - {role: user, text: "{{topic}} and {{ topic }}\n"}
      - {role: assistant, text: '{% for n in range(2) if strict is defined %}{{ n | string }}{% endfor %}'}
      - role: user
        resource: {uri: 'notes://{{ topic }}', mimeType: text/plain, text: '{% raw %}{{ a | b }}{% endraw %}'}
      - role: user
        image: {file: parts/dot.svg}
      - role: user
        audio: {file: parts/dot.svg, mimeType: audio/wav}

notifications:
  changed:
    payload: {id: u64}
  hello:
    direction: toServer
    method: acme/hello
    call: store.greet()

subscriptions:
  files:
    resource: file
    description: A file changed.
    watch: true
