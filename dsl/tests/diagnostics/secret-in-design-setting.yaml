name: garden
version: 1
config:
  token: {type: string, sensitive: true, default: hunter2}
tools:
  water: {description: Water.}
