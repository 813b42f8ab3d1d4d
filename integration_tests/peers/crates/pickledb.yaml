scenarios:
  - name: a value is stored, read and removed
    steps:
      - {call: set, with: {key: tea, value: {cups: 2}}}
      - {call: get, with: {key: tea}, expect: {result: {structuredContent: {result: {cups: 2}}}}}
      - {call: rem, with: {key: tea}, expect: {result: {structuredContent: {result: true}}}}
      - {call: get, with: {key: tea}, expect: {result: {isError: true}}}

  - name: a list is made and read
    steps:
      - {call: lcreate, with: {name: teas}}
      - {call: ladd, with: {name: teas, value: green}, expect: {result: {structuredContent: {result: true}}}}
      - {call: lget, with: {name: teas, pos: 0}, expect: {result: {structuredContent: {result: green}}}}
