name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {type: u32, maximum: 10, default: 20}
      b: {type: string, default: 5}
      c: {enum: [low, high], default: medium}
      d: {type: array<date>, default: [2026-02-30]}
      e: {type: string, default: null}
types:
  Node:
    fields:
      next: {type: Node, default: {}}
