name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
errors:
  locked:
    description: Ticket {{ id }} is locked.
    fields: {id: u64}
    when: StoreError::Locked { .. }
