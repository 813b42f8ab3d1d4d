name: demo
version: 1.0.0
types:
  Shared: {schema: {$id: 'https://example.com/shared', type: string}}
tools:
  within:
    description: One schema repeats an identifier.
    input:
      a:
        schema:
          $defs:
            A: {$id: 'https://example.com/a'}
            B: {$id: 'https://example.com/a'}
  across:
    description: Two schemas in one input share an anchor.
    input:
      a: {schema: {$anchor: item, type: string}}
      b: {schema: {$anchor: item, type: number}}
  apart:
    description: Each of these is published once in its document.
    input:
      a: Shared
      b: Shared
      c: {schema: {$id: 'https://example.com/c', $anchor: item}}
      d: {schema: {$anchor: item}}
    output:
      c: {schema: {$id: 'https://example.com/c'}}
