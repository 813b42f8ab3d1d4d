# Every type form and keyword, at several depths. Each tool gives its input back.
name: keywords
version: 1.0.0

types:
  Word: {type: string, minLength: 1, maxLength: 5, pattern: '^[a-zé]*$'}
  Percent: {type: u8, maximum: 100}
  Texts:
    fields:
      word: Word
      short?: {type: Word, maxLength: 3, minLength: 0, pattern: '^a'}
      digits?: {type: string, pattern: '^\d+$'}
      unanchored?: {type: string, pattern: 'b'}
      lookahead?: {type: string, pattern: '^(?!ab)[a-z]+$'}
      email?: {type: string, format: email}
      uri?: {type: string, format: uri}
      hostname?: {type: string, format: hostname}
      ipv4?: {type: string, format: ipv4}
      ipv6?: {type: string, format: ipv6}
      uuid?: {type: string, format: uuid}
      date?: {type: string, format: date}
      date-time?: {type: string, format: date-time}
      other?: {type: string, format: colour}
  Numbers:
    fields:
      percent: Percent
      even?: {type: Percent, multipleOf: 2, maximum: 200, exclusiveMinimum: 0}
      small?: i8
      signed?: {type: integer, minimum: -5, exclusiveMaximum: 100}
      fractional?: {type: i32, minimum: 0.5, maximum: 3.14}
      step?: {type: number, multipleOf: 0.25, exclusiveMinimum: -1, maximum: 100}
      single?: {type: f32, minimum: 0, exclusiveMaximum: 1}
      count?: usize
      level?: {enum: [-1, 0, 3]}
  Scalars:
    fields:
      id?: uuid
      day?: date
      at?: datetime
      price?: {type: decimal, maxLength: 30}
      data?: bytes
      chunks?: array<bytes>
      blobs?: {type: map, values: {type: bytes, nullable: true}}
      cleared?: {type: bytes, nullable: true}
      large?: u64
      least?: i64
      flag?: boolean
      anything?: any
  Presence:
    fields:
      needed: {type: string, nullable: true}
      optional?: string
      either?: {type: u8, nullable: true}
      limit: {type: u8, default: 20}
      tone: {enum: [plain, warm], default: plain, nullable: true}
      nested: {fields: {depth: {type: u8, default: 1}}, default: {}}
  Open:
    open: true
    minProperties: 1
    maxProperties: 3
    fields:
      known?: Percent
  Circle:
    fields:
      radius: {type: number, exclusiveMinimum: 0}
  Shape:
    tag: kind
    oneOf:
      point: {fields: {}}
      circle: Circle
      loose: {open: true, fields: {data?: bytes, large?: u64}}
      group:
        fields:
          parts: {type: array<Shape>, maxItems: 2}
          label?: Choice
  Choice:
    oneOf:
      - {type: string, maxLength: 2}
      - {type: string, pattern: '^[a-z]+$', rustName: Long}
      - {type: integer, minimum: 3}
      - bytes
      - {type: boolean, nullable: true}
      - {type: array<Choice>, minItems: 1, maxItems: 2}
      - fields: {circle: Circle}
  Tree:
    fields:
      value: Percent
      left?: Tree
      right?: {type: Tree, nullable: true}
      branch?: {tag: is, oneOf: {tree: Tree, leaf: {fields: {}}}}
  Raw:
    schema:
      type: object
      properties:
        size: {$ref: '#/$defs/size'}
        next: {$ref: '#'}
      required: [size]
      additionalProperties: false
      $defs:
        size: {type: integer, minimum: 1}
  Collections:
    fields:
      words: {type: array<Word>, minItems: 1, maxItems: 3, uniqueItems: true}
      grid?: {type: array, maxItems: 2, items: {type: array<Percent>, minItems: 2}}
      scores?: {type: map<Percent>, minProperties: 1, maxProperties: 2}
      distinct?: {type: array<number>, uniqueItems: true}
      open?: Open
  Unions:
    fields:
      shape?: Shape
      choice?: Choice
      tree?: Tree
      raw?: Raw
      raws?: {type: array<Raw>, nullable: true}
  Deep:
    fields:
      texts?: array<Texts>
      numbers?: map<array<Numbers>>
      inner:
        fields:
          collections?: Collections
          unions?: map<Unions>
          presence?: {type: Presence, nullable: true}
          scalars?: Scalars
  Login:
    fields:
      user: string
      password: {type: string, minLength: 8, sensitive: true}
      codes?: {type: array, items: {type: u32, sensitive: true}}

tools:
  texts: {description: Echo., input: Texts, output: Texts, call: input}
  numbers: {description: Echo., input: Numbers, output: Numbers, call: input}
  scalars: {description: Echo., input: Scalars, output: Scalars, call: input}
  presence: {description: Echo., input: Presence, output: Presence, call: input}
  collections: {description: Echo., input: Collections, output: Collections, call: input}
  unions: {description: Echo., input: Unions, output: Unions, call: input}
  tree: {description: Echo., input: Tree, output: Tree, call: input}
  raw: {description: Echo., input: Raw, output: Raw, call: input}
  blobs: {description: Echo., input: map<bytes>, output: map<bytes>, call: input}
  deep: {description: Echo., input: Deep, output: Deep, call: input}
  login: {description: Echo., input: Login, output: Login, call: input}
