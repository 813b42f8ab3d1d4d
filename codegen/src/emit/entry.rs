//! `mod.rs`: checks that the runtime fits, and gathers the public names.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::lints::Allowances;
use super::module::{Module, tokens_of};
use crate::plan::{Plan, Record, Variant};

pub(super) fn module<'p, 'd>(
    plan: &'p Plan<'d>,
    modules: &[Module<'_, '_>],
    features: &BTreeSet<&str>,
) -> Module<'p, 'd> {
    let mut entry = Module::new(
        plan,
        "mod.rs",
        "The MCP server of the design. [`server`](fn@server) is the way in.",
    );
    let features = features.iter().map(|feature| tokens_of(feature));
    entry.push(quote! {
        mcp_gen_runtime::__private::require!(interface 1);
        #(mcp_gen_runtime::__private::require!(#features);)*
    });
    let (types, others): (Vec<_>, Vec<_>) = modules
        .iter()
        .map(Module::name)
        .partition(|name| *name == "types");
    // rustc reports in this order, and an error in the types explains those that it causes elsewhere.
    entry.push(
        types
            .into_iter()
            .map(|name| declaration(plan, name, &quote!(pub)))
            .collect(),
    );
    entry.push(
        others
            .into_iter()
            .map(|name| match name {
                "client" => declaration(plan, name, &quote!(pub)),
                _ => declaration(plan, name, &TokenStream::new()),
            })
            .collect(),
    );
    entry.push(
        modules
            .iter()
            .filter_map(|module| exports(plan, module.name()))
            .collect(),
    );
    entry
}

fn declaration(plan: &Plan<'_>, module: &str, visibility: &TokenStream) -> TokenStream {
    // Serde's derives make variables of a variant's fields, out of reach of an attribute on the enum.
    let variants: Vec<_> = match module {
        "failure" => plan
            .failures
            .iter()
            .map(|variant| &variant.record)
            .collect(),
        "types" => plan
            .definitions
            .iter()
            .flat_map(|definition| definition.body.variants())
            .filter_map(Variant::record)
            .collect(),
        _ => Vec::new(),
    };
    let (name, allowances) = (
        tokens_of(module),
        Allowances::default().bindings(variants.into_iter().flat_map(Record::idents)),
    );
    quote!(#allowances #visibility mod #name;)
}

fn exports(plan: &Plan<'_>, module: &str) -> Option<TokenStream> {
    let optional = quote!(#[allow(unused_imports, reason = "the program may not use them")]);
    Some(match module {
        "failure" => quote!(#optional pub use failure::Failure;),
        "notifier" => quote!(#optional pub use notifier::{Notifier, Notify};),
        "server" => quote!(
            pub use server::server;
        ),
        "service" => {
            let services = (!plan.design.services.is_empty()).then_some("Services");
            let mut names: Vec<_> = plan
                .traits()
                .into_iter()
                .map(|owner| owner.name())
                .chain(services)
                .collect();
            names.sort_unstable();
            let names = names.into_iter().map(tokens_of);
            quote!(pub use service::{#(#names),*};)
        }
        "types" => quote!(#optional pub use types::*;),
        _ => return None,
    })
}
