name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      to: {type: string, format: email, examples: [ada@example.com, nobody]}
