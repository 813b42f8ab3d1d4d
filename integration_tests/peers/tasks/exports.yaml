# Over the jobs of fastmcp_server.py.
name: exports
version: 1.0.0
http: {path: /mcp}
apis:
  exports: {description: Has jobs.}
tools:
  export:
    description: Export everything.
    task: true
    output: {rows: u32}
    request:
      route: POST /exports
      poll: {status: /state, done: finished, progress: /rows, every: 100ms}
