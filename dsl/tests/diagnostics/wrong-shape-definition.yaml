name: demo
version: 1.0.0
tools:
  list:
    description: List.
    input: {type: string, maxItems: u8}
    output: {type: array<string>, maxItems: 3}
