name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      root: Node
types:
  Node:
    fields: {children: array<Node>}
