//! `mod.rs`: checks that the runtime fits, and gathers the public names.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::lints;
use super::module::{Module, tokens_of};
use crate::File;
use crate::plan::Plan;

/// The file, and its text for `include!`.
pub(super) fn files(
    plan: &Plan<'_>,
    modules: &[Module<'_, '_>],
    features: &BTreeSet<&str>,
    header: &str,
) -> (File, String) {
    // `include!` refuses inner attributes, so there each module gets them.
    let lints = lints::of_design(plan);
    let (inner, outer) = (quote!(#(#![#lints])*), quote!(#(#[#lints])*));
    (
        module(plan, modules, features, &quote!()).file(header, &inner),
        module(plan, modules, features, &outer).includable(header),
    )
}

fn module<'p, 'd>(
    plan: &'p Plan<'d>,
    modules: &[Module<'_, '_>],
    features: &BTreeSet<&str>,
    attributes: &TokenStream,
) -> Module<'p, 'd> {
    let mut entry = Module::new(
        plan,
        "mod.rs",
        "The MCP server of the design. [`server`](fn@server) is the way in.",
    );
    let features = features.iter().map(|feature| tokens_of(feature));
    entry.push(quote! {
        mcp_gen_runtime::__private::require!(interface 2);
        #(mcp_gen_runtime::__private::require!(#features);)*
    });
    let declare = |name: &str| {
        let (visibility, name) = (
            matches!(name, "client" | "types").then(|| quote!(pub)),
            tokens_of(name),
        );
        quote!(#attributes #visibility mod #name;)
    };
    let names = modules.iter().map(Module::name);
    // rustc reports in this order, and an error in the types explains those that it causes elsewhere.
    entry.push(
        names
            .clone()
            .filter(|name| *name == "types")
            .map(declare)
            .collect(),
    );
    entry.push(
        names
            .clone()
            .filter(|name| *name != "types")
            .map(declare)
            .collect(),
    );
    entry.push(names.filter_map(|name| exports(plan, name)).collect());
    entry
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
            let services = plan.has_supplied_services().then_some("Services");
            let mut names: Vec<_> = plan
                .traits()
                .into_iter()
                .map(|owner| owner.name())
                .chain(services)
                .chain(plan.has_setup().then_some("Setup"))
                .collect();
            names.sort_unstable();
            let names = names.into_iter().map(tokens_of);
            quote!(pub use service::{#(#names),*};)
        }
        "types" => quote!(#optional pub use types::*;),
        _ => return None,
    })
}
