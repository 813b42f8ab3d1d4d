name: garden
version: 1
config:
  timeout: u32
  plot_size: u32
  plotSize: u32
  größe: u32
  token: {type: string, sensitive: true}
  token_file: string
tools:
  water: {description: Water.}
