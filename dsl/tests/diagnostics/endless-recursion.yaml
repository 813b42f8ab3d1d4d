name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
types:
  Node:
    fields: {next: Node}
  Either:
    oneOf: [Either, string]
  A: B
  B: A
