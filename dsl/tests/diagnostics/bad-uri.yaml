name: demo
version: 1.0.0
resources:
  a: {uri: 'handbook', text: x}
  b: {uri: 'notes://my notes', text: x}
  c: {uri: 'notes://{id', text: x}
  d: {uri: 'notes://{a}{b}', text: x}
  e: {uri: 'notes://x{#part}', text: x}
  f: {uri: 'notes://x{?q}/more', text: x}
