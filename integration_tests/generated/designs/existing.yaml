# Code that knows nothing of MCP, reached in every way that a design can.
name: existing
version: 1.0.0
use:
  - crate::library::{Book, Catalogue, Greeter, LibraryError, Timeout, add}
  - futures_util::StreamExt
  - std::sync::Mutex

services:
  catalogue: Catalogue
  greeter: dyn Greeter
  counter: Mutex<u32>
  events: Mutex<Vec<Event>>
  journal: tokio::sync::Mutex<Vec<String>>

types:
  Book: {rust: Book}
  Draft: {rust: crate::library::Draft}
  Section: {rust: crate::library::Section}
  Genre: {rust: crate::library::Genre}
  BookId: {type: u32, minimum: 1, rust: crate::library::BookId}
  Receipt:
    rust: crate::library::Receipt
    fields:
      total: {type: u32, maximum: 10}
      note?: string
  Loan:
    fields:
      book: BookId
      due: {type: datetime, rust: chrono::DateTime<chrono::Utc>}
  Event:
    tag: is
    oneOf:
      lent: Loan
      lost: {fields: {book: BookId, finder?: {type: string, sensitive: true}}}
      closed: {fields: {}}

errors:
  long_overdue:
    description: '{{ days }} days is too late.'
    fields: {days: u64}
    when: LibraryError::Overdue { days } if *days > 30
  try_again:
    description: Try again.
    when:
      - LibraryError::Overdue { .. } | LibraryError::Busy
      - Timeout
  no_such_title:
    description: Nothing is called {{ title }}.
    kind: notFound
    fields: {title: string}
    when: LibraryError::Missing(title)

tools:
  add:
    description: A free function with the tool's own name.
    input: {a: i32, b: i32}
    output: i32
    call: add(a, b)
  find:
    description: A method that borrows its argument.
    input: {title: string}
    output: Book
    call: catalogue.find(&title)?
  first:
    description: An async method, with an input that the call changes.
    input: {count: usize}
    output: {books: array<Book>}
    call: |
      count += 1;
      FirstOutput { books: catalogue.first(count).await }
  titles:
    description: A Rust stream.
    stream: string
    call: stream.send_all(catalogue.books().map(|book| book.title)).await?
  greet:
    description: A trait object.
    input: {name: string}
    output: text
    call: greeter.greet(&name)
  bump:
    description: A plain mutex.
    output: u32
    call: |
      let mut count = counter.lock().map_err(|_| "poisoned")?;
      *count += 1;
      *count
  note:
    description: A call that blocks, and also awaits.
    input: {line: string}
    output: usize
    blocking: true
    call: |
      let unsendable = std::rc::Rc::new(line);
      journal.blocking_lock().push(unsendable.to_string());
      let lines = journal.lock().await.len();
      lines + unsendable.len()
  fail:
    description: Errors, wrapped in every usual way.
    input:
      cause: {enum: [overdue, busy, timeout, other]}
      days: {type: u32, default: 0}
      through: {enum: [plain, source, anyhow, boxed]}
    call: crate::library::fail(cause.as_str(), days, through.as_str())?
  submit:
    description: A type that is only read, with constraints from schemars.
    input: Draft
    output: Genre
    call: input.genre
  outline:
    description: A recursive type, inside a generated one.
    input: {root: Section}
    output: array<Section>
    call: root.children
  event:
    description: A newtype id and a chrono time.
    input: {event: Event}
    output: Event
    call: |
      events.lock().map_err(|_| "poisoned")?.push(event.clone());
      event
  pay:
    description: An existing type that the design describes.
    input: {total: u32}
    output: Receipt
    call: 'Receipt { total, note: None }'
