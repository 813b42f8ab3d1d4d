//! Runs the `mcp-gen` binary as its users do.

mod api_secrets;
mod changed;
mod check;
mod config;
mod docs;
mod generate;
mod help;
mod inspect;
mod install;
mod large_catalogues;
mod links;
mod manual;
mod migrate;
mod new;
mod openapi;
mod package;
#[cfg(unix)]
mod proxy;
mod scaffolds;
mod serve;
#[cfg(unix)]
mod settings_files;
mod skills;
mod support;
#[cfg(unix)]
mod talk;
mod views;
