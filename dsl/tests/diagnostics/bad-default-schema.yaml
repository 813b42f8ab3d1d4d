name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {schema: {type: string}, default: 3}
      b: {schema: {type: string}, examples: [4]}
      c: {schema: {properties: {ids: {items: {minimum: 1}}}}, default: {ids: [1, 0]}}
