//! The names that a design dictates, and that Rust cannot have.

use mcp_gen_dsl::diagnostic::{Code, Diagnostic};
use mcp_gen_lowering::naming::bare;

use super::{Body, Method, Plan, Role};

pub(super) fn find(plan: &Plan<'_>) -> Vec<Diagnostic> {
    let calls = plan.methods.iter().filter(|method| method.call.is_some());
    calls
        .flat_map(|method| hidden_names(plan, method))
        .chain(type_names(plan))
        .chain(super::imports::circular_aliases(plan))
        .collect()
}

/// A field that would hide something else that a `call` has in scope.
fn hidden_names(plan: &Plan<'_>, method: &Method<'_>) -> Vec<Diagnostic> {
    let definition = method.role.input().and_then(|ty| plan.definition(ty));
    let Some(Body::Struct(record)) = definition.map(|definition| &definition.body) else {
        return Vec::new();
    };
    let is_taken = |name: &str| match name {
        "ctx" => true,
        "config" if plan.design.config.is_some() => true,
        "stream" => matches!(method.role, Role::Tool(tool) if tool.stream.is_some()),
        "changes" if matches!(method.role, Role::Watch(..)) => true,
        _ => plan
            .design
            .services
            .iter()
            .any(|service| bare(&service.ident) == name),
    };
    let hiding = record
        .members
        .iter()
        .filter(|member| is_taken(&bare(&member.ident)));
    let reports = hiding.map(|member| {
        let (name, key) = (&member.ident, &method.key);
        Diagnostic::error(
            Code::ShadowedName,
            format!("`{name}` already means something in `{key}.call`"),
        )
        .at(
            member.field.name.span,
            format!("this field is `{name}` in Rust"),
        )
        .help(format!("add `rustName: {}_value` to the field", bare(name)))
    });
    reports.collect()
}

/// A type in lower case could hide a primitive, a module or a crate.
fn type_names<'a>(plan: &'a Plan<'_>) -> impl Iterator<Item = Diagnostic> + 'a {
    plan.definitions.iter().filter_map(|definition| {
        let name = bare(&definition.ident);
        let given = definition.ty.annotations.rust_name.as_ref()?;
        name.starts_with(|first: char| first.is_lowercase() || first == '_')
            .then(|| {
                Diagnostic::error(
                    Code::BadRustName,
                    format!("the type name `{name}` must start with a capital"),
                )
                .at(given.span, "")
                .help(format!(
                    "write `rustName: {}`",
                    mcp_gen_lowering::naming::Case::Camel.apply(&name)
                ))
            })
    })
}
