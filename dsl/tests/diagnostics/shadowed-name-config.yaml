name: garden
version: 1
config:
  size: u32
services:
  config: crate::Config
tools:
  water:
    description: Water.
    input: {config: string}
    call: drop(config)
