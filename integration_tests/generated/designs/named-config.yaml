# With no section `config`, that name and `Setup` are the design's own.
name: named-config
version: 1

services:
  config: String

types:
  Config: {fields: {config: string}}
  Setup: {fields: {config: Config}}

tools:
  show:
    description: Show the service.
    output: Setup
    call: 'Setup { config: Config { config: config.clone() } }'
