name: demo
version: 1.0.0
tool: {}
tools:
  ping:
    descripton: Answer.
    inputSchema: {}
    colour: red
    annotations: {readOnlyHint: true}
    output:
      name: {type: string, min_length: 1, description: First, then last}
      page:
        type: object
        properties: {size: u32}
        required: [size]
