name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      id:
        type: string
        pattern: |
          ^[a-z]+$
        maxLength: 8
