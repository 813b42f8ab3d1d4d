//! `server.rs`: hands each operation's checks and method to the runtime.

use mcp_gen_dsl::model::{
    ArgumentMode, Direction, ErrorCodes, Extension, Name, Output, Prompt, Resource, ResourceOutput,
    SchemaSubset, Tool, Type,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::decoders::has_decoder;
use super::lints::may_be_unused;
use super::module::{Module, tokens_of};
use super::operations::{byte_count, operation, table};
use super::signature::input_name;
use super::user_code::may_await;
use super::{print, setup, shapes};
use crate::plan::{Method, Plan, Role};
use mcp_gen_lowering::operations::{CacheHint, Operation};

pub(super) fn module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut module = Module::new(
        plan,
        "server.rs",
        "Joins each operation to its checks and its method.",
    );
    let (mut parameters, mut fields, mut names) = (Vec::new(), Vec::new(), Vec::new());
    if plan.has_supplied_services() {
        let services = module.path("super::Services");
        let unused = plan
            .methods
            .iter()
            .all(|method| method.call.is_none())
            .then(may_be_unused);
        parameters.push(quote!(services: #services));
        fields.push(quote!(#unused services: #services));
        names.push(quote!(services));
    }
    let traits: Vec<_> = plan
        .traits()
        .into_iter()
        .map(|owner| module.sibling(owner.name()))
        .collect();
    let generics = (!traits.is_empty()).then(|| quote!(<S>));
    if !traits.is_empty() {
        parameters.push(quote!(service: impl #(#traits)+*));
        fields.push(quote!(service: S));
        names.push(quote!(service));
    }
    let state = if names.is_empty() {
        quote!(())
    } else {
        quote!(State { #(#names),* })
    };

    let (builder, blueprint, blank) = (
        module.runtime("Builder"),
        module.private("Blueprint"),
        print::blank(),
    );
    let mut tables = Vec::new();
    let (steps, defaults) = (steps(&module, &mut tables), defaults(&module));
    module.push(quote! {
        /// The design's server. Call `run` on it for a program with the standard flags, or `build`
        /// to embed it in your own.
        pub fn server(#(#parameters),*) -> #builder {
            let mut mcp = #blueprint::new(include_str!("catalog.json"), #state);
            #(#blank #steps)*
            #blank
            mcp.into_builder() #(#defaults)*
        }
    });
    if !names.is_empty() {
        module.push(quote!(struct State #generics { #(#fields),* }));
    }
    tables.into_iter().for_each(|table| module.push(table));
    module
}

/// Groups of statements, in the order in which clients see the operations.
fn steps(module: &Module<'_, '_>, tables: &mut Vec<TokenStream>) -> Vec<TokenStream> {
    let (plan, design) = (module.plan, module.plan.design);
    let mut methods = plan.methods.iter().peekable();
    let mut methods_of = |name: &Name| -> TokenStream {
        let own = std::iter::from_fn(|| {
            methods.next_if(|method| std::ptr::eq(method.role.operation(), name))
        });
        own.map(|method| registration(module, method)).collect()
    };
    let mut steps = vec![preamble(module)];
    let is_request = |tool: &Tool| tool.handler.request().is_some();
    for tools in (design.tools).chunk_by(|one, next| is_request(one) && is_request(next)) {
        if !is_request(&tools[0]) {
            steps.push(methods_of(&tools[0].name));
            continue;
        }
        let ident = match tables.len() {
            0 => format_ident!("REQUEST_TOOLS"),
            earlier => format_ident!("REQUEST_TOOLS_{}", earlier + 1),
        };
        tables.push(table(module, &ident, tools));
        steps.push(quote!(mcp.request_tools(#ident);));
    }
    for resource in &design.resources {
        steps.push(
            [
                resource_without_method(module, resource),
                methods_of(&resource.name),
            ]
            .into_iter()
            .collect(),
        );
    }
    steps.push(
        plan.updates
            .iter()
            .map(|(_, resource)| subscribable(module, resource))
            .collect(),
    );
    for prompt in &design.prompts {
        steps.push(
            [static_prompt(module, prompt), methods_of(&prompt.name)]
                .into_iter()
                .collect(),
        );
    }
    for notification in &design.notifications {
        let (name, method) = (notification.name.as_str(), notification.method.as_str());
        steps.push(match notification.direction {
            Direction::ToClient => quote!(mcp.outgoing(#name, #method);),
            Direction::ToServer(_) => methods_of(&notification.name),
        });
    }
    steps.retain(|step| !step.is_empty());
    steps
}

fn preamble(module: &Module<'_, '_>) -> TokenStream {
    if !module.plan.design.apis.is_empty() {
        module.require("api");
    }
    let mut statements = shapes::registrations(module);
    statements.extend(setup::registration(module));
    if !module.plan.failures.is_empty() {
        let failure = module.path("super::failure");
        statements.extend(quote!(mcp.failures(#failure::classify);));
    }
    statements
}

fn registration<'d>(module: &Module<'_, 'd>, method: &Method<'d>) -> TokenStream {
    let (name, closure) = (method.role.operation().as_str(), closure(module, method));
    let (verb, arguments) = match method.role {
        Role::Tool(tool) => (
            quote!(add_tool),
            operation(module, &Operation::tool(module.plan.design, tool)),
        ),
        Role::Read(resource, _) => (quote!(resource), resource_operation(module, resource)),
        Role::List(_) => (quote!(list), quote!(#name)),
        Role::Watch(..) => (quote!(watch), quote!(#name)),
        Role::CompleteVariable(_, field) | Role::CompleteArgument(_, field) => {
            let (is_prompt, field) = (
                matches!(method.role, Role::CompleteArgument(..)),
                field.name.as_str(),
            );
            (
                tokens_of(if is_prompt {
                    "complete_prompt"
                } else {
                    "complete_resource"
                }),
                quote!(#name, #field),
            )
        }
        Role::Prompt(prompt) => (quote!(prompt), prompt_arguments(module, prompt)),
        Role::Incoming(notification) => (
            quote!(incoming),
            operation(module, &Operation::notification(notification)),
        ),
    };
    quote!(mcp.#verb(#arguments, #closure);)
}

fn resource_without_method<'d>(module: &Module<'_, 'd>, resource: &'d Resource) -> TokenStream {
    if resource.endpoint().is_some() {
        let operation = resource_operation(module, resource);
        return quote!(mcp.request_resource(#operation););
    }
    let Some(body) = content(module, "resource", &resource.name) else {
        return TokenStream::new();
    };
    let operation = resource_operation(module, resource);
    if resource.extension == Some(Extension::Apps) {
        module.require("apps");
        return quote!(mcp.view(#operation, #body););
    }
    quote!(mcp.static_resource(#operation, #body);)
}

fn static_prompt<'d>(module: &Module<'_, 'd>, prompt: &'d Prompt) -> TokenStream {
    if prompt.handler.is_some() {
        return TokenStream::new();
    }
    let arguments = prompt_arguments(module, prompt);
    quote!(mcp.static_prompt(#arguments);)
}

fn subscribable(module: &Module<'_, '_>, resource: &Resource) -> TokenStream {
    let params = resource.params().map_or_else(
        || module.private("NoInput"),
        |params| module.rust_type(params),
    );
    let name = resource.name.as_str();
    quote!(mcp.subscribable::<#params>(#name);)
}

fn content<'d>(module: &Module<'_, 'd>, noun: &'static str, name: &'d str) -> Option<TokenStream> {
    let (ident, content) = (
        module.plan.content(noun, name)?,
        module.path("super::content"),
    );
    Some(quote!(#content::#ident))
}

fn resource_operation(module: &Module<'_, '_>, resource: &Resource) -> TokenStream {
    operation(module, &Operation::resource(module.plan.design, resource))
}

/// Its operation, and its static messages.
fn prompt_arguments<'d>(module: &Module<'_, 'd>, prompt: &'d Prompt) -> TokenStream {
    let operation = operation(module, &Operation::prompt(prompt));
    let messages = content(module, "prompt", &prompt.name).unwrap_or_else(|| quote!(&[]));
    quote!(#operation, #messages)
}

fn closure(module: &Module<'_, '_>, method: &Method<'_>) -> TokenStream {
    let (role, ident, name) = (
        method.role,
        &method.ident,
        tokens_of(input_name(method.role)),
    );
    let (function, receiver) = match method.call {
        Some(_) => (
            module.path("super::calls"),
            module
                .plan
                .has_supplied_services()
                .then(|| quote!(&state.services)),
        ),
        None => (
            module.sibling(role.owner().name()),
            Some(quote!(&state.service)),
        ),
    };
    let takes_text = matches!(
        role,
        Role::List(_) | Role::CompleteVariable(..) | Role::CompleteArgument(..)
    );
    let wrapper = role.input().and_then(|ty| base64_wrapper(module, ty));
    let has_input = takes_text || role.input().is_some();
    let input = has_input.then(|| match wrapper {
        Some(_) => quote!(#name.into_inner()),
        None => name.clone(),
    });
    let state = if receiver.is_some() {
        quote!(state)
    } else {
        quote!(_)
    };
    let arguments = receiver
        .into_iter()
        .chain([quote!(&ctx)])
        .chain(input)
        .chain(outlet(module, role));
    let awaits = (method.call).is_none_or(|call| may_await(&call.body.syntax));
    let wait = awaits.then(|| quote!(.await));
    let call = quote!(#function::#ident(#(#arguments),*) #wait);
    let value = match role {
        Role::Tool(tool) => tool_output(module, tool, &call),
        _ => {
            let encoding = encoding(module, role).into_iter();
            quote!(#call #(.map(#encoding))*)
        }
    };
    let mut run = quote!(async move { #value });
    if method.call.is_some_and(|call| call.blocking) {
        let blocking = module.private("blocking");
        run = quote!(#blocking(ctx, |ctx| #run));
    }

    let typed = wrapper.into_iter();
    let parameter = quote!(#name #(: #typed)*);
    let Role::Tool(tool) = role else {
        let nothing = (!has_input).then(|| module.private("NoInput"));
        let parameter = nothing.map_or(parameter, |nothing| quote!(_: #nothing));
        return quote!(|#state, ctx, #parameter| #run);
    };
    let start = module.private("start");
    let decode = match &tool.input {
        None => return quote!(|#state, ctx, _| #start(#run)),
        Some(ty) if has_decoder(module.plan, ty) => quote!(decode),
        Some(_) => quote!(by_serde),
    };
    quote!(|#state, ctx, #name| { let #parameter = #name.#decode()?; #start(#run) })
}

/// The type to read in place of an input that holds `bytes` outside any struct.
fn base64_wrapper(module: &Module<'_, '_>, ty: &Type) -> Option<TokenStream> {
    let adapter = module.base64_adapter(ty)?;
    let wrapper = module.path("mcp_gen_runtime::__private::serde_with::de::DeserializeAsWrap");
    let ty = module.rust_type(ty);
    Some(quote!(#wrapper<#ty, #adapter>))
}

/// Erases the type of what the call gives.
fn tool_output(module: &Module<'_, '_>, tool: &Tool, call: &TokenStream) -> TokenStream {
    let (erase, encoding) = match &tool.output {
        Output::Value(ty) if module.base64_adapter(ty).is_none() => ("json", None),
        _ => ("output", encoding(module, Role::Tool(tool))),
    };
    let (erase, encoding) = (module.private(erase), encoding.into_iter());
    quote!(#erase(#call #(.map(#encoding))*))
}

fn outlet(module: &Module<'_, '_>, role: Role<'_>) -> Option<TokenStream> {
    let (ty, adapter) = match role {
        Role::Tool(tool) => (
            tool.stream.as_ref().map(|_| "StreamSender")?,
            tool.stream
                .as_ref()
                .and_then(|item| module.base64_adapter(item)),
        ),
        Role::Watch(..) => ("Changes", None),
        _ => return None,
    };
    let ty = module.runtime(ty);
    Some(adapter.map_or_else(
        || quote!(#ty::new(&ctx)),
        |adapter| quote!(#ty::encoded_as::<#adapter>(&ctx)),
    ))
}

/// The wrapper that tells the runtime how to send the method's value.
fn encoding(module: &Module<'_, '_>, role: Role<'_>) -> Option<TokenStream> {
    let ty = match role {
        Role::Tool(Tool {
            output: Output::Value(ty),
            ..
        }) => ty,
        Role::Read(_, resource) => match &resource.output {
            ResourceOutput::Json(ty) => ty,
            ResourceOutput::Bytes | ResourceOutput::Reply => return Some(module.private("Blob")),
            ResourceOutput::Text => return None,
        },
        _ => return None,
    };
    let (json, adapter) = (
        module.private("Json"),
        module.base64_adapter(ty).into_iter(),
    );
    Some(quote!(#json #(::encoded_as::<#adapter>)*))
}

/// The design's settings, as calls on the builder.
fn defaults(module: &Module<'_, '_>) -> Vec<TokenStream> {
    let (design, settings) = (module.plan.design, &module.plan.design.server);
    let setting = |setter: &str, ty: &'static str, variant: &str| {
        let (setter, ty, variant) = (tokens_of(setter), module.runtime(ty), tokens_of(variant));
        quote!(.#setter(#ty::#variant))
    };
    let mut calls = Vec::new();
    if design.errors.iter().any(|error| error.link.is_some()) {
        module.require("links");
        calls.push(quote!(.with_links()));
    }
    if !design.skills.is_empty() {
        module.require("skills");
        calls.push(quote!(.with_skills()));
    }
    calls.extend(
        design
            .http
            .as_ref()
            .map(|http| http.path.as_str())
            .map(|path| quote!(.http_path(#path))),
    );
    calls.extend(settings.error_codes.map(|codes| match codes {
        ErrorCodes::JsonRpc => setting("error_codes", "ErrorCodes", "JsonRpc"),
        ErrorCodes::Mcp => setting("error_codes", "ErrorCodes", "Mcp"),
    }));
    calls.extend(settings.arguments.map(|mode| match mode {
        ArgumentMode::Strict => setting("arguments", "Arguments", "Strict"),
        ArgumentMode::Coerce => setting("arguments", "Arguments", "Coerce"),
        ArgumentMode::Lenient => setting("arguments", "Arguments", "Lenient"),
    }));
    if let Some(versions) = &settings.protocol_versions {
        let (revision, dates) = (module.runtime("Revision"), versions.iter());
        let variants = dates.map(|date| format_ident!("V{}", date.replace('-', "_")));
        calls.push(quote!(.revisions([#(#revision::#variants),*])));
    }
    calls.extend(
        settings
            .cache
            .map(|cache| module.cache_hint(CacheHint::new(design, cache)))
            .map(|hint| quote!(.cache(#hint))),
    );
    if settings.searches || !settings.pinned.is_empty() {
        module.require("search");
    }
    calls.extend(
        settings
            .searches
            .then(|| setting("discovery", "Discovery", "Search")),
    );
    let pinned = Vec::from_iter(settings.pinned.iter().map(|name| name.as_str()));
    calls.extend((!pinned.is_empty()).then(|| quote!(.pin_tools([#(#pinned),*]))));
    if let Some(subset) = settings.schemas {
        module.require("subsets");
        calls.push(match subset {
            SchemaSubset::Strict => setting("schemas", "Schemas", "Strict"),
            SchemaSubset::Gemini => setting("schemas", "Schemas", "Gemini"),
        });
    }
    let result_bytes = settings.result_bytes.map(byte_count);
    calls.extend(result_bytes.map(|bytes| quote!(.result_bytes(#bytes))));
    calls
}
