name: demo
version: 1.0.0
use: [use std::fmt]
services:
  store: crate::store.Store
errors:
  any: {description: Failed., when: _}
tools:
  ping:
    description: Answer.
    call: store.find(id
  count:
    description: Count.
    call: format!("item # {n}")
