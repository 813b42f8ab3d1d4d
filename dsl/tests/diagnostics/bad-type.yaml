name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: Vec<String>
      b: Option<u32>
      c: string[]
      d: HashMap<String, int>
      e: array<string
      f: string | null
      g: string?
