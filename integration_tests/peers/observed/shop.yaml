# Over the API of watch.py.
name: shop
version: 1.0.0
http: {path: /mcp}
apis:
  shop: {description: Has orders.}
tools:
  get_order:
    description: Give an order.
    input: {id: string}
    request: GET /orders/{id}
  export:
    description: Start an export that never ends.
    task: true
    request:
      route: POST /exports
      poll: {status: /state, done: finished, every: 1s}
