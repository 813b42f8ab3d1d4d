name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
    input:
      a: {type: number, header: Ratio}
      b: {type: string, header: My Region}
      c: {type: string, header: Zone}
      d: {type: string, header: zone}
      e: array<Place>
types:
  Place:
    fields:
      city: {type: string, header: City}
