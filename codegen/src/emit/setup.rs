//! `Setup`: the design's settings, and the services that it builds from them.

use std::collections::BTreeSet;

use mcp_gen_dsl::model::{Rust, Service};
use mcp_gen_lowering::naming::{bare, ident};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Stmt;

use super::lints::may_be_unused;
use super::module::Module;
use super::{print, user_code};
use crate::plan::{Plan, mentioned_names};

/// The struct, for `service.rs`.
pub(super) fn definition(module: &Module<'_, '_>) -> TokenStream {
    let (design, unused) = (module.plan.design, may_be_unused());
    let config = design.config.iter().map(|one| module.rust_type(&one.ty));
    let services = design.built_services().map(|service| {
        let (ident, ty) = (&service.ident, shared_type(module, service));
        let key = format!("services.{}.type", service.name);
        let origin = print::origin(design, service.ty.span, &key);
        quote!(#origin pub #ident: #ty,)
    });
    quote! {
        /// What the server reads and builds when it starts. A method finds it with [`Setup::of`].
        #unused
        pub struct Setup { #(pub config: #config,)* #(#services)* }
    }
}

pub(super) fn shared_type(module: &Module<'_, '_>, service: &Service) -> TokenStream {
    let ty = module.plan.imports.expand(&service.ty.syntax);
    module.generic("std::sync::Arc", &quote!(#ty))
}

/// How a method finds it.
pub(super) fn accessor(module: &Module<'_, '_>) -> TokenStream {
    let (context, result) = (module.runtime("Context"), module.result(&quote!(&Self)));
    let unused = may_be_unused();
    quote! {
        impl Setup {
            /// That of the server which runs this call.
            ///
            /// # Errors
            ///
            /// If that is the server of another design.
            #unused
            pub fn of(ctx: &#context) -> #result { ctx.setup() }
        }
    }
}

/// The statements of `server.rs` that hand it to the runtime.
pub(super) fn registration(module: &Module<'_, '_>) -> TokenStream {
    let plan = module.plan;
    if !plan.has_setup() {
        return TokenStream::new();
    }
    let shape = plan
        .design
        .config
        .iter()
        .map(|one| module.shape_of(&one.ty));
    let setup = module.sibling("Setup");
    let build = match takes_supplied(plan) {
        true => {
            quote!(|state, startup| async move { #setup::build(startup, &state.services).await })
        }
        false => quote!(|_, startup| #setup::build(startup)),
    };
    quote!(#(mcp.config(#shape);)* mcp.setup(#build);)
}

/// Each service that is built, with its statements.
pub(super) fn builds<'d>(
    plan: &Plan<'d>,
) -> impl Iterator<Item = (&'d Service, &'d Rust<Vec<Stmt>>)> + use<'d> {
    let services = plan.design.services.iter();
    services.filter_map(|service| Some((service, service.build.as_ref()?)))
}

pub(super) fn mentions(build: &Rust<Vec<Stmt>>) -> BTreeSet<String> {
    let (mut names, statements) = (BTreeSet::new(), &build.syntax);
    mentioned_names(quote!(#(#statements)*), &mut names);
    names
}

fn takes_supplied(plan: &Plan<'_>) -> bool {
    let names: BTreeSet<_> = builds(plan)
        .flat_map(|(_, build)| mentions(build))
        .collect();
    (plan.design.supplied_services()).any(|service| names.contains(&bare(&service.ident)))
}

/// The functions that make it, for `calls.rs`.
pub(super) fn constructor(module: &Module<'_, '_>) -> TokenStream {
    let (plan, design) = (module.plan, module.plan.design);
    let free = |name: &str| {
        let mut names = (0..).map(|count| name.to_owned() + &"_".repeat(count));
        let is_free = |name: &String| design.built_services().all(|one| bare(&one.ident) != *name);
        ident(&names.find(is_free).unwrap_or_default())
    };
    let (startup, supplied) = (free("startup"), free("services"));

    // What a `build` can name so far: the name, its type, and where it is.
    let mut scope: Vec<(Ident, Option<&Service>, TokenStream)> = Vec::new();
    scope.extend(design.supplied_services().map(|service| {
        let name = &service.ident;
        (name.clone(), Some(service), quote!(&#supplied.#name))
    }));
    let (mut steps, mut fields, mut functions) = (Vec::new(), Vec::new(), Vec::new());
    if design.config.is_some() {
        steps.push(quote!(let config = #startup.config()?;));
        fields.push(ident("config"));
        scope.push((ident("config"), None, quote!(&config)));
    }
    for (service, build) in builds(plan) {
        let mentions = mentions(build);
        let (parameters, arguments): (Vec<_>, Vec<_>) = (scope.iter())
            .filter(|(name, ..)| mentions.contains(&bare(name)))
            .map(|(name, service, argument)| {
                let config = || design.config.as_ref().map(|one| module.rust_type(&one.ty));
                let ty = service.map(|one| shared_type(module, one)).or_else(config);
                (quote!(#name: &#ty), argument.clone())
            })
            .unzip();
        let (name, text) = (&service.ident, service.name.as_str());
        let function = format_ident!("build_{}", bare(name));
        steps.push(
            quote!(let #name = #startup.service(#text, Self::#function(#(#arguments),*)).await?;),
        );
        functions.push(build_function(
            module,
            (service, build),
            &function,
            &parameters,
        ));
        fields.push(name.clone());
        scope.push((name.clone(), Some(service), quote!(&#name)));
    }

    let (setup, ty) = (module.sibling("Setup"), module.private("Startup"));
    let services = takes_supplied(plan).then(|| {
        let ty = module.sibling("Services");
        quote!(, #supplied: &#ty)
    });
    let error = module.runtime("ServerError");
    let result = module.generic("std::result::Result", &quote!(Self, #error));
    quote! {
        impl #setup {
            pub(super) async fn build(mut #startup: #ty #services) -> #result {
                #(#steps)*
                #startup.finish(Self { #(#fields),* })
            }
            #(#functions)*
        }
    }
}

fn build_function(
    module: &Module<'_, '_>,
    (service, build): (&Service, &Rust<Vec<Stmt>>),
    name: &Ident,
    parameters: &[TokenStream],
) -> TokenStream {
    let (ty, arc) = (shared_type(module, service), module.path("std::sync::Arc"));
    let key = format!("services.{}.build", service.name);
    let origin = print::origin_of_statements(module.plan.design, build.span, &key);
    let body = match user_code::split_tail(&build.syntax) {
        (leading, tail) if user_code::diverges(&build.syntax) => quote!(#leading #tail),
        (leading, Some(tail)) => quote!(#leading Ok(#arc::new(#tail))),
        (leading, None) => quote!(Ok(#arc::new({ #leading }))),
    };
    let allow = (!parameters.is_empty()).then(|| {
        quote!(#[allow(unused_variables, clippy::too_many_arguments, reason = "it depends on the design")])
    });
    let result = module.result(&ty);
    quote!(#allow async fn #name(#(#parameters),*) -> #result { #origin #body })
}
