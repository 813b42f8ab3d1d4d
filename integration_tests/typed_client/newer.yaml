# What a client of design.yaml may meet later: a field gone, a field added, a type changed.
name: workshop
version: 2.0.0

tools:
  book:
    description: Gives other fields.
    input: {name: string, seats: u8}
    output: {name: string, table: u8}
    call: 'BookOutput { name, table: seats }'
  add:
    description: Gives words.
    input: {a: i64, b: i64}
    output: string
    call: 'format!("{a} and {b}")'
