name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    call: &store.items
  pong:
    description: Reply.
    call:
