# Every kind of operation and of output, with nothing written by hand.
name: operations
version: 1.0.0
server:
  errorCodes: mcp
  arguments: lenient
  protocolVersions: [2026-07-28, 2025-11-25]
  describeConstraints: true
  cache: {ttl: 5m, scope: public}

types:
  Approval:
    form: true
    fields:
      approved: boolean
      copies: {type: u8, maximum: 3, default: 1}

errors:
  over_quota:
    description: '{{ used }} of {{ limit }} used{% if hint %}; {{ hint }}{% endif %}.'
    fields: {used: u32, limit: u32, hint?: string}
  wrong_type:
    description: '{ {{ type }} } is no colour.'
    fields: {type: string}

tools:
  nothing: {description: Give nothing., call: '{}'}
  blocks:
    description: Give content blocks.
    output: content
    call: vec![Content::text("one"), Content::image([1, 2], "image/png")]
  poem:
    description: Give a text that spans lines.
    input:
      who: {type: string, minLength: 1, description: The reader}
    output: text
    call: |
      format!("Dear {who},
        //
      goodbye.")
  digest: {description: Give bytes., output: bytes, call: 'vec![255, 0]'}
  broken:
    description: Break its own schema.
    output:
      count: {type: u8, maximum: 3}
    call: 'BrokenOutput { count: 4 }'
  chunks:
    description: Stream bytes.
    stream: bytes
    call: 'for byte in 1..=2 { stream.send(vec![byte]).await?; }'
  count:
    description: Stream previews.
    input: {to: u8}
    stream: {step: u8}
    output: u8
    call: |
      for step in 0..to {
          stream.send(CountItem { step }).await?;
      }
      to
  fail:
    description: Fail.
    input: {hint?: string, colour?: string}
    output: text
    call: |
      let failure = match colour {
          Some(colour) => Failure::WrongType { r#type: colour },
          None => Failure::OverQuota { used: 3, limit: 2, hint },
      };
      Err(failure)?
  approve:
    description: Ask for a form.
    output: Approval
    call: ctx.elicit("ok", "Print?").await?.accepted().ok_or(Error::failed("No."))?
  announce:
    description: Notify the caller, and everyone.
    input: {text: string}
    call: |
      ctx.notify_news(&NewsPayload { text }).await?;
      ctx.notifier().tick()?;

resources:
  notes: {uri: 'file:///notes.md', file: files/notes.md}
  logo: {uri: 'file:///logo.png', file: files/dot.png, cache: {ttl: 1500ms}}
  page:
    uri: book://{title}/pages/{number}{?mark*}
    params:
      title:
        type: string
        complete: {call: 'vec![completion.value + "!"]'}
      number: u16
      mark?: array<boolean>
    output: text
    call: format!("{title} {number} {mark:?}")
    list:
      call: |
        let first = PageParams { title: "a b".to_owned(), number: 1, mark: None };
        ResourcePage::new([Resource::new(first.uri(), "first")])
  clock: {uri: 'clock://now', output: bytes, call: 'vec![7]'}

subscriptions:
  pages: {resource: page}
  ticks:
    resource: clock
    watch:
      call: |
        loop {
            changes.report();
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }

prompts:
  review:
    arguments:
      code: string
      depth: {type: u8, maximum: 5, default: 2}
    messages:
      - {role: user, text: 'Review to depth {{ depth }}: {{ code }}'}
      - {role: assistant, image: {file: files/dot.png}}
    call: (code == "mine").then(|| vec![PromptMessage::user("Fine.")])

notifications:
  news: {payload: {text: {type: string, maxLength: 5}}}
  tick: {}
  upload: {payload: map<bytes>}
  shout:
    direction: toServer
    payload: {text: string}
    call: 'ctx.notifier().news(&NewsPayload { text: text.to_uppercase() })?'
