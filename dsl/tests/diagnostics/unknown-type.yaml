name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: int
      b: bool
      c: String
      d: array<Tiket>
      e: object
      f: chrono::NaiveDate
      g: Widget
types:
  Ticket: {fields: {id: u64}}
