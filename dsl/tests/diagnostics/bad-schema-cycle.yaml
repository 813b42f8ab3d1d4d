name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      itself: {schema: {$ref: '#'}}
      anchored: {schema: {$anchor: top, not: {$ref: '#top'}}}
      mutual:
        schema:
          $ref: '#/$defs/A'
          $defs:
            A: {allOf: [{$ref: '#/$defs/B'}]}
            B: {$ref: '#/$defs/A'}
      tree: {schema: {anyOf: [{type: string}, {items: {$ref: '#'}}]}}
