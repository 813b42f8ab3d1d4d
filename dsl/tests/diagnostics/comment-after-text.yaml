name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    title: Use # for channels
  pong:
    description: Reply.  # A comment.
