name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    call: Err(Failure::TooSlow)?
errors:
  too_slow: {description: Too slow.}
  too_fast: {description: Too fast.}
