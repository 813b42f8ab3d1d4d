//! Warnings: what a design may do, but real hosts handle badly or its author probably did not mean.

mod apis;
mod errors;
mod forms;
mod hosts;
mod inputs;
mod raw;
mod slips;
mod unused;

use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Model, Tool};

/// Every warning that no tool's `allow` silences.
pub(crate) fn run(
    model: &Model,
    input_schema_size: &dyn Fn(&str) -> Option<usize>,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    hosts::check(model, input_schema_size, &mut found);
    inputs::check(model, &mut found);
    raw::check_headers(model, &mut found);
    forms::check(model, &mut found);
    apis::check(model, &mut found);
    errors::check(model, &mut found);
    slips::check(model, &mut found);
    unused::check(model, &mut found);
    found
}

fn allows(tool: &Tool, code: Code) -> bool {
    tool.allow.contains(&code.as_str())
}

fn warning(code: Code, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(code, message)
}
