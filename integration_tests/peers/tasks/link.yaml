# For fastmcp_server.py.
scenarios:
  - name: a link takes the answer that names it, in a call and in a task
    steps:
      - call: connect
        answers: [{url: .test/connect, action: decline}]
        expect: {result: {content: [{text: The answer was decline.}]}}
      - call: connect
        task: true
        answers: [{url: .test/connect, action: accept}]
        expect: {result: {content: [{text: The answer was accept.}]}}
