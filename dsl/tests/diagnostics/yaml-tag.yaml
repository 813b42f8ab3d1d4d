name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    call: !done && ok
    title: !!str 5
