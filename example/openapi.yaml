openapi: 3.1.0
info: {title: Shop, version: 1.0.0}
servers:
  - url: http://127.0.0.1:3000
paths:
  /orders/{id}:
    get:
      operationId: getOrder
      summary: Give one order.
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}
      responses:
        '200': {description: The order.}
