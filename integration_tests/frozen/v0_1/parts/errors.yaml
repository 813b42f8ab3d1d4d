errors:
  no_such_part:
    description: There is no part {{ id }}.
    kind: notFound
    fields: {id: u64}
    when: crate::stock::StockError::Missing { id }
  unavailable:
    description: That part is not to be had.
    kind: failed
    when:
      - crate::stock::StockError::Late { days } if *days > 30
      - crate::stock::StockError::Withdrawn
  too_many:
    description: '{{ wanted }} {% if wanted == 1 %}is{% else %}are{% endif %} too many.'
    kind: invalid
    fields: {wanted: u32}
