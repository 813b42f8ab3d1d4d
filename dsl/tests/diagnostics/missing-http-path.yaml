name: demo
version: 1.0.0
http: {}
tools:
  ping:
    description: Answer.
