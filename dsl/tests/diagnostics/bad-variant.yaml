name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
types:
  Shape:
    tag: kind
    oneOf:
      label: string
      circle:
        fields: {kind: string}
