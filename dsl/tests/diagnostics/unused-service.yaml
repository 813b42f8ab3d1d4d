name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    call: store.ping()
services:
  store: crate::Store
  mailer: crate::Mailer
