//! The names of the tables in `shapes.rs` and `content.rs`.

use std::collections::{HashMap, HashSet};

use mcp_gen_dsl::model::{Content, Kind, Model, Name, Type};
use proc_macro2::Ident;

use super::{Address, Body, Definition, Slot, graph};
use crate::naming::{Case, Wish, bare, settle};

/// The types that something checks, and that are referred to by name. `is_read` tells whether a
/// type implements `Deserialize`, which for an untagged union goes through its checks.
pub(super) fn shapes<'d>(
    model: &'d Model,
    definitions: &[Definition<'d>],
    slots: &[Slot<'d>],
    is_read: impl Fn(&Type) -> bool,
) -> Vec<(Ident, &'d Type)> {
    let is_union = |definition: &Definition<'_>| matches!(definition.body, Body::Union(None, _));
    let self_checking = definitions
        .iter()
        .filter(|one| one.form.is_some() || is_union(one) && is_read(one.ty));
    let roots = slots
        .iter()
        .map(|slot| slot.ty)
        .chain(self_checking.map(|one| one.ty));
    let needed: HashSet<_> = graph::reachable(model, roots)
        .into_iter()
        .map(|ty| ty as Address)
        .collect();

    let named: HashSet<_> = model
        .types
        .iter()
        .map(|named| &named.ty as Address)
        .collect();
    let has_own = |one: &&Definition<'_>| {
        named.contains(&(one.ty as Address)) || is_union(one) || matches!(one.ty.kind, Kind::Opaque)
    };
    let of_types = definitions
        .iter()
        .filter(has_own)
        .map(|one| (one.ty, Wish::written(&bare(&one.ident))));
    let of_slots = slots
        .iter()
        .filter(|slot| !matches!(slot.ty.kind, Kind::Named(_)));
    let of_slots = of_slots.map(|slot| (slot.ty, Wish::derived(&slot.words, &slot.key)));
    let (types, wishes): (Vec<_>, Vec<_>) = of_types.chain(of_slots).unzip();
    let tables = settle(Case::Shouty, &wishes, &[]).into_iter().zip(types);
    tables
        .filter(|(_, ty)| needed.contains(&(*ty as Address)))
        .collect()
}

/// By the address of the name of each static resource, and of each prompt with messages.
pub(super) fn contents(model: &Model) -> HashMap<*const Name, Ident> {
    let resources = model
        .resources
        .iter()
        .filter(|one| !matches!(one.content, Content::Dynamic(_)));
    let prompts = model.prompts.iter().filter(|one| !one.messages.is_empty());
    let all = resources
        .map(|one| (&one.name, "resource"))
        .chain(prompts.map(|one| (&one.name, "prompt")));
    let wishes = all.map(|(name, noun)| {
        let words = format!("{name} {noun}");
        (name as *const Name, Wish::derived(&words, &words))
    });
    let (names, wishes): (Vec<_>, Vec<_>) = wishes.unzip();
    names
        .into_iter()
        .zip(settle(Case::Shouty, &wishes, &[]))
        .collect()
}
