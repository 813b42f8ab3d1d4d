name: demo
version: 1.0.0
resources:
  all:
    uri: notes://all
    text: Hello.
    output: text
    call: load()
types:
  Point: {type: string, fields: {x: number}}
