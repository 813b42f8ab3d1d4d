//! `types.rs`: the design's structs, enums and aliases.

mod enums;
mod existing;
mod record;
mod serde;
mod structural;
mod unions;

use std::collections::HashMap;

use mcp_gen_dsl::model::{PlaceId, Presence, Resource};
use mcp_gen_lowering::naming::bare;
use proc_macro2::TokenStream;
use quote::quote;

pub(super) use self::record::{fields, is_hidden};
pub(super) use self::serde::Serde;
use super::docs::{self, doc};
use super::lints::may_be_unused;
use super::module::{Module, Site};
use super::{print, user_code};
use crate::origin::Origin;
use crate::plan::{Body, Definition, Flow, Plan, Record};

pub(super) fn module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut module = Module::new(plan, "types.rs", "The design's types.");
    module.site = Site::Types;
    module.yield_names(
        plan.definitions
            .iter()
            .map(|definition| bare(&definition.ident)),
    );
    if plan
        .definitions
        .iter()
        .any(|definition| plan.holds_existing(definition.ty))
    {
        module.push(user_code::glob_imports(&module));
    }
    let resources = resources_by_params(plan);
    for definition in (plan.definitions.iter()).filter(|one| !plan.is_only_sent(one.ty)) {
        let mut items = own_items(&module, definition);
        if let (Body::Struct(_), Some([resource])) = (
            &definition.body,
            resources.get(&definition.ty.id).map(Vec::as_slice),
        ) {
            items.push(uri(&module, definition, resource));
        }
        items.extend(definition.form.map(|name| form(&module, definition, name)));
        items.extend(structural::impls(&module, definition));
        items.push(existing::assertions(&module, definition));
        items.into_iter().for_each(|item| module.push(item));
    }
    module
}

/// The struct, enum or alias of a definition, as `types.rs` has it.
pub(crate) fn declaration(plan: &Plan<'_>, definition: &Definition<'_>) -> String {
    let mut module = Module::new(plan, "types.rs", "");
    module.site = Site::Types;
    let declared = own_items(&module, definition).into_iter().next();
    Origin::take_marks(&print::items(declared.unwrap_or_default())).0
}

/// The declaration comes first.
fn own_items(module: &Module<'_, '_>, definition: &Definition<'_>) -> Vec<TokenStream> {
    match &definition.body {
        Body::Alias => vec![alias(module, definition)],
        Body::Struct(record) => vec![structure(module, definition, record)],
        Body::Enum(members) => enums::items(module, definition, members),
        Body::Union(tag, variants) => unions::items(module, definition, *tag, variants),
    }
}

/// The doc comment of a definition, and its `allow` if it may need one.
fn preface(
    module: &Module<'_, '_>,
    definition: &Definition<'_>,
) -> (TokenStream, Option<TokenStream>) {
    let (plan, ty) = (module.plan, definition.ty);
    // Serde's derives use every field and variant, if a type has both and something carries it.
    let is_used = plan.is_carried(ty) && !plan.holds_existing(ty);
    (doc(&docs::of_type(ty)), (!is_used).then(may_be_unused))
}

/// Both ways, unless that would ask more of a `rust:` type than the operations do.
fn serde_of(plan: &Plan<'_>, definition: &Definition<'_>) -> Serde {
    Serde::new(if plan.holds_existing(definition.ty) {
        plan.flow(definition.ty)
    } else {
        Flow::BOTH
    })
}

fn alias(module: &Module<'_, '_>, definition: &Definition<'_>) -> TokenStream {
    let (ident, ty) = (&definition.ident, module.underlying_type(definition.ty));
    let (doc, allow) = preface(module, definition);
    let origin = existing::origin(module, definition.ty, &definition.key);
    quote!(#doc #allow #origin pub type #ident = #ty;)
}

fn structure(
    module: &Module<'_, '_>,
    definition: &Definition<'_>,
    record: &Record<'_>,
) -> TokenStream {
    let serde = serde_of(module.plan, definition);
    let fields = fields(module, record, serde, Some(&quote!(pub)));
    let has_default = record
        .members
        .iter()
        .all(|member| member.field.presence == Presence::Optional);
    let attributes = serde.attributes(
        module,
        structural::derives(module, definition, has_default),
        TokenStream::new(),
    );
    let (ident, (doc, allow)) = (&definition.ident, preface(module, definition));
    quote!(#doc #attributes #allow pub struct #ident #fields)
}

fn resources_by_params<'d>(plan: &Plan<'d>) -> HashMap<PlaceId, Vec<&'d Resource>> {
    let mut resources: HashMap<_, Vec<_>> = HashMap::new();
    for resource in &plan.design.resources {
        if let Some(base) = resource
            .params()
            .and_then(|params| plan.design.layers(params).last())
        {
            resources.entry(base.id).or_default().push(resource);
        }
    }
    resources
}

fn uri(module: &Module<'_, '_>, definition: &Definition<'_>, resource: &Resource) -> TokenStream {
    let (ident, template) = (&definition.ident, &resource.uri.source);
    let (doc, unused) = (doc(&format!("Fills in `{template}`.")), may_be_unused());
    let (string, expand) = (module.string(), module.private("expand"));
    quote! {
        impl #ident {
            #doc #unused
            pub fn uri(&self) -> #string { #expand(#template, self) }
        }
    }
}

fn form(module: &Module<'_, '_>, definition: &Definition<'_>, name: &str) -> TokenStream {
    let (ident, table) = (&definition.ident, module.shape_of(definition.ty));
    let (form, shape) = (module.runtime("Form"), module.private("Shape"));
    quote! {
        impl #form for #ident {
            const NAME: &'static str = #name;
            fn shape() -> &'static #shape { #table }
        }
    }
}
