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
use crate::model::{Host, Model, Tool};

/// Every warning that no tool's `allow` silences.
pub(crate) fn run(
    model: &Model,
    host: Option<&Host>,
    input_schema_size: &dyn Fn(&str) -> Option<usize>,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    // A host never sees the tools that only a search finds.
    let listed = model.server.searches.then(|| {
        let mut listed = model.clone();
        listed.tools.retain(|tool| model.server.lists(&tool.name));
        listed
    });
    let listed = listed.as_ref().unwrap_or(model);
    hosts::check(listed, host, input_schema_size, &mut found);
    inputs::check(listed, &mut found);
    found.retain(|warning| is_of_concern(model, host, warning.code));
    raw::check_headers(model, &mut found);
    forms::check(model, &mut found);
    apis::check(model, &mut found);
    errors::check(model, &mut found);
    slips::check(model, &mut found);
    unused::check(model, &mut found);
    found
}

fn is_of_concern(model: &Model, host: Option<&Host>, code: &str) -> bool {
    use Code::{
        AnyInput, IntegerEnum, NullableInput, RecursiveInput, RootUnion, UnportablePattern,
    };
    let is_among = |codes: &[Code]| codes.iter().any(|one| one.as_str() == code);
    let rewritten = [
        AnyInput,
        IntegerEnum,
        NullableInput,
        RecursiveInput,
        RootUnion,
        UnportablePattern,
    ];
    !(model.server.schemas.is_some() && is_among(&rewritten))
        && host.is_none_or(|host| is_among(host.concerns) || !is_among(Host::CONCERNS))
}

fn allows(tool: &Tool, code: Code) -> bool {
    tool.allow.contains(&code.as_str())
}

fn warning(code: Code, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(code, message)
}
