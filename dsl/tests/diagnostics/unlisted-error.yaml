name: demo
version: 1
errors:
  sold_out: {description: None is left.}
tools:
  buy:
    description: Buy.
    errors: []
    call: Err(Failure::SoldOut)?
