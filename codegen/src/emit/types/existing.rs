//! Makes rustc name the design key when a `rust:` type does not fit.

use mcp_gen_dsl::model::{Kind, Type};
use proc_macro2::TokenStream;
use quote::quote;

use crate::emit::module::Module;
use crate::emit::print;
use crate::plan::{Body, Definition};

/// The mark for a line that spells the `rust:` type at this place, if there is one.
pub(super) fn origin(module: &Module<'_, '_>, ty: &Type, key: &str) -> TokenStream {
    match (&ty.rust, &ty.kind) {
        (Some(rust), _) => print::origin(module.plan.design, rust.span, &format!("{key}.rust")),
        (None, Kind::Array(items)) => origin(module, items, &format!("{key}.items")),
        (None, Kind::Map(values)) => origin(module, values, &format!("{key}.values")),
        _ => TokenStream::new(),
    }
}

/// For an alias, which rustc does not check, what its operations need of the type.
pub(super) fn assertions(module: &Module<'_, '_>, definition: &Definition<'_>) -> TokenStream {
    if !matches!(definition.body, Body::Alias) || definition.ty.rust.is_none() {
        return TokenStream::new();
    }
    let (ident, flow) = (&definition.ident, module.plan.flow(definition.ty));
    let checks = [
        flow.read.then_some("assert_received"),
        flow.written.then_some("assert_sent"),
    ];
    let assertions = checks.into_iter().flatten().map(|check| {
        let (origin, check) = (
            origin(module, definition.ty, &definition.key),
            module.private(check),
        );
        quote!(#origin const _: () = #check::<#ident>();)
    });
    assertions.collect()
}
