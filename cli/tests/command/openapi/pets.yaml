swagger: '2.0'
paths:
  /pets:
    post:
      parameters:
        - {name: pet, in: body, required: true, schema: {$ref: '#/definitions/Pet'}}
definitions:
  Pet:
    discriminator: kind
    required: [kind]
    properties: {kind: {type: string}}
  Cat:
    allOf:
      - $ref: '#/definitions/Pet'
      - properties: {lives: {type: integer, maximum: 9}}
  Lion:
    x-ms-discriminator-value: big-cat
    allOf: [{$ref: '#/definitions/Cat'}]
    properties: {mane: {type: boolean}}
