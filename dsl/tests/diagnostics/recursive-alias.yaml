name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
types:
  Tree: array<Tree>
