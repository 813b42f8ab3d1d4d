//! One module for each command, with its `Args` and its `run`.

pub(crate) mod call;
mod connect;
pub(crate) mod generate;
pub(crate) mod lint;
pub(crate) mod test;
