name: demo
version: 1.0.0
tools:
  - name: ping
    description: Answer.
prompts:
  ask:
    dynamic: yes
    scopes: notes:read
    arguments:
      type: object
      properties: {id: {type: string}}
types:
  Names: [string]
  Maybe: {type: [string, 'null']}
  Size: {type: u32, maximum: '10'}
  Code: {type: string, pattern: [a-z]}
