//! `decoders.rs`: moves a tool's checked arguments into their structs and enums.
//!
//! serde's visitor is most of what a tool would cost to compile, so only the rarer kinds of type
//! are left to it.

use std::collections::HashSet;

use mcp_gen_dsl::model::{EnumMember, EnumValue, Kind, Presence, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::module::Module;
use crate::plan::{Body, Member, Plan, Record, Role};

pub(super) fn module<'p, 'd>(plan: &'p Plan<'d>) -> Module<'p, 'd> {
    let mut module = Module::new(
        plan,
        "decoders.rs",
        "Moves the checked arguments of tools into their types.",
    );
    let inputs = plan.methods.iter().filter_map(|method| match method.role {
        Role::Tool(tool) => tool.input.as_ref(),
        _ => None,
    });
    let (mut pending, mut needed) = (Vec::from_iter(inputs), HashSet::new());
    while let Some(ty) = pending.pop() {
        let base = base(plan, ty);
        if has_decoder(plan, ty) && needed.insert(base.id) {
            pending.extend(base.children());
        }
    }
    for definition in plan.definitions.iter() {
        let (parameter, body) = match &definition.body {
            _ if !needed.contains(&definition.ty.id) => continue,
            Body::Struct(record) if record.is_empty() => (quote!(_), quote!(Ok(Self {}))),
            Body::Struct(record) => (quote!(value), structure(plan, record)),
            Body::Enum(members) => (quote!(value), variant(members)),
            Body::Alias | Body::Union(..) => continue,
        };
        let [decode, checked, decoded] =
            ["Decode", "Checked", "Decoded"].map(|name| module.private(name));
        let ty = module.defined(&definition.ident);
        module.push(quote! {
            impl #decode for #ty {
                fn decode(#parameter: &mut #checked<'_>) -> #decoded<Self> { #body }
            }
        });
    }
    module
}

/// Whether the Rust type of this place implements `Decode`, once a tool takes it.
pub(super) fn has_decoder(plan: &Plan<'_>, ty: &Type) -> bool {
    let base = base(plan, ty);
    match (&base.kind, plan.definition(base).map(|one| &one.body)) {
        _ if plan.holds_existing(ty) => false,
        (Kind::String | Kind::Boolean | Kind::Integer(_) | Kind::Float(_), _) => true,
        (Kind::Array(items), _) => has_decoder(plan, items),
        (Kind::Enum(body), Some(Body::Enum(members))) => {
            !body.open && members.iter().all(|(_, member)| word(member).is_some())
        }
        (_, Some(Body::Struct(record))) => {
            let mut fields = record.members.iter().map(|member| &member.field.ty);
            record.extra.is_none() && !fields.any(|ty| is_base64(plan, ty))
        }
        _ => false,
    }
}

fn base<'a>(plan: &Plan<'a>, ty: &'a Type) -> &'a Type {
    plan.design.layers(ty).last().unwrap_or(ty)
}

/// Such a field is read through an attribute of its struct.
fn is_base64(plan: &Plan<'_>, ty: &Type) -> bool {
    match plan.design.resolve(ty) {
        Kind::Array(inner) | Kind::Map(inner) => is_base64(plan, inner),
        kind => matches!(kind, Kind::Bytes),
    }
}

fn structure(plan: &Plan<'_>, record: &Record<'_>) -> TokenStream {
    let fields = record.members.iter().map(|Member { ident, field, .. }| {
        let method = match field.presence == Presence::Optional {
            true => "optional",
            false => "field",
        };
        let method = match has_decoder(plan, &field.ty) {
            true => format_ident!("{method}"),
            false => format_ident!("{method}_by_serde"),
        };
        let name = field.name.as_str();
        quote!(#ident: value.#method(#name)?)
    });
    quote!(Ok(Self { #(#fields),* }))
}

fn variant(members: &[(Ident, &EnumMember)]) -> TokenStream {
    let idents = members.iter().map(|(ident, _)| ident);
    let words = members.iter().filter_map(|(_, member)| word(member));
    quote! {
        let index = value.index_in(&[#(#words),*])?;
        Ok([#(Self::#idents),*][index])
    }
}

fn word(member: &EnumMember) -> Option<&str> {
    match &member.value.value {
        EnumValue::String(word) => Some(word),
        EnumValue::Integer(_) => None,
    }
}
