openapi: 3.1.0
info: {title: Exports, version: 1.0.0}
servers: [{url: 'https://files.example.com'}]
paths:
  /exports/{name}:
    get:
      operationId: export
      summary: Give an export.
      tags: [exports]
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        '200':
          description: The export.
          content:
            application/json:
              schema: {type: object, required: [file], properties: {file: {type: string}}}
  /purges:
    post:
      operationId: purge
      summary: Delete all exports.
      responses:
        '204': {description: They are gone.}
