name: demo
version: 1.0.0
include: [parts/first.yaml]
tools:
  ping:
    description: Answer.
