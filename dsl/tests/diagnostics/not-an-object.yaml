name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input: string
prompts:
  ask:
    dynamic: true
    arguments: map<string>
