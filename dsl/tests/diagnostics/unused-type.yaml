name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
types:
  Spare: string
  Signup: {form: true, fields: {name: Name}}
  Name: string
