//! `calls.rs`: the adapter onto existing code, with a function for each `call`, and every `when`.

use std::collections::BTreeSet;

use mcp_gen_dsl::model::{Call, Rust, Service, When};
use mcp_gen_lowering::naming::{bare, ident};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::docs::doc;
use super::module::{Module, PRELUDE, RUNTIME, is_in_prelude, last_name, tokens_of};
use super::signature::{Parameter, Signature};
use super::usage::Usage;
use super::{print, setup, user_code};
use crate::plan::{Body, FailureVariant, Method, Plan, mentioned_names};

/// The runtime's names that a call may use without importing them.
const OFFERED: &[&str] = &[
    "Content",
    "Elicited",
    "Error",
    "LogLevel",
    "Progress",
    "PromptMessage",
    "Resource",
    "ResourceContents",
    "ResourcePage",
    "Role",
    "Sampling",
];

pub(super) fn module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut module = Module::new(
        plan,
        "calls.rs",
        "The design's own Rust: its calls, and the errors that it recognises.",
    );
    let defined = (plan.definitions.iter()).map(|definition| bare(&definition.ident));
    module.yield_names(defined.filter(|name| !is_in_prelude(name)));
    module.yield_names(plan.imports.names.keys().cloned());
    if !plan.imports.globs.is_empty() {
        // A glob may supply any of them, and an import of ours would win over it.
        module.yield_names(
            OFFERED
                .iter()
                .chain(&["Context", "Changes", "Completion"])
                .map(|name| name.to_string()),
        );
    }

    let (mut mentions, mut usages) = (BTreeSet::new(), Vec::new());
    if plan.has_setup() {
        module.push(setup::constructor(&module));
    }
    for (_, build) in setup::builds(plan) {
        mentions.extend(setup::mentions(build));
        usages.push(Usage::of_statements(&build.syntax));
    }
    // The functions that build services spell the types of services.
    for service in plan
        .design
        .services
        .iter()
        .filter(|_| setup::builds(plan).next().is_some())
    {
        let ty = plan.imports.expand(&service.ty.syntax);
        mentioned_names(ty.into_token_stream(), &mut mentions);
    }
    for method in &plan.methods {
        if let Some(call) = method.call {
            let usage = Usage::of_statements(&call.body.syntax);
            module.push(function(&module, method, call, &usage));
            mentions.extend(method.mentions.iter().cloned());
            usages.push(usage);
        }
    }
    for when in plan.design.errors.iter().flat_map(|error| &error.when) {
        let When { pattern, guard } = &when.syntax;
        mentioned_names(quote!(#pattern #guard), &mut mentions);
        usages.push(Usage::of_pattern(pattern, guard.as_ref()));
    }
    if has_patterns(plan) {
        module.push(recognise(&module));
    }
    if !module.is_empty() {
        module.push_first(scope(&module, &mentions, &usages));
    }
    module
}

pub(super) fn has_patterns(plan: &Plan<'_>) -> bool {
    plan.design
        .errors
        .iter()
        .any(|error| !error.when.is_empty())
}

/// Imports what the design's Rust names, and the design's own `use` entries.
fn scope(module: &Module<'_, '_>, mentions: &BTreeSet<String>, usages: &[Usage]) -> TokenStream {
    let plan = module.plan;
    let is_free = |name: &str| !plan.imports.names.contains_key(name) && !module.is_imported(name);
    let needs_all = usages.iter().any(|usage| usage.has_unknown_macro);
    let (mut sure, mut unsure) = (Vec::new(), Vec::new());
    let mut import = |parent: &str, names: Vec<&Ident>, even_unnamed: bool| {
        let is_wanted = |name: &str| is_free(name) && (even_unnamed || mentions.contains(name));
        let (named, others): (Vec<_>, Vec<_>) = (names.into_iter())
            .filter(|name| is_wanted(&bare(name)))
            .partition(|name| usages.iter().any(|usage| usage.surely_names(&bare(name))));
        let parent = tokens_of(parent);
        sure.extend((!named.is_empty()).then(|| quote!(#parent::{#(#named),*})));
        unsure.extend((!others.is_empty()).then(|| quote!(#parent::{#(#others),*})));
    };

    let offered = OFFERED.iter().filter(|name| !module.is_taken(name));
    let offered: Vec<_> = offered.map(|name| ident(name)).collect();
    import(RUNTIME, offered.iter().collect(), false);
    let (has_types, has_failures) = (!plan.definitions.is_empty(), !plan.failures.is_empty());
    let siblings = [
        has_failures.then(|| ident("Failure")),
        has_types.then(|| ident("types")),
    ];
    import("super", siblings.iter().flatten().collect(), needs_all);
    let types = plan.definitions.iter().map(|definition| &definition.ident);
    let (hiding_prelude, mut types): (Vec<_>, Vec<_>) =
        types.partition(|name| is_in_prelude(&bare(name)));
    types.retain(|name| !(has_failures && *name == "Failure"));
    types.sort();
    import("super::types", types, false);
    if needs_all && has_types {
        unsure.push(quote!(super::types::*));
        let is_hidden = |name: &str| is_free(name) && hiding_prelude.iter().any(|ty| *ty == name);
        let hidden = PRELUDE.iter().filter(|path| is_hidden(last_name(path)));
        unsure.extend(hidden.map(|path| tokens_of(path)));
    }

    let broadcasts = (plan.broadcasts.iter()).map(|(name, _)| format!("notify_{}", bare(name)));
    let notifying: Vec<_> = broadcasts
        .chain(plan.has_notifier().then(|| "notifier".into()))
        .collect();
    let any_notifies = |calls: fn(&Usage, &str) -> bool| {
        (usages.iter()).any(|usage| notifying.iter().any(|method| calls(usage, method)))
    };
    // The design's `use` may bring in the trait too, under any name.
    if plan.design.uses.is_empty() && any_notifies(Usage::surely_calls_on_context) {
        sure.push(quote!(super::Notify as _));
    } else if any_notifies(Usage::may_call) {
        unsure.push(quote!(super::Notify as _));
    }

    let mut imports = quote!(#(use #sure;)*);
    imports.extend(unsure.iter().map(user_code::optional_import));
    for Rust { syntax, span, .. } in &plan.design.uses {
        let (allow, origin) = (
            user_code::may_be_unneeded(),
            print::origin(plan.design, *span, "use"),
        );
        imports.extend(quote!(#allow #origin use #syntax;));
    }
    imports
}

/// The variables that one call is given, and the lints that they may raise.
struct Variables<'a> {
    mentions: &'a BTreeSet<String>,
    usage: &'a Usage,
    /// Those so far. They are declared from the innermost, which hides any other of its name.
    declared: BTreeSet<String>,
    lints: BTreeSet<&'static str>,
}

impl Variables<'_> {
    /// Whether the call may use this variable.
    fn declare(&mut self, name: &Ident) -> bool {
        let name = bare(name);
        let is_needed = self.mentions.contains(&name) && self.declared.insert(name.clone());
        if is_needed && !self.usage.surely_reads(&name) {
            self.lints.insert("unused_variables");
        }
        is_needed
    }

    /// The name of a parameter, with an underscore if nothing uses it.
    fn parameter(&mut self, name: &str, is_taken_apart: bool) -> Ident {
        match is_taken_apart || self.declare(&ident(name)) {
            true => ident(name),
            false => format_ident!("_{name}"),
        }
    }

    /// The pattern for a variable that the call owns.
    fn owned(&mut self, name: &Ident, is_foreign: bool) -> TokenStream {
        if !self.usage.may_change(&bare(name), is_foreign) {
            return quote!(#name);
        }
        self.lints.insert("unused_mut");
        quote!(mut #name)
    }
}

fn function(
    module: &Module<'_, '_>,
    method: &Method<'_>,
    call: &Call,
    usage: &Usage,
) -> TokenStream {
    let (plan, signature) = (module.plan, Signature::new(module, method.role));
    let mut variables = Variables {
        mentions: &method.mentions,
        usage,
        declared: BTreeSet::new(),
        lints: BTreeSet::new(),
    };
    let input_type = method.role.input();
    let is_foreign = input_type.is_some_and(|ty| plan.holds_existing(ty));
    let record = match input_type
        .and_then(|ty| plan.definition(ty))
        .map(|definition| &definition.body)
    {
        Some(Body::Struct(record)) => Some(record),
        _ => None,
    };
    let all_fields: Vec<_> = record
        .into_iter()
        .flat_map(|record| record.idents())
        .collect();
    let mut fields = Vec::new();
    for field in &all_fields {
        if variables.declare(field) {
            fields.push(variables.owned(field, is_foreign));
        }
    }
    let mut services: Vec<_> = plan
        .design
        .supplied_services()
        .map(|service| &service.ident)
        .collect();
    services.retain(|service| variables.declare(service));
    // A service of this name hides the parameter, so it is taken last.
    services.sort_by_key(|service| *service == "services");

    let mut from_setup = Vec::new();
    if plan.design.config.is_some() && variables.declare(&ident("config")) {
        let setup = module.sibling("Setup");
        from_setup.push(quote!(let config = &#setup::of(ctx)?.config;));
    }
    for Service { ident: name, .. } in plan.design.built_services() {
        if variables.declare(name) {
            let setup = module.sibling("Setup");
            from_setup.push(quote!(let #name = &*#setup::of(ctx)?.#name;));
        }
    }

    let mut parameters = Vec::new();
    let mut bindings = quote!(#(let #services = &*services.#services;)* #(#from_setup)*);
    if plan.has_supplied_services() {
        let name = variables.parameter("services", !services.is_empty());
        let ty = module.path("super::Services");
        parameters.push(quote!(#name: &#ty));
    }
    let (name, context) = (
        variables.parameter("ctx", !from_setup.is_empty()),
        module.runtime("Context"),
    );
    parameters.push(quote!(#name: &#context));
    if let Some(Parameter { name, ty }) = &signature.input {
        let name = variables.parameter(input_type.map_or(name, |_| "input"), !fields.is_empty());
        if !fields.is_empty() {
            let rest = (fields.len() < all_fields.len()).then(|| quote!(..));
            bindings.extend(quote!(let #ty { #(#fields,)* #rest } = #name;));
        }
        let pattern = match record {
            Some(_) => quote!(#name),
            None => variables.owned(&name, is_foreign),
        };
        parameters.push(quote!(#pattern: #ty));
    }
    if let Some(Parameter { name, ty }) = &signature.outlet {
        let name = variables.parameter(name, false);
        parameters.push(quote!(#name: #ty));
    }
    if !bindings.is_empty() {
        bindings.extend(print::blank());
    }

    let lints: Vec<_> = variables.lints.into_iter().map(tokens_of).collect();
    let allow = (!lints.is_empty())
        .then(|| quote!(#[allow(#(#lints),*, reason = "it depends on the call")]));
    let must_use = (signature.output.is_none()).then(|| quote!(#[deny(unused_must_use)]));
    let (name, result) = (&method.ident, module.result(&signature.output_type()));
    let origin =
        print::origin_of_statements(plan.design, call.body.span, &format!("{}.call", method.key));
    let body = body(call, signature.output.as_ref());
    let asyncness = user_code::may_await(&call.body.syntax).then(|| quote!(async));
    quote! {
        #allow
        #must_use
        pub(super) #asyncness fn #name(#(#parameters),*) -> #result {
            #bindings
            #origin
            #body
        }
    }
}

fn body(call: &Call, output: Option<&TokenStream>) -> TokenStream {
    let statements = &call.body.syntax;
    let (leading, tail) = user_code::split_tail(statements);
    match (output, tail) {
        (_, tail) if user_code::diverges(statements) => quote!(#leading #tail),
        (Some(ty), Some(tail)) => quote!(#leading let output: #ty = #tail; Ok(output)),
        (Some(ty), None) => quote!(let output: #ty = { #leading }; Ok(output)),
        (None, Some(tail)) => quote!(#leading #tail; Ok(())),
        (None, None) => quote!(#leading Ok(())),
    }
}

fn recognise(module: &Module<'_, '_>) -> TokenStream {
    let tests = module.plan.failures.iter().flat_map(|variant| {
        variant
            .failure
            .when
            .iter()
            .map(move |when| pattern_test(module, variant, when))
    });
    let (error, failure) = (module.runtime("Error"), module.path("super::Failure"));
    let found = module.option(&failure);
    let doc = doc("The first failure whose `when` matches the error, or one of its causes.");
    quote! {
        #doc
        pub(super) fn recognise_failure(error: &#error) -> #found {
            #(#tests)*
            None
        }
    }
}

/// The pattern alone tells `downcast_ref` which type to look for.
fn pattern_test(
    module: &Module<'_, '_>,
    variant: &FailureVariant<'_>,
    when: &Rust<When>,
) -> TokenStream {
    let (failure, ident) = (module.path("super::Failure"), &variant.ident);
    let fields = variant.record.idents().map(|field| {
        let convert = module.private("cloned_into");
        quote!(#field: #convert(#field))
    });
    let fields = (!variant.record.is_empty()).then(|| quote!({ #(#fields),* }));
    let found = quote!(return Some(#failure::#ident #fields));
    let pattern = user_code::tokens(&when.syntax.pattern);
    let origin = print::origin_of_statements(
        module.plan.design,
        when.span,
        &format!("errors.{}.when", variant.failure.name),
    );
    let test = match when.syntax.guard.as_ref().map(user_code::tokens) {
        Some(guard) => {
            quote!(match cause.downcast_ref() { Some(#pattern) if #guard => #found, _ => {} })
        }
        None => quote!(if let Some(#pattern) = cause.downcast_ref() { #found; }),
    };
    quote!(for cause in error.chain() { #origin #test })
}
