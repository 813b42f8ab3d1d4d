tools:
  ping:
    description: Answer.
