//! Tests generated code as its users meet it: through the server, and through rustc.

mod agreement;
mod changed;
mod crates;
mod existing;
mod helpdesk;
mod instances;
mod misfits;
mod operations;
mod peer;
mod published;
mod settings;
mod spellings;
mod values;
