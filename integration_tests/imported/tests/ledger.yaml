scenarios:
  - name: bytes are text, and a write's `None` is no error
    steps:
      - {call: insert, with: {key: a, value: é}, expect: {result: {structuredContent: {result: null}}}}
      - {call: insert, with: {key: a, value: b}, expect: {result: {structuredContent: {result: é}}}}
      - {call: entries, expect: {result: {structuredContent: {result: [[a, b]]}}}}
      - {call: magic, expect: {result: {isError: true}}}

  - name: a type parameter with serde's traits is any value
    steps:
      - {call: set, with: {key: a, value: {cups: [1, 2]}}}
      - {call: get, with: {key: a}, expect: {result: {structuredContent: {result: {cups: [1, 2]}}}}}
      - {call: get, with: {key: b}, expect: {result: {isError: true}}}

  - name: a flattened enum and a duration have the keys that serde gives them
    steps:
      - {call: swap, with: {mark: {Whole: 3, position: 1}}, expect: {result: {structuredContent: {result: null}}}}
      - {call: swap, with: {mark: {Part: 0.5, position: 2}}, expect: {result: {structuredContent: {result: {Whole: 3}}}}}
      - call: double
        with: {span: {secs: 1, nanos: 600000000}}
        expect: {result: {structuredContent: {secs: 3, nanos: 200000000}}}

  - name: a write needs no result, text is parsed, and a tuple may be absent
    steps:
      - {call: create, with: {key: "000"}}
      - {call: sizes, with: {skipped: "0"}, expect: {result: {structuredContent: {result: [3, 0]}}}}
      - {call: sizes, with: {skipped: "9"}, expect: {result: {structuredContent: {result: null}}}}
