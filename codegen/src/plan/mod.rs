//! Settles every Rust name, collision and `Box` before anything is emitted.

mod client;
mod conflicts;
mod graph;
mod imports;
mod methods;
mod statics;

use std::collections::{HashMap, HashSet};

use mcp_gen_dsl::model::{Direction, Failure, Kind, Notification, PlaceId, Resource, Type};
use mcp_gen_lowering::definitions::{self, Definitions};
use mcp_gen_lowering::naming::{Case, NameRequest, assign_names};
use mcp_gen_lowering::slots;
use proc_macro2::Ident;

pub(crate) use client::Request;
pub(crate) use imports::{Imports, mentioned_names};
pub(crate) use mcp_gen_lowering::definitions::{Body, Definition, Payload, Variant};
pub(crate) use mcp_gen_lowering::members::{Member, Record};
pub(crate) use mcp_gen_lowering::slots::{Flow, Slot};
pub(crate) use methods::{Method, Role, Trait};

use self::graph::Holders;
use crate::{Design, Diagnostics};

/// Methods that `Notifier` has anyway, or that Clippy expects to come from a trait.
const NOTIFIER_METHODS: &[&str] = &[
    "as_ref",
    "borrow",
    "clone",
    "cmp",
    "default",
    "deref",
    "eq",
    "from",
    "hash",
    "index",
    "into",
    "len",
    "new",
    "resources_changed",
];

/// A design, and the Rust that stands for each part of it.
pub(crate) struct Plan<'d> {
    pub(crate) design: &'d Design,
    /// The items of `types.rs`.
    pub(crate) definitions: Definitions<'d>,
    /// The types whose checks have a `static` of their own.
    pub(crate) shaped: Vec<(Ident, &'d Type)>,
    pub(crate) methods: Vec<Method<'d>>,
    pub(crate) failures: Vec<FailureVariant<'d>>,
    pub(crate) broadcasts: Vec<(Ident, &'d Notification)>,
    pub(crate) updates: Vec<(Ident, &'d Resource)>,
    pub(crate) imports: Imports,
    shapes: HashMap<PlaceId, Ident>,
    contents: HashMap<(&'static str, &'d str), Ident>,
    boxed: HashSet<PlaceId>,
    carried: HashSet<PlaceId>,
    only_sent: HashSet<PlaceId>,
    flows: HashMap<PlaceId, Flow>,
    existing: Holders,
    floats: Holders,
}

/// One variant of the enum `Failure`.
pub(crate) struct FailureVariant<'d> {
    pub(crate) ident: Ident,
    pub(crate) failure: &'d Failure,
    pub(crate) record: Record<'d>,
}

impl<'d> Plan<'d> {
    /// Also makes sure that the names which the design dictates can stand together.
    pub(crate) fn checked(design: &'d Design) -> Result<Self, Diagnostics> {
        let plan = Self::new(design);
        let conflicts = conflicts::find(&plan);
        if conflicts.is_empty() {
            Ok(plan)
        } else {
            Err(design.report(conflicts))
        }
    }

    pub(crate) fn new(design: &'d Design) -> Self {
        let slots = slots::of(design);
        let (definitions, records) = definitions::collect(design, &slots);
        let imports = Imports::new(design);
        let requests: Vec<_> = design
            .errors
            .iter()
            .map(|error| NameRequest::written(&error.name))
            .collect();
        let variants = assign_names(Case::Camel, &requests, &[])
            .into_iter()
            .zip(&design.errors)
            .zip(records);
        let (broadcasts, updates) = notifier_methods(design);
        let flows = graph::flows(design, &slots);
        let existing = Holders::of(design, |ty| ty.rust.is_some());
        let is_read =
            |ty: &Type| !existing.has(ty) || flows.get(&ty.id).is_some_and(|flow| flow.read);
        let shaped = statics::shapes(design, &definitions, &slots, is_read);
        let decoded = slots.iter().filter(|slot| slot.is_decoded);
        let methods = methods::of(design, &imports);
        Self {
            design,
            shapes: shaped
                .iter()
                .map(|(ident, ty)| (ty.id, ident.clone()))
                .collect(),
            contents: statics::contents(design),
            boxed: graph::boxed(design),
            carried: graph::held(design, decoded.map(|slot| slot.ty))
                .into_iter()
                .map(|ty| ty.id)
                .collect(),
            only_sent: match methods.is_empty() && !has_rust(design) {
                true => graph::only_sent(design, &slots),
                false => HashSet::new(),
            },
            flows,
            existing,
            floats: Holders::of(design, |ty| matches!(ty.kind, Kind::Float(_))),
            methods,
            failures: variants
                .map(|((ident, failure), record)| FailureVariant {
                    ident,
                    failure,
                    record,
                })
                .collect(),
            definitions,
            shaped,
            broadcasts,
            updates,
            imports,
        }
    }

    /// The item that is defined at this very place.
    pub(crate) fn definition(&self, ty: &Type) -> Option<&Definition<'d>> {
        self.definitions.at(ty.id)
    }

    /// The `static` that holds the checks of this very place, if it has its own.
    pub(crate) fn shape(&self, place: PlaceId) -> Option<&Ident> {
        self.shapes.get(&place)
    }

    /// The `static` with the fixed contents of the `resource` or `prompt` of this name.
    pub(crate) fn content(&self, noun: &'static str, name: &'d str) -> Option<&Ident> {
        self.contents.get(&(noun, name))
    }

    /// This place, and every one that describes a part of its value.
    pub(crate) fn reachable<'a>(&'a self, ty: &'a Type) -> Vec<&'a Type> {
        graph::reachable(self.design, [ty])
    }

    /// Like [`reachable`](Self::reachable), but not inside a `rust:` type.
    pub(crate) fn held<'a>(&'a self, ty: &'a Type) -> Vec<&'a Type> {
        graph::held(self.design, [ty])
    }

    /// Whether some method takes or gives a Rust value that holds this place.
    pub(crate) fn is_carried(&self, ty: &Type) -> bool {
        self.carried.contains(&ty.id)
    }

    /// Whether only requests use this place, in a design with no Rust that could name its type.
    pub(crate) fn is_only_sent(&self, ty: &Type) -> bool {
        self.only_sent.contains(&ty.id)
    }

    /// Whether the value at this place is in a `Box`, because it can contain its container.
    pub(crate) fn is_boxed(&self, ty: &Type) -> bool {
        self.boxed.contains(&ty.id)
    }

    /// Which ways operations carry the value at this place.
    pub(crate) fn flow(&self, ty: &Type) -> Flow {
        self.flows.get(&ty.id).copied().unwrap_or_default()
    }

    /// Whether a `rust:` type is anywhere inside, whose traits are not ours to assume.
    pub(crate) fn holds_existing(&self, ty: &Type) -> bool {
        self.existing.has(ty)
    }

    /// Whether it can derive `Eq` and `Hash`.
    pub(crate) fn is_hashable(&self, ty: &Type) -> bool {
        !self.existing.has(ty) && !self.floats.has(ty)
    }

    /// Whether there is a struct `Services`.
    pub(crate) fn has_supplied_services(&self) -> bool {
        self.design.supplied_services().next().is_some()
    }

    /// Whether there is a struct `Setup`.
    pub(crate) fn has_setup(&self) -> bool {
        self.design.config.is_some() || self.design.built_services().next().is_some()
    }

    /// Whether anything can be sent outside a request.
    pub(crate) fn has_notifier(&self) -> bool {
        let lists = |method: &Method<'_>| matches!(method.role, Role::List(_));
        !self.broadcasts.is_empty() || !self.updates.is_empty() || self.methods.iter().any(lists)
    }

    /// The methods that the user implements for a trait.
    pub(crate) fn methods_of(&self, owner: Trait) -> impl Iterator<Item = &Method<'d>> {
        let methods = self.methods.iter();
        methods.filter(move |method| method.call.is_none() && method.role.owner() == owner)
    }

    /// The traits that have methods.
    pub(crate) fn traits(&self) -> Vec<Trait> {
        let has_methods = |owner: &Trait| self.methods_of(*owner).next().is_some();
        [Trait::Service, Trait::PromptProvider]
            .into_iter()
            .filter(has_methods)
            .collect()
    }
}

/// Whether the design holds Rust outside its methods.
fn has_rust(design: &Design) -> bool {
    !design.services.is_empty()
        || design.errors.iter().any(|error| !error.when.is_empty())
        || design.places().iter().any(|ty| ty.rust.is_some())
}

type NotifierMethods<'d> = (Vec<(Ident, &'d Notification)>, Vec<(Ident, &'d Resource)>);

fn notifier_methods(design: &Design) -> NotifierMethods<'_> {
    let goes_out =
        |notification: &&Notification| matches!(notification.direction, Direction::ToClient);
    let outgoing: Vec<_> = design.notifications.iter().filter(goes_out).collect();
    let subscribed = design.subscriptions.iter();
    let subscribed: Vec<_> = subscribed
        .filter_map(|one| design.resources.get(*one.resource))
        .collect();

    let mut requests: Vec<_> = outgoing
        .iter()
        .map(|one| NameRequest::written(&one.name))
        .collect();
    requests.extend(
        subscribed
            .iter()
            .map(|one| NameRequest::derived(format!("{} updated", one.name), &one.name)),
    );
    let mut broadcasts = assign_names(Case::Snake, &requests, NOTIFIER_METHODS);
    let updates = broadcasts.split_off(outgoing.len());
    (
        broadcasts.into_iter().zip(outgoing).collect(),
        updates.into_iter().zip(subscribed).collect(),
    )
}
