name: demo
version: 1.0.0
resources:
  handbook: {uri: 'notes://handbook', text: Hello.}
subscriptions:
  changes: {resource: handbok}
