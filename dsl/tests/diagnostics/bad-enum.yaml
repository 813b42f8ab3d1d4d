name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {enum: []}
      b: {enum: [1, two]}
      c: {enum: [low, null]}
      d: {type: u8, enum: [1, 256]}
