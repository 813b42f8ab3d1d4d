name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {type: string, pattern: '^(ab'}
      b: {type: string, pattern: '(?i)yes'}
      c: {type: string, pattern: '\Aab'}
      d: {type: string, pattern: '[z-a]'}
      e: {type: string, pattern: '[[:alpha:]]'}
      f: {type: string, pattern: '*.txt'}
