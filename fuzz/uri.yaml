name: uris
version: 1.0.0

types:
  Parts:
    fields:
      a: {type: string, minLength: 1}
      b?: string
      list?: array<string>
  Typed:
    fields:
      a: i64
      b?: number
      open?: boolean
      list?: array<u8>
      any?: any

resources:
  simple: {uri: 'simple://café/{a}{?b,list*}', params: Parts, output: Parts, call: input}
  reserved: {uri: 'reserved://{+a}/end{?b,list*}', params: Parts, output: Parts, call: input}
  segments: {uri: 'segments://{a}{/list*}{?b}', params: Parts, output: Parts, call: input}
  continued: {uri: 'continued://r?a={a}{&b,list*}', params: Parts, output: Parts, call: input}
  typed: {uri: 'typed://{a}.json{?b,open,list*,any*}', params: Typed, output: Typed, call: input}
