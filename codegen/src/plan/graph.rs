//! What follows from how types refer to each other. Nothing here recurses through a name, so a
//! long chain of types cannot exhaust the stack.

use std::collections::{HashMap, HashSet};

use mcp_gen_dsl::model::{Kind, Model, PlaceId, Type, TypeId};

use super::{Flow, Slot};

/// The references that need a `Box`: those through which a value directly contains its own type.
pub(super) fn boxed(model: &Model) -> HashSet<PlaceId> {
    let types = model.types.iter();
    let contained: Vec<_> = types.map(|named| direct_references(&named.ty)).collect();
    let targets = |references: &Vec<(_, TypeId)>| references.iter().map(|(_, id)| id.0).collect();
    let edges: Vec<_> = contained.iter().map(targets).collect();
    let mut boxed = HashSet::new();
    for component in mcp_gen_dsl::components(&edges) {
        // An alias stays a plain name; the field that uses it holds the `Box`.
        let is_alias = |owner: usize| matches!(model.types[owner].ty.kind, Kind::Named(_));
        let owners = component.nodes.iter().filter(|owner| !is_alias(**owner));
        let cyclic = (owners.flat_map(|owner| &contained[*owner]))
            .filter(|(_, TypeId(target))| component.nodes.binary_search(target).is_ok());
        boxed.extend(cyclic.map(|(place, _)| *place));
    }
    boxed
}

/// The named types that `ty` holds with no collection between.
fn direct_references(ty: &Type) -> Vec<(PlaceId, TypeId)> {
    match &ty.kind {
        _ if ty.rust.is_some() => Vec::new(),
        Kind::Named(id) => vec![(ty.id, *id)],
        Kind::Array(_) | Kind::Map(_) => Vec::new(),
        _ => ty
            .children()
            .into_iter()
            .flat_map(direct_references)
            .collect(),
    }
}

/// Which ways the Rust value at each place is carried. An unused place has no entry.
pub(super) fn flows(model: &Model, slots: &[Slot<'_>]) -> HashMap<PlaceId, Flow> {
    let decoded = slots.iter().filter(|slot| slot.is_decoded);
    let mut pending: Vec<_> = decoded.map(|slot| (slot.ty, slot.flow)).collect();
    let error_fields = model.errors.iter().flat_map(|error| &error.fields);
    pending.extend(error_fields.map(|field| (&field.ty, Flow::WRITTEN)));
    let forms = model.types.iter().filter(|named| named.form);
    pending.extend(forms.map(|named| (&named.ty, Flow::READ)));

    let mut flows: HashMap<PlaceId, Flow> = HashMap::new();
    while let Some((ty, flow)) = pending.pop() {
        let known = flows.entry(ty.id).or_default();
        if known.and(flow) == *known {
            continue;
        }
        *known = known.and(flow);
        match &ty.kind {
            _ if ty.rust.is_some() => {}
            Kind::Named(id) => pending.push((&model.named(*id).ty, flow)),
            _ => pending.extend(ty.children().into_iter().map(|child| (child, flow))),
        }
    }
    flows
}

/// The places that requests use, and nothing else does: not even a named type that is unused.
pub(super) fn only_sent(model: &Model, slots: &[Slot<'_>]) -> HashSet<PlaceId> {
    let (decoded, others): (Vec<_>, Vec<_>) = slots.iter().partition(|slot| slot.is_decoded);
    let sent = reachable(model, others.iter().map(|slot| slot.ty));
    let mut sent: HashSet<_> = sent.into_iter().map(|ty| ty.id).collect();

    let named = (model.types.iter()).filter(|named| named.form || !sent.contains(&named.ty.id));
    let error_fields = model.errors.iter().flat_map(|error| &error.fields);
    let roots = (decoded.iter().map(|slot| slot.ty))
        .chain(named.map(|named| &named.ty))
        .chain(error_fields.map(|field| &field.ty))
        .chain(model.prompts.iter().flat_map(|prompt| &prompt.arguments));
    for ty in reachable(model, roots) {
        sent.remove(&ty.id);
    }
    sent
}

/// Tells whether a type of some sort is anywhere inside another, without following names.
pub(super) struct Holders {
    is_sought: fn(&Type) -> bool,
    named: Vec<bool>,
}

impl Holders {
    pub(super) fn of(model: &Model, is_sought: fn(&Type) -> bool) -> Self {
        let mut order: Vec<_> = model.types.iter().enumerate().collect();
        order.sort_by_key(|(_, named)| named.component);
        let mut holders = Self {
            is_sought,
            named: vec![false; model.types.len()],
        };
        for component in order.chunk_by(|(_, one), (_, other)| one.component == other.component) {
            let found = component.iter().any(|(_, named)| holders.has(&named.ty));
            for (index, _) in component {
                holders.named[*index] = found;
            }
        }
        holders
    }

    pub(super) fn has(&self, ty: &Type) -> bool {
        match &ty.kind {
            _ if (self.is_sought)(ty) => true,
            Kind::Named(TypeId(index)) => self.named.get(*index) == Some(&true),
            _ => ty.children().into_iter().any(|child| self.has(child)),
        }
    }
}

/// These places, and every one that describes a part of their values.
pub(super) fn reachable<'a>(
    model: &'a Model,
    roots: impl IntoIterator<Item = &'a Type>,
) -> Vec<&'a Type> {
    search(model, roots, |_| true)
}

/// Like [`reachable`], but not inside a `rust:` type.
pub(super) fn held<'a>(
    model: &'a Model,
    roots: impl IntoIterator<Item = &'a Type>,
) -> Vec<&'a Type> {
    search(model, roots, |ty| ty.rust.is_none())
}

fn search<'a>(
    model: &'a Model,
    roots: impl IntoIterator<Item = &'a Type>,
    enters: fn(&Type) -> bool,
) -> Vec<&'a Type> {
    let mut pending: Vec<_> = roots.into_iter().collect();
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty.id) {
            continue;
        }
        found.push(ty);
        match &ty.kind {
            _ if !enters(ty) => {}
            Kind::Named(id) => pending.push(&model.named(*id).ty),
            _ => pending.extend(ty.children()),
        }
    }
    found
}
