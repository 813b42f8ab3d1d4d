//! One module for each command, with its `Args` and its `run`.

pub(crate) mod call;
pub(crate) mod catalog;
pub(crate) mod check;
pub(crate) mod completions;
mod connect;
pub(crate) mod diff;
pub(crate) mod docs;
pub(crate) mod generate;
pub(crate) mod import;
pub(crate) mod install;
pub(crate) mod lint;
pub(crate) mod login;
pub(crate) mod lsp;
pub(crate) mod new;
mod openapi;
pub(crate) mod package;
pub(crate) mod schema;
pub(crate) mod serve;
mod server_crate;
mod sign_in;
pub(crate) mod stub;
mod subsets;
pub(crate) mod test;
pub(crate) mod typescript;
