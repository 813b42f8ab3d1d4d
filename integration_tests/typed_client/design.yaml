name: workshop
version: 1.0.0
client: true
http:
  path: /mcp

types:
  Client:
    fields:
      name: {type: string, minLength: 1}
      seats: {type: u8, default: 2}
      note?: {type: string, nullable: true}
      photo?: bytes
  Code:
    oneOf:
      - fields: {short: {type: string, maxLength: 2}}
      - fields: {short: string, long: string}
      - fields: {short: string}
  Coded:
    fields: {code: Code}

errors:
  closed:
    description: Closed until {{ hour }}.
    fields: {hour: u8}

tools:
  book: {description: Gives the client back., input: Client, output: Client, call: input}
  decode: {description: Gives a union alone., input: Coded, output: Code, call: input.code}
  add: {description: Gives a number., input: {a: i64, b: i64}, output: i64, call: a + b}
  index: {description: Gives a text., output: text, call: '"one".to_owned()'}
  connect: {description: Has the name of a method of the client., output: boolean, call: 'true'}
  blocks: {description: Gives blocks., output: content, call: 'vec![mcp_gen_runtime::Content::text("one")]'}
  enter: {description: Fails., call: 'Err::<(), _>(Failure::Closed { hour: 9 })?'}
  join:
    description: Takes and gives bytes outside any struct.
    input: map<bytes>
    output: bytes
    call: input.into_values().flatten().collect()
  count:
    description: Streams its result.
    input: {to: u32}
    stream: u32
    call: for number in 1..=to { stream.send(number).await?; }
  chunks:
    description: Streams bytes.
    stream: bytes
    call: stream.send(vec![0, 255]).await?
  spell:
    description: Previews its result.
    stream: string
    output: text
    call: |
      stream.send("a".to_owned()).await?;
      "ab".to_owned()

resources:
  rules: {uri: 'shop://rules', text: Wear goggles.}
  design: {uri: 'shop://design', file: design.yaml}
  logo: {uri: 'shop://logo', output: bytes, call: 'vec![0, 159]'}
  shelf:
    uri: shop://shelves/{name}{?tags*}
    params: {name: string, tags?: array<string>}
    output: array<string>
    call: '[vec![name], tags.unwrap_or_default()].concat()'

prompts:
  book:
    arguments: {name: string, seats: u8, hall?: string}
    messages:
      - {role: user, text: 'Book {{ seats }} for {{ name }}.'}
