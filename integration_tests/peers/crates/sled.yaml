scenarios:
  - name: a value is stored, read and removed
    steps:
      - {call: insert, with: {key: tea, value: grün}, expect: {result: {structuredContent: {result: null}}}}
      - {call: get, with: {key: tea}, expect: {result: {content: [{text: grün}]}}}
      - {call: scan_prefix, with: {prefix: t}, expect: {result: {structuredContent: {result: [[tea, grün]]}}}}
      - {call: remove, with: {key: tea}, expect: {result: {structuredContent: {result: grün}}}}
      - {call: get, with: {key: tea}, expect: {result: {isError: true}}}
