# Settings of every kind, and services that are built from them and from each other.
name: settings
version: 1

use: [std::sync::Mutex]

config:
  plot_size: {type: u32, minimum: 1}
  soil: {enum: [clay, sand], default: clay}
  beds: {type: array<u8>, default: []}
  owner?: Owner
  token?: {type: string, sensitive: true}
  gate?: {type: string, rust: std::net::Ipv4Addr}
  lock?: {type: string, rust: std::net::Ipv4Addr, sensitive: true}
  patient: {type: boolean, default: false}

types:
  Owner: {fields: {name: string}}

services:
  margin: u32
  area:
    type: u32
    build: |
      if config.patient {
          tokio::task::yield_now().await;
      }
      config.plot_size.checked_pow(2).ok_or("the plot is too large")? + **margin
  # These two have the names of the generated function's parameters.
  startup: {type: dyn std::fmt::Display + Send + Sync, build: 'format!("{area} square metres")'}
  services: {type: Mutex<Vec<Owner>>, build: 'Mutex::new(Vec::from_iter(config.owner.clone()))'}

tools:
  show:
    description: Show the settings.
    output: text
    call: format!("{config:?}")
  measure:
    description: Use each service.
    input: {unit: string}
    output: text
    call: format!("{startup}, {margin} {unit}, {}", services.lock().map_err(|_| "poisoned")?.len())
  area:
    description: Is a method.
    output: u32
