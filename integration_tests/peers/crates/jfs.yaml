scenarios:
  - name: a value is stored, read and removed
    steps:
      - {call: save_with_id, with: {id: tea, obj: {cups: 2}}}
      - {call: get, with: {id: tea}, expect: {result: {structuredContent: {result: {cups: 2}}}}}
      - {call: delete, with: {id: tea}}
      - {call: all, expect: {result: {structuredContent: {$exact: {}}}}}
