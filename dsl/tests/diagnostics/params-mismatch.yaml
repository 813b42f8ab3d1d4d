name: demo
version: 1.0.0
resources:
  a:
    uri: notes://{noteId}/{page}
    params: {note_id: u64, limit?: u32}
    output: text
  b:
    uri: fixed://{id}
    text: Hello.
