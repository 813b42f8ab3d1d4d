name: demo
version: 1.0.0
server:
  arguments: strikt
  protocolVersions: [2024-01-01]
http: {path: mcp}
allow: [unused-types]
tools:
  ping:
    description: Answer.
    timeout: 30
    input:
      step: {type: integer, multipleOf: 0.5}
      name: {type: string, minLength: -1}
prompts:
  ask:
    messages:
      - {role: system, text: Be brief.}
