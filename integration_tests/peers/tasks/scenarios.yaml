# For mcp-gen-conformance and for fastmcp_server.py alike.
scenarios:
  - name: a task is followed to its end
    steps:
      - call: slow_compute
        with: {seconds: 0, label: A}
        task: true
        expect: {result: {content: [{text: Computed A.}]}}
      - call: failing_job
        task: true
        expect: {result: {isError: true}}
  - name: a task asks a question
    steps:
      - call: confirm_delete
        with: {filename: a.txt}
        task: handle
        save: {id: /taskId}
      - follow: ${id}
        answers: [{action: accept, content: {confirm: true}}]
        expect: {result: {content: [{text: 'Confirmed: true'}]}}
  - name: a task is cancelled
    steps:
      - call: slow_compute
        with: {seconds: 600}
        task: handle
        expect: {result: {status: working}}
        save: {id: /taskId}
      - request: tasks/cancel
        with: {taskId: '${id}'}
      - follow: ${id}
        expect: {error: {message: {$contains: was cancelled}}}
      - follow: no-such-task
        expect: {error: {code: -32602}}
