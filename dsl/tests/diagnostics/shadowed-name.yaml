name: demo
version: 1.0.0
services:
  store: crate::Store
tools:
  ping:
    description: Answer.
    input: {store: string, ctx: string}
    call: store.ping()
