//! `service.rs`: what the user supplies. Also the stubs that implement it.

use std::collections::{BTreeSet, HashSet};

use mcp_gen_dsl::model::Spanned;
use mcp_gen_lowering::naming::bare;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::docs::{doc, wire_name};
use super::lints::may_be_unused;
use super::module::{Module, RUNTIME, Site, is_in_prelude, tokens_of};
use super::signature::Signature;
use super::{print, setup, user_code};
use crate::plan::{Method, Plan, Role, Trait, mentioned_names};

pub(super) fn module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut module = Module::new(
        plan,
        "service.rs",
        "What the program supplies to the server.",
    );
    if !plan.design.services.is_empty() {
        import_mentioned_types(&mut module);
        module.push(user_code::glob_imports(&module));
    }
    if plan.has_supplied_services() {
        module.push(services(&module));
        module.push(opaque_debug(&module, "Services"));
    }
    if plan.has_setup() {
        module.push(setup::definition(&module));
        module.push(setup::accessor(&module));
        module.push(opaque_debug(&module, "Setup"));
    }
    for owner in plan.traits() {
        module.push(definition(&module, owner));
    }
    module
}

/// Lets a service hold the design's types, as in `Mutex<Vec<Note>>`.
fn import_mentioned_types(module: &mut Module<'_, '_>) {
    let (plan, mut names) = (module.plan, BTreeSet::new());
    for service in &plan.design.services {
        mentioned_names(
            plan.imports.expand(&service.ty.syntax).into_token_stream(),
            &mut names,
        );
    }
    names.retain(|name| name != "Setup" || !plan.has_setup());
    names.retain(|name| {
        !is_in_prelude(name) && !["Service", "Services", "PromptProvider"].contains(&name.as_str())
    });
    let idents = plan.definitions.iter().map(|definition| &definition.ident);
    let idents: Vec<_> = idents
        .filter(|ident| names.contains(&bare(ident)))
        .collect();
    if !idents.is_empty() {
        module.yield_names(idents.iter().map(|ident| bare(ident)));
        module.push(quote!(use super::types::{#(#idents),*};));
    }
}

fn services(module: &Module<'_, '_>) -> TokenStream {
    let plan = module.plan;
    let mentions: HashSet<_> = plan
        .methods
        .iter()
        .flat_map(|method| &method.mentions)
        .collect();
    let fields = plan.design.supplied_services().map(|service| {
        let (ident, ty) = (&service.ident, setup::shared_type(module, service));
        let allow = (!mentions.contains(&bare(ident))).then(may_be_unused);
        let origin = print::origin(
            plan.design,
            service.ty.span,
            &format!("services.{}", service.name),
        );
        quote!(#allow #origin pub #ident: #ty,)
    });
    quote! {
        /// The existing objects that the design's calls use.
        #[derive(Clone)]
        pub struct Services { #(#fields)* }
    }
}

/// A service need not be `Debug`.
fn opaque_debug(module: &Module<'_, '_>, name: &str) -> TokenStream {
    let (fmt, ident) = (module.path("std::fmt"), tokens_of(name));
    quote! {
        impl #fmt::Debug for #ident {
            fn fmt(&self, f: &mut #fmt::Formatter<'_>) -> #fmt::Result {
                f.debug_struct(#name).finish_non_exhaustive()
            }
        }
    }
}

fn definition(module: &Module<'_, '_>, owner: Trait) -> TokenStream {
    let name = tokens_of(owner.name());
    let doc = doc(match owner {
        Trait::Service => {
            "The operations that have no `call`. Implement each method as an `async fn`."
        }
        Trait::PromptProvider => "The dynamic prompts. Implement each method as an `async fn`.",
    });
    let methods = module
        .plan
        .methods_of(owner)
        .map(|method| declaration(module, method));
    quote! {
        #doc
        pub trait #name: Send + Sync + 'static { #(#methods)* }
    }
}

fn declaration(module: &Module<'_, '_>, method: &Method<'_>) -> TokenStream {
    let (doc, ident) = (doc(&description(method)), &method.ident);
    let signature = Signature::new(module, method.role);
    let (parameters, future) = (
        parameters(module, &signature, ""),
        module.future(&signature.output_type()),
    );
    quote!(#doc fn #ident(#parameters) -> #future;)
}

fn parameters(module: &Module<'_, '_>, signature: &Signature, prefix: &str) -> TokenStream {
    let (ctx, context) = (format_ident!("{prefix}ctx"), module.runtime("Context"));
    let names = signature
        .parameters()
        .map(|parameter| format_ident!("{prefix}{}", parameter.name));
    let types = signature.parameters().map(|parameter| &parameter.ty);
    quote!(&self, #ctx: &#context #(, #names: #types)*)
}

fn description(method: &Method<'_>) -> String {
    let name = method.role.operation();
    let (written, duty): (Option<&Spanned<String>>, _) = match method.role {
        Role::Tool(tool) => (
            tool.presentation.description.as_ref(),
            wire_name(&method.ident, "Runs the tool", name),
        ),
        Role::Read(resource, _) => (
            resource.presentation.description.as_ref(),
            format!("Reads `{}`.", resource.uri.source),
        ),
        Role::List(resource) => (
            None,
            format!(
                "Lists one page of the instances of `{}`.",
                resource.uri.source
            ),
        ),
        Role::Watch(resource, subscription) => (
            subscription.description.as_ref(),
            format!(
                "Runs while a URI of `{}` has subscribers, and reports its changes.",
                resource.uri.source
            ),
        ),
        Role::CompleteVariable(_, field) | Role::CompleteArgument(_, field) => (
            None,
            format!("Offers completions for `{}` in `{name}`.", field.name),
        ),
        Role::Prompt(prompt) => {
            let declining = if prompt.messages.is_empty() {
                ""
            } else {
                " `None` lets the design's messages answer."
            };
            (
                prompt.presentation.description.as_ref(),
                wire_name(&method.ident, "Makes the prompt", name) + declining,
            )
        }
        Role::Incoming(notification) => (
            notification.description.as_ref(),
            format!("Receives `{}`.", notification.method),
        ),
    };
    format!("{}\n\n{duty}", written.map_or("", |text| text.trim()))
}

/// An implementation of one method that fails with an internal error, indented for its `impl`.
pub(crate) fn stub(plan: &Plan<'_>, method: &Method<'_>) -> String {
    let function = stub_function(&stub_module(plan), method);
    let block = print::items(quote!(impl T { #function }));
    let inside = block.lines().filter(|line| line.starts_with(' '));
    inside.flat_map(|line| [line, "\n"]).collect()
}

/// The `use` line for the runtime's names in all stubs, and whether they name `types`.
pub(crate) fn stub_imports(plan: &Plan<'_>) -> (String, bool) {
    let module = stub_module(plan);
    let mut names = BTreeSet::new();
    for method in plan.methods.iter().filter(|method| method.call.is_none()) {
        let signature = Signature::new(&module, method.role);
        let (parameters, result) = (
            parameters(&module, &signature, "_"),
            module.result(&signature.output_type()),
        );
        mentioned_names(quote!(#parameters #result), &mut names);
    }
    (
        module.imports_from(RUNTIME).unwrap_or_default(),
        names.contains("types"),
    )
}

fn stub_module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut module = Module::new(plan, "", "");
    module.site = Site::Stub;
    module
}

fn stub_function(module: &Module<'_, '_>, method: &Method<'_>) -> TokenStream {
    let signature = Signature::new(module, method.role);
    let (parameters, result) = (
        parameters(module, &signature, "_"),
        module.result(&signature.output_type()),
    );
    let (ident, message) = (&method.ident, format!("{} is not written yet", method.key));
    quote! {
        async fn #ident(#parameters) -> #result {
            Err(#message.into())
        }
    }
}
