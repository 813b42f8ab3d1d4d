name: demo
version: 1.0.0
resources:
  a:
    uri: notes://all{?tags,page*,filter}
    params:
      tags: array<string>
      page: u32
      filter: map<string>
    output: text
