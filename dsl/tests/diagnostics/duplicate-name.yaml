name: demo
version: 1.0.0
include: [parts/tools.yaml]
tools:
  ping:
    description: Answer.
    input:
      id: u64
      id?: u64
      size: {enum: [s, m, s]}
