name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {type: string, minLength: 5, maxLength: 2}
      b: {type: u8, minimum: 300}
      c: {type: integer, exclusiveMinimum: 1, exclusiveMaximum: 2}
      d: {type: u32, minimum: 11, maximum: 14, multipleOf: 5}
      e: {type: Short, minLength: 9}
      f: {type: array<boolean>, uniqueItems: true, minItems: 3}
types:
  Short: {type: string, maxLength: 8}
