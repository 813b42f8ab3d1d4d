name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {type: string, pattern: '^(?!admin)'}
      b: {type: string, pattern: '^\p{L}+$'}
