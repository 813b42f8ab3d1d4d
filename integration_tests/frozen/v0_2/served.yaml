# A design that needs no Rust. Its server wrote state/tasks.db.
name: exports
version: 1.0.0
description: Exports from the depot.
http: {path: /mcp}
server: {discovery: list, schemas: full}
apis:
  files: {url: 'https://files.example.com', retries: 0, timeout: 10m}
errors:
  locked: {description: Unlock the export first., status: 428, link: 'https://example.com/unlock'}
tools:
  export:
    description: Give an export. It may run again after a crash.
    task: {ttl: 3650d}
    input: {name: string}
    output: {file: {type: string, examples: [crates.csv]}}
    request: GET /exports/{name}
  purge:
    description: Delete all exports. It must not run again after a crash.
    task: {ttl: 3650d}
    request: POST /purges
