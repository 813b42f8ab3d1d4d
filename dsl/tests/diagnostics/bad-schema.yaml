name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {schema: {$ref: 'https://example.com/a.json'}}
      b: {schema: {$ref: '#/$defs/Missing'}}
      c: {schema: {type: text, required: true}}
