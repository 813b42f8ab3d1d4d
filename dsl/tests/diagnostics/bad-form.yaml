name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
types:
  Signup:
    form: true
    fields:
      name: string
      address: {fields: {city: string}}
      notes: array<string>
