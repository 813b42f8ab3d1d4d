# Calls that are passed on: a small reply, and one of 100 KB both with and without an `output` to check it against.
name: shop
version: 1.0.0
http: {path: /mcp}
# The default would shorten the large replies.
server: {resultBytes: 1000000}

apis:
  shop: {description: The benchmark gives its address with --api.}

types:
  Order:
    fields:
      id: string
      customer: string
      title: string
      quantity: integer
      total: number
      paid: boolean

tools:
  get_order:
    description: Give one order.
    input: {id: string}
    output: Order
    request: GET /orders/{id}

  list_orders:
    description: List the orders.
    output: {orders: array<Order>}
    request: GET /orders

  export_orders:
    description: Give the orders as the API has them.
    request: GET /export
