# A design that has changed, and keeps its clients.
name: changed
version: 2
client: true

types:
  State: {enum: [open, other], open: true}
  Code: {enum: [200, 404], open: true}
  Place:
    oneOf:
      - fields: {town: {type: string, alias: city}}
      - string

tools:
  find:
    description: Find.
    alias: [search]
    input:
      text: {type: string, alias: [query, q], minLength: 1}
      place?: Place
      state?: State
    output: text
    call: format!("{text} {place:?} {state:?}")
  states:
    description: Give what a back end said.
    deprecated: Use find.
    input: {word: string, code: i64}
    output: {states: array<State>, code: Code}
    call: 'StatesOutput { states: vec![State::Open, word.into()], code: code.into() }'

resources:
  rules: {uri: 'changed://rules', text: None., deprecated: true}

prompts:
  greet:
    arguments: {name: {type: string, alias: who}}
    messages: [{role: user, text: 'Hello, {{ name }}.'}]
