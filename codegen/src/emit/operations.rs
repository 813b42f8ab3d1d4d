//! What the runtime enforces for each operation: as calls on an `Operation`, or as a table.

use mcp_gen_dsl::model::{Task, Tool, Type};
use mcp_gen_lowering::naming::Case;
use mcp_gen_lowering::operations::Operation;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::module::{Module, tokens_of};

pub(super) fn operation(module: &Module<'_, '_>, operation: &Operation<'_>) -> TokenStream {
    let calls = settings(module, operation).map(|(setter, value)| {
        let setter = tokens_of(setter);
        quote!(.#setter(#value))
    });
    let (ty, name) = (module.private("Operation"), operation.name);
    quote!(#ty::new(#name) #(#calls)*)
}

/// A `static` of tools with `request`, which compile to no code.
pub(super) fn table(module: &Module<'_, '_>, ident: &Ident, tools: &[Tool]) -> TokenStream {
    let setting = module.private("Setting");
    let rows = tools.iter().map(|tool| {
        let operation = Operation::tool(module.plan.design, tool);
        let settings = settings(module, &operation).map(|(setter, value)| {
            let variant = tokens_of(&Case::Camel.apply(setter));
            let value = (!value.is_empty()).then(|| quote!((#value)));
            quote!(#setting::#variant #value)
        });
        let name = operation.name;
        quote!((#name, &[#(#settings),*]))
    });
    quote!(static #ident: &[(&str, &[#setting])] = &[#(#rows),*];)
}

/// Each setter's name, and its argument if it has one.
fn settings(
    module: &Module<'_, '_>,
    operation: &Operation<'_>,
) -> impl Iterator<Item = (&'static str, TokenStream)> + use<> {
    let shape = |ty: Option<&Type>| ty.map(|ty| module.shape_of(ty));
    let list = |words: &[&str]| (!words.is_empty()).then(|| quote!(&[#(#words),*]));
    let items = if operation.items_are_result {
        "items"
    } else {
        "previews"
    };
    let output = if operation.wraps_output {
        "wrapped_output"
    } else {
        "output"
    };
    let task = operation.task.inspect(|_| module.require("tasks"));
    let Task {
        required,
        deferred,
        ttl,
    } = task.unwrap_or_default();
    let flag = |is_set: bool| is_set.then(TokenStream::new);
    let all = [
        ("aliases", list(&operation.aliases)),
        ("input", shape(operation.input)),
        (items, shape(operation.items)),
        (output, shape(operation.output)),
        ("scopes", list(&operation.scopes)),
        ("tags", list(&operation.tags)),
        (
            "timeout",
            operation.timeout.map(|limit| module.duration(limit)),
        ),
        ("task", flag(task.is_some() && !required)),
        ("task_required", flag(required)),
        ("task_deferred", flag(deferred)),
        ("task_ttl", ttl.map(|ttl| module.duration(ttl))),
        ("result_bytes", operation.result_bytes.map(byte_count)),
        ("cache", operation.cache.map(|hint| module.cache_hint(hint))),
    ];
    (all.into_iter()).filter_map(|(setter, value)| Some((setter, value?)))
}

pub(super) fn byte_count(bytes: usize) -> TokenStream {
    Literal::usize_unsuffixed(bytes).into_token_stream()
}
