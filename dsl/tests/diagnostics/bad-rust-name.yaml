name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {type: string, rustName: 2fa}
      b: {type: string, rustName: self}
      c: {type: string, rustName: same}
      d: {type: string, rustName: same}
