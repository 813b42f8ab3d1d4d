name: demo
version: 1.0.0
resources:
  all:
    uri: notes://all
    file: parts
