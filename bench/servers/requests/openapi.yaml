# The API of design.yaml, for FastMCP.
openapi: 3.1.0
info: {title: shop, version: 1.0.0}
paths:
  /orders/{id}:
    get:
      operationId: get_order
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        '200':
          description: One order.
          content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
  /orders:
    get:
      operationId: list_orders
      responses:
        '200':
          description: The orders.
          content:
            application/json:
              schema:
                type: object
                required: [orders]
                properties: {orders: {type: array, items: {$ref: '#/components/schemas/Order'}}}
  /export:
    get:
      operationId: export_orders
      responses: {'200': {description: The orders as the API has them.}}
components:
  schemas:
    Order:
      type: object
      required: [id, customer, title, quantity, total, paid]
      properties:
        id: {type: string}
        customer: {type: string}
        title: {type: string}
        quantity: {type: integer}
        total: {type: number}
        paid: {type: boolean}
