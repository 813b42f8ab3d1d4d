name: probe
version: 1.10
title: Probe
description: Has every feature that shows on the wire.
instructions: Call anything.
websiteUrl: https://example.com/probe
icons: [{src: 'https://example.com/probe.png', mimeType: image/png}]
http:
  path: /mcp

use:
  - mcp_gen_runtime::Content

types:
  Color:
    enum: [red, green, grey]
  Small: {type: u32, maximum: 100000}
  Echo:
    fields:
      text?: {type: string, maxLength: 5}
      count?: u8
      flag?: boolean
      color?: Color
      labels?: {type: array, items: {type: string, pattern: '^[a-z]+$'}}
      point?: {fields: {x: number}}
  Guest:
    form: true
    fields:
      name: {type: string, minLength: 1}
      seats: {type: u8, default: 1}
  Query:
    fields:
      limit: {type: u32, maximum: 500, default: 50}
      open?: boolean
      ratio?: number
      id?: array<integer>
      any?: any

errors:
  out_of_stock:
    description: Only {{ left }} left.
    fields: {left: u32}
  bad_dates:
    description: The end is before the start.
    kind: invalid
  no_such_item:
    description: There is no item {{ id }}.
    kind: notFound
    fields: {id: u64}

tools:
  echo:
    description: Gives its arguments back.
    title: Echo
    icons: [{src: 'https://example.com/echo.png'}]
    meta: {example.com/cost: 1}
    readOnly: true
    tags: [basic]
    input: Echo
    output: Echo
    call: input
  fail:
    description: Fails as it is told to.
    input:
      how: {enum: [declared, invalid, not_found, internal, panic, bad_result]}
    output: Small
  big:
    description: Gives a long text.
    tags: [bulk]
    input: {bytes: usize, padding?: string}
    output: text
    call: '"x".repeat(bytes)'
  wait:
    description: Runs until the test releases it.
    input: {name: string}
    output: text
  nap:
    description: Sleeps, and then answers.
    input: {ms: u64}
    call: tokio::time::sleep(std::time::Duration::from_millis(ms)).await
  overdue:
    description: Outlasts its timeout.
    timeout: 20ms
    call: std::future::pending::<()>().await
  count:
    description: Streams numbers, and can wait to be released after the first.
    input: {to: u32, pause: {type: boolean, default: false}}
    stream: Small
  spell:
    description: Previews its words, with progress between them.
    stream: string
    output: text
  endless:
    description: Streams until it is stopped.
    stream: u64
  hog:
    description: Reports progress, and then holds its thread until the test releases it.
  chatter:
    description: Logs at three levels, and notifies.
  blocks:
    description: Gives every kind of block.
    output: content
    call: |
      use mcp_gen_runtime::{Resource, ResourceContents};
      vec![
          Content::text("one"),
          Content::image([1, 2, 3], "image/png"),
          Content::audio([4, 5], "audio/wav"),
          Content::link(Resource::new("item://items/1", "first").with_title("First")),
          Content::embedded(ResourceContents::blob("note://raw", [255])),
      ]
  book:
    description: Asks for a guest, and then for a greeting and the roots together.
    input: {table?: u8}
    output: text
  greeting:
    description: Asks for a greeting and the roots together.
    output: text
  locate:
    description: Has arguments that are repeated in headers.
    input:
      region: {type: string, header: Region}
      near?: {fields: {floor: {type: i32, header: Floor}}}
    output: text
    call: region
  login:
    description: Takes a secret.
    scopes: [admin]
    input:
      user: string
      password: {type: string, minLength: 8, sensitive: true}
    output: text
    call: 'format!("{user} gave {password}")'
  whoami:
    description: Says what the context knows.
    readOnly: true
    output: {client?: string, caller?: string, header?: string, meta?: any}

resources:
  note:
    uri: note://readme
    title: Readme
    mimeType: text/markdown
    cache: {ttl: 5m, scope: public}
    text: '# Read me'
  picture:
    uri: note://picture
    mimeType: image/png
    output: bytes
    call: vec![0, 159, 255]
  search:
    uri: search://{query}
    params: {query: string}
    output: text
    call: query
  menu:
    uri: menu://café/{color}
    params: {color: Color}
    output: text
    call: color.to_string()
  query:
    uri: data://query{?limit,open,ratio,id*,any*}
    params: Query
    output: Query
    call: input
  item:
    uri: item://items/{id}
    cache: {ttl: 1m, scope: public}
    params:
      id: {type: u64, complete: true}
    output: {id: u64}
    list: true
  vault:
    uri: vault://{key}
    params:
      key: {type: string, sensitive: true}
    scopes: [admin]
    cache: {ttl: 1m, scope: public}
    output: text
    call: |
      if key != "right" {
          return Err(mcp_gen_runtime::Error::not_found("No such key."));
      }
      "gold".to_owned()

subscriptions:
  items:
    resource: item
    watch: true
  notes:
    resource: note

prompts:
  greet:
    description: Greets someone.
    title: Greet
    arguments:
      name: {type: string, title: Name}
      times: {type: u8, default: 1}
      color?: Color
    messages:
      - role: user
        text: 'Hello {{ name }}{{ "!" * times }}{% if color %} You look {{ color }}.{% endif %}'
      - role: assistant
        audio: {file: ../conformance/silence.wav}
  advise:
    description: Answers itself only for one topic.
    dynamic: true
    arguments: {topic: string}
    messages:
      - {role: user, text: 'Advise me on {{ topic }}.'}

notifications:
  alarm:
    description: Something happened.
    payload: {level: {type: u8, maximum: 9}}
  mood:
    direction: toServer
    description: How the client feels.
    payload: {word: {type: string, minLength: 1}}
