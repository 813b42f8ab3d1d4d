name: demo
version: 1.0.0
notifications:
  a: {method: notifications/progress}
  b: {method: notifications/demo/c}
  c: {}
