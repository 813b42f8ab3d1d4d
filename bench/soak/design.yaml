# One operation for each way in which a call can go.
name: soak
version: 1.0.0
http:
  path: /mcp

use:
  - crate::generated::Notify
  - std::time::Duration

errors:
  refused:
    description: Not {{ n }}.
    fields: {n: u32}

tools:
  double:
    description: Double a number.
    input: {n: u32}
    output: {doubled: u64}
    call: 'DoubleOutput { doubled: u64::from(n) * 2 }'
  page:
    description: Give about 20 KB.
    input: {n: u32}
    output: text
    call: format!("{n:>20000}")
  count:
    description: Stream three items.
    input: {n: u32}
    stream: u32
    call: |
      for step in 0..3 {
          stream.send(n + step).await?;
      }
  nap:
    description: Send one item, and sleep.
    input: {n: u32, milliseconds: u64}
    stream: u32
    call: |
      stream.send(n).await?;
      tokio::time::sleep(Duration::from_millis(milliseconds)).await
  refuse:
    description: Fail in the declared way.
    input: {n: u32}
    call: 'Err::<(), _>(Failure::Refused { n })?'
  break_down:
    description: Fail in another way.
    input: {n: u32}
    call: Err::<(), _>(std::io::Error::other(n.to_string()))?
  announce:
    description: Tell every listener, and the subscribers of one note.
    input: {n: u32}
    call: |
      ctx.notifier().note_updated(&NoteParams { id: 0 });
      ctx.notifier().announced(&AnnouncedPayload { text: format!("{n:>500}") })?

resources:
  note:
    uri: note://notes/{id}
    params: {id: u32}
    output: text
    call: format!("Note {id}")

notifications:
  announced:
    description: Something for everyone.
    payload: {text: string}

subscriptions:
  note_changes:
    resource: note
