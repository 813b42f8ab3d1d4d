name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      level: {enum: [1, 2, 3]}
