scenarios:
  - name: serde's attributes hold on the wire
    steps:
      - call: add
        with:
          book: {name: Emma, pageCount: 400, tags: [old], format: {type: audio-book, minutes: 9}, shelf: [1, b]}
        expect: {result: {structuredContent: {result: 1}}}
      - {call: add, with: {book: {name: Ulysses, format: {type: hard-cover}, shelf: [2, c]}}}
      - call: get
        with: {id: 2}
        expect:
          result: {structuredContent: {$exact: {name: Ulysses, tags: [], format: {type: hard-cover}, shelf: [2, c]}}}
      - call: find
        with: {query: {title_has: mm}, type: old}
        expect: {result: {structuredContent: {items: [{name: Emma}], total: 2}}}
      - {call: find, with: {query: everything}, expect: {result: {structuredContent: {items: {$length: 2}}}}}
      - {call: count, with: {tags: [old, new]}, expect: {result: {structuredContent: {old: 1, new: 0}}}}
      - {call: lend, with: {title: Emma}}
      - {call: lend, with: {title: Emma}, expect: {error: {code: -32603}}}
      - {call: add, with: {book: {title: Wrong}}, expect: {error: {code: -32602}}}

  - name: borrowed results and awkward parameters
    steps:
      - {call: motto, expect: {result: {content: [{text: Read on.}]}}}
      - {call: rooms, expect: {result: {structuredContent: {result: [hall, attic]}}}}
      - {call: number, with: {input: a/40.txt, library: ab}, expect: {result: {structuredContent: {result: 42}}}}
      - {call: get, with: {id: 9}, expect: {result: {isError: true}}}
