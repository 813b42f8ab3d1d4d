scenarios:
  - name: a ticket goes through its life
    steps:
      - call: create
        with: {ticket: {title: Printer, priority: urgent, labels: [hw], due: '2030-01-01T00:00:00Z', budget: '1.50'}}
        expect: {result: {structuredContent: {id: 1, due: '2030-01-01T00:00:00Z', budget: '1.50'}}}
      - {call: search, with: {query: print, limit: 5}, expect: {result: {structuredContent: {result: [{id: 1}]}}}}
      - {call: close, with: {id: 1, resolution: Fixed.}, expect: {result: {structuredContent: {open: false}}}}
      - {call: close, with: {id: 1, resolution: Again.}, expect: {result: {isError: true}}}
      - {call: find, with: {id: 2}, expect: {result: {isError: true}}}
      - {call: all, expect: {result: {structuredContent: {items: [{title: Printer}]}}}}
      - call: history
        with: {filter: {limit: 5, open: true, labels: []}}
        expect: {result: {structuredContent: {result: []}}}
