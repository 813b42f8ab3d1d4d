name: demo
version: 1.0.0
tools:
  greet:
    description: Greet.
    input: {type: string}
    output: {type: string}
