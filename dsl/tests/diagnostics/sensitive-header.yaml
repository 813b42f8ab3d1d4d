name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      key: {type: string, sensitive: true, header: Key}
