name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {type: integer, maxLength: 5}
      b: {type: array<string>, pattern: '^a'}
      c: {type: string, items: string}
      d: {type: decimal, minimum: 0}
      e: {type: string, complete: true}
    blocking: true
