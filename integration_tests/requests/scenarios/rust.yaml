scenarios:
  - name: a call combines typed requests
    apis: [billing]
    steps:
      - call: who_ordered
        with: {id: A7}
        api:
          - {name: shop, request: GET /orders/A7, reply: {body: {id: A7, customer: 5}}}
          - {name: shop, request: GET /customers/5, reply: {body: {name: Ada}}}
        expect:
          result: {structuredContent: {name: Ada}}
      - call: who_ordered
        with: {id: B8}
        api: {name: shop, request: GET /orders/B8, reply: {status: 404}}
        expect:
          result: {isError: true, content: [{text: {$contains: There is no order}}]}

  - name: a method makes a request, with the credentials that are set
    apis: [shop]
    steps:
      - call: balance
        api: {name: billing, request: GET /balance, headers: {authorization: Token open-sesame}, reply: {text: '12'}}
        expect:
          result: {content: [{text: '12'}]}

  - name: a resource that a method lists is read by a request
    apis: [shop]
    steps:
      - read: shop://invoices/4
        api: {name: billing, request: GET /invoices/4, reply: {text: Paid.}}
        expect:
          result: {contents: [{text: Paid.}]}

  - name: an error's link is spelled out for a client that cannot open it
    apis: [shop, billing]
    steps:
      - call: balance
        api: {name: billing, request: GET /balance, reply: {status: 402}}
        expect: &unpaid
          result: {isError: true, content: [{text: {$regex: 'paid for\.\nAsk the person to open https://shop\.example\.com/pay\?plan=basic&mcp_link=.'}}]}
      - call: upgrade
        expect: *unpaid
