name: demo
version: 1.0.0
include: [parts/tool.yaml]
resources:
  all:
    uri: notes://all
    file: handbook.md
tools:
  ping:
    description: Answer.
    input: DefinedInTheMissingFile
