name: shop
version: 1.0.0
apis:
  shop: {url: 'https://shop.example.com'}
tools:
  endless:
    description: Has no end.
    request: {route: POST /exports, poll: {status: /state, total: 100}}
  undecided:
    description: Ends in both ways.
    request: {route: POST /exports, poll: {status: /state, done: over, failed: [over]}}
  writing:
    description: Polls with a write.
    request: {route: POST /exports, poll: {route: POST /jobs, done: over}}
  unfilled:
    description: Has a URL, and no id.
    request: {route: POST /exports, poll: {cancel: 'DELETE /jobs/{job}'}}
  unused:
    description: Drops the id.
    request: {route: POST /exports, poll: {pointer: /id, route: GET /jobs}}
resources:
  report:
    uri: shop://report
    request: {route: GET /report, poll: true}
