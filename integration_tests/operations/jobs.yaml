# A server of tasks. Its tools note each run in a file, which outlasts the process.
name: jobs
version: 1.0.0
http:
  path: /mcp

use:
  - std::time::Duration
  - mcp_gen_runtime::Progress
  - mcp_gen_runtime::serde_json::json

types:
  Job:
    fields:
      journal: string
      key: string
      millis: {type: u32, default: 0}
      secret?: {type: string, sensitive: true}

tools:
  write:
    description: Must not run twice.
    task: true
    input: Job
    output: text
    call: crate::work(ctx, input).await?
  repeat:
    description: May run twice.
    task: true
    idempotent: true
    input: Job
    output: text
    call: crate::work(ctx, input).await?
  guarded:
    description: Needs a scope, and a client that follows tasks.
    task: required
    scopes: [jobs]
    output: text
    call: String::new()
  hasty:
    description: Outlasts its timeout.
    task: true
    timeout: 50ms
    call: tokio::time::sleep(Duration::MAX).await
  brief:
    description: Is soon forgotten.
    task: {ttl: 2s}
    input: {bytes: u32, hang: {type: boolean, default: false}}
    output: text
    call: |
      if hang {
          tokio::time::sleep(Duration::MAX).await;
      }
      "x".repeat(bytes as usize)
  crash:
    description: Panics.
    task: true
    input: {at: u8}
    output: text
    call: '["only"][usize::from(at)].to_owned()'
  interview:
    description: Asks once before its task, unless that is the end, and once within it.
    task: {deferred: true}
    readOnly: true
    input: {quick: {type: boolean, default: false}}
    output: text
    call: |
      let schema = json!({"type": "object", "properties": {"word": {"type": "string"}}});
      let mut words = Vec::new();
      if !quick {
          words.push(ctx.elicit_with_schema("before", "Say a word.", &schema).await?.accepted());
          ctx.start_task().await;
          ctx.progress(Progress::new(1.0).with_total(2.0)).await;
          words.push(ctx.elicit_with_schema("within", "And another.", &schema).await?.accepted());
      }
      json!(words).to_string()
