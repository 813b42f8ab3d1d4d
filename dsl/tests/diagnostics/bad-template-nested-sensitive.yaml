name: demo
version: 1.0.0
tools:
  ping: {description: Answer.}
types:
  Secret: {type: string, sensitive: true}
  Tree: {fields: {children: array<Tree>}}
  Vault: {fields: {inner: map<Vault>, key: {oneOf: [u8, Secret]}}}
errors:
  denied:
    description: '{{ user }} {{ list }} {{ tree }} {{ vault }}'
    fields:
      user: {fields: {password: Secret}}
      list: array<Secret>
      tree: Tree
      vault: Vault
      unshown: array<Secret>
