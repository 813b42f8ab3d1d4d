# Every construct of the design language of mcp-gen 0.1.
$schema: schemas/design.json
name: workshop
version: '1.10'
title: Workshop
description: Parts, and orders for them.
instructions: Look a part up before you order it.
websiteUrl: https://example.com/workshop
icons: &icons
  - {src: 'https://example.com/icon.png', mimeType: image/png, sizes: [48x48], theme: light}
include: [parts/errors.yaml]
http: {path: /mcp}
client: true
allow: [any-input, integer-enum, recursive-input, unportable-pattern, unused-type]
server:
  errorCodes: jsonrpc
  arguments: coerce
  protocolVersions: [2026-07-28, 2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05]
  describeConstraints: true
  cache: {ttl: 5m, scope: private}

x-listed: &listed
  icons: *icons
  meta: {example.com/shelf: 1}

use:
  - crate::stock::Stock
services:
  stock: Stock
  notes: std::sync::Mutex<Vec<String>>

types:
  Label: {type: string, minLength: 1, maxLength: 8, pattern: '^[a-z]+$', title: Label, examples: [brass]}
  Speed:
    enum:
      slow: Can wait.
      very-fast: Cannot.
  Part: {rust: crate::stock::Part}
  Size:
    rust: crate::stock::Size
    fields: {width: u16, height?: u16}
  Receipt:
    rust: crate::stock::Receipt
    fields: {paid: datetime, price: decimal}
  Drawings: map<bytes>
  Engraving:
    oneOf: [bytes, integer]
  Filter:
    tag: op
    oneOf:
      all: {fields: {}}
      not: {fields: {of: Filter}}
      sized: Box
  Box:
    fields: {depth: u8}
  Target:
    oneOf:
      - {type: string, pattern: '^@', rustName: Handle}
      - string
      - integer
  Event:
    type: object
    open: true
    fields: {name: string}
  Approval:
    form: true
    fields:
      approved: boolean
      count: {type: u8, default: 1}
  Scalars:
    fields:
      string: string
      boolean: boolean
      integer: integer
      number: number
      i8: i8
      i16: i16
      i32: i32
      i64: i64
      u8: u8
      u16: u16
      u32: u32
      u64: u64
      usize: usize
      f32: f32
      f64: f64
      uuid: uuid
      date: date
      datetime: datetime
      decimal: decimal
      bytes: bytes
      any: any
      array: array<u8>
      map: map<boolean>
  Checked:
    description: Each constraint, and each shape.
    fields:
      label?: {type: Label, maxLength: 5}
      word?: {type: string, pattern: '^(?!no)'}
      digits?: {type: string, pattern: '^\d+$'}
      email?: {type: string, format: email}
      uri?: {type: string, format: uri}
      hostname?: {type: string, format: hostname}
      ipv4?: {type: string, format: ipv4}
      ipv6?: {type: string, format: ipv6}
      uuid?: {type: string, format: uuid}
      day?: {type: string, format: date}
      instant?: {type: string, format: date-time}
      even?: {type: integer, minimum: 2, maximum: 10, multipleOf: 2}
      share?: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      offset?: {type: number, minimum: -1, maximum: 0.5}
      list?: {type: array, items: {type: u8, minimum: 1}, minItems: 1, maxItems: 2, uniqueItems: true}
      table?: {type: map, values: Label, minProperties: 1, maxProperties: 2}
      speed: {type: Speed, default: slow}
      level?: {enum: [-1, 2]}
      owner?: {type: string, nullable: true}
      secret?: {type: string, sensitive: true}
      type?: {type: string, deprecated: true}
      2fa?: {type: boolean, rustName: second_factor}
      point?:
        schema: {type: array, prefixItems: [{type: number}, {type: string}]}
      size?: Size
      filter?: Filter
      target?: Target
      event?: Event
      photo?: bytes
      engraving?: Engraving
      receipt?: Receipt

tools:
  scalars: {description: Give each scalar back., input: Scalars, output: Scalars, call: input}
  checked: {description: Give what is valid back., input: Checked, output: Checked, call: input}
  find:
    <<: *listed
    description: Look a part up.
    title: Find a part
    readOnly: true
    destructive: false
    idempotent: true
    openWorld: false
    tags: [parts]
    timeout: 30s
    input:
      id: {type: u64, examples: [1]}
      region?: {type: string, header: Region}
    output: Part
    call: |
      ctx.log(LogLevel::Info, region).await;
      stock.find(id).await?
  order:
    description: Order a part, once a person approves.
    scopes: [orders:write]
    input: {id: u64, wanted: u32}
    output: {ordered: u32}
  notes.read:
    description: Give the notes so far.
    allow: [tool-name]
    output: text
    blocking: true
    call: notes.lock().map_err(|_| "poisoned")?.join(", ")
  count: {description: Count up., input: {to: u32}, stream: u32}
  spell:
    description: Preview a word.
    stream: string
    output: text
    call: |
      stream.send("a".to_owned()).await?;
      "ab".to_owned()
  unpack:
    description: Give the drawings without their names.
    input: Drawings
    output: array<bytes>
    call: input.into_values().collect::<Vec<_>>()
  scan:
    description: Stream a picture.
    stream: bytes
    call: stream.send(vec![0, 255]).await?
  blocks: {description: Give each kind of block., output: content}
  consult: {description: Ask the client's model and for its roots., output: text}
  whoami: {description: Describe the request., output: any}
  fail: {description: Fail., input: {how: {enum: [failed, invalid, notFound, internal]}}}
  hang: {description: Report progress and then wait to be cancelled.}

resources:
  motto:
    <<: *listed
    uri: shop://motto
    title: Motto
    description: What the workshop lives by.
    mimeType: text/markdown
    cache: {ttl: 500ms, scope: public}
    text: Measure twice.
  rules: {uri: 'shop://rules', file: parts/rules.md, scopes: [rules:read]}
  pixel: {uri: 'shop://pixel', file: parts/pixel.png, mimeType: image/png}
  logo: {uri: 'shop://logo', output: bytes, blocking: true, call: 'vec![0, 255]'}
  part:
    uri: shop://parts/{id}
    params:
      id: {type: u64, complete: true}
    output: Part
    list: true
  drawer:
    uri: shop://drawers/{+path}{?limit,tags*}
    params:
      path: {type: string, complete: {call: 'vec![completion.value + "/top"]', blocking: true}}
      limit: {type: u8, default: 5}
      tags?: array<Label>
    output: text
    list: {call: 'ResourcePage::new([Resource::new("shop://drawers/top", "top")]).with_next_cursor(cursor)'}
    call: format!("{path} {limit} {}", tags.unwrap_or_default().join("+"))

prompts:
  repair:
    <<: *listed
    title: Repair
    description: Plan a repair.
    scopes: [rules:read]
    arguments: {thing: string, speed?: Speed}
    messages:
      - {role: user, text: 'Repair the {{ thing }}{% if speed %}, {{ speed }}{% endif %}.'}
      - {role: user, image: {file: parts/pixel.png, mimeType: image/png}}
      - {role: user, audio: {file: parts/silence.wav}}
      - {role: assistant, resource: {uri: 'shop://plans/{{ thing }}', mimeType: text/plain, text: 'Open the {{ thing }}.'}}
  quote:
    dynamic: true
    arguments:
      id: {type: u64, complete: true}
    messages: [{role: user, text: 'Guess a price for {{ id }}.'}]
  thank:
    arguments: {name: string}
    dynamic: true
    blocking: true
    call: vec![PromptMessage::user(format!("Thank {name}."))]

notifications:
  ordered:
    direction: toClient
    description: A part was ordered.
    payload: {id: u64}
  closing: {direction: toClient}
  drawn: {direction: toClient, payload: Drawings}
  note:
    direction: toServer
    method: notifications/note
    payload: {text: string}
    blocking: true
    call: |
      notes.lock().map_err(|_| "poisoned")?.push(text);
      ctx.notifier().motto_updated();
  delivered: {direction: toServer, payload: {id: u64}}

subscriptions:
  motto_changes: {resource: motto}
  part_changes: {resource: part, description: A part's stock., watch: true}
  drawer_changes: {resource: drawer, watch: {call: changes.report()}}
