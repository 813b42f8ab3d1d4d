name: demo
version: 1.0.0
resources:
  by_id:
    uri: notes://note/{id}
    params: {id: u64}
    output: text
  by_name:
    uri: notes://note/{name}
    params: {name: string}
    output: text
