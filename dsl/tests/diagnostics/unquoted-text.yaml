name: demo
version: 1.0.0
tools:
  a:
    description: Note: it is slow.
    call: Sum { total: 1 }
  b:
    description: Closes order #42
    call: *count + 1
  c:
    description: &co is a suffix
    call: "hello".to_owned()
    readOnly: maybe
prompts:
  d:
    arguments: {who: string}
    messages:
      - role: user
        text: {{ who }} is here
