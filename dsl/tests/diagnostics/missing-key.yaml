name: demo
tools:
  ping:
    input:
      body: {resolution: string}
      tags: {type: array}
      shape: {oneOf: {dot: {fields: {}}}}
resources:
  all: {uri: 'notes://all'}
prompts:
  empty: {description: Nothing.}
