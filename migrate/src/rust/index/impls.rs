//! What a type's `impl` blocks give it: methods and traits.

use std::collections::HashMap;

use syn::ext::IdentExt;

use super::{Index, Item, PathOf, is_visible, segments};
use crate::rust::attributes::{self, written};

#[derive(Clone)]
pub(crate) struct Method<'i> {
    pub(crate) module: &'i str,
    /// Its `impl`, unless a trait is served.
    pub(crate) block: Option<(&'i str, &'i syn::ItemImpl)>,
    pub(crate) signature: &'i syn::Signature,
    pub(crate) docs: Option<String>,
    /// The trait that must be in scope to call it.
    pub(crate) of_trait: Option<String>,
    /// Why generated code cannot rely on calling it, whatever its signature.
    pub(crate) obstacle: Option<String>,
}

impl Method<'_> {
    pub(crate) fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }
}

impl Index {
    pub(super) fn impls_by_type(&self, path_of: PathOf) -> HashMap<String, Vec<usize>> {
        let mut places = HashMap::<_, Vec<_>>::new();
        for (place, (module, block)) in self.impls.iter().enumerate() {
            if let Some(path) = path_of(self, module, &block.self_ty) {
                places.entry(path).or_default().push(place);
            }
        }
        places
    }

    fn impls_of<'i>(&'i self, path: &str) -> impl Iterator<Item = (&'i str, &'i syn::ItemImpl)> {
        let places = self.impls_by_type.get(path).into_iter().flatten();
        let blocks = places.filter_map(|place| self.impls.get(*place));
        blocks.map(|(module, block)| (module.as_str(), block))
    }

    /// Each `impl` of an item for a trait from another crate, by its name, such as `Error` or `From<Vec<u8>>`.
    pub(crate) fn impls_for<'i>(
        &'i self,
        path: &str,
        name: &str,
    ) -> impl Iterator<Item = (&'i str, &'i syn::ItemImpl)> {
        self.impls_of(path).filter(move |(module, block)| {
            block.trait_.as_ref().is_some_and(|(path, _)| {
                let last = path.segments.last();
                last.is_some_and(|last| last.ident == name || written(last) == name)
                    && self.item(&self.absolute(module, &segments(path))).is_none()
            })
        })
    }

    /// Each `impl` of the trait at `path`, for whatever type.
    pub(crate) fn impls_of_trait<'i>(
        &'i self,
        path: &str,
    ) -> impl Iterator<Item = (&'i str, &'i syn::ItemImpl)> {
        self.impls.iter().filter_map(move |(module, block)| {
            let (named, _) = block.trait_.as_ref()?;
            (self.absolute(module, &segments(named)) == path).then_some((module.as_str(), block))
        })
    }

    /// Whether one macro has all these words. That is the only sign of an `impl` that it writes.
    pub(crate) fn macro_names(&self, words: &[&str]) -> bool {
        let mut macros = self.macros.values();
        macros.any(|known| words.iter().all(|word| known.contains(*word)))
    }

    /// Whether an item derives the trait `name`, or has an `impl` of it.
    pub(crate) fn implements(&self, path: &str, name: &str) -> bool {
        self.item(path)
            .is_some_and(|item| !attributes::derives(item.attributes(), name).is_empty())
            || self.impls_for(path, name).next().is_some()
    }

    /// Whether an item has serde's `Serialize` or `Deserialize`, and not another crate's trait of that name.
    pub(crate) fn has_serde(&self, path: &str, name: &str) -> bool {
        let mut by_hand = self.impls_for(path, name);
        self.derives_serde(path, name)
            || self.derives_serde(path, &format!("{name}_repr"))
            || by_hand.any(|(module, block)| {
                block
                    .trait_
                    .as_ref()
                    .is_some_and(|(path, _)| self.is_serde(module, path))
            })
    }

    pub(crate) fn derives_serde(&self, path: &str, name: &str) -> bool {
        self.item(path).is_some_and(|item| {
            let derives = attributes::derives(item.attributes(), name);
            derives.iter().any(|path| self.is_serde(&item.module, path))
        })
    }

    /// A name that leads nowhere came through a glob or `#[macro_use]`, and is taken for serde's.
    pub(crate) fn is_serde(&self, module: &str, path: &syn::Path) -> bool {
        let path = self.absolute(module, &segments(path));
        let is_serdes = |step: &str| step.trim_start_matches('_').starts_with("serde");
        self.item(&path).is_none() && (!path.contains("::") || path.split("::").any(is_serdes))
    }

    /// The public methods of a type, with those of the traits in these files that it implements; or a trait's own.
    pub(crate) fn methods_of<'i>(&'i self, owner: &str) -> Vec<Method<'i>> {
        let mut methods = self.trait_methods(owner, owner, None);
        let is_public = self.item(owner).is_some_and(Item::is_public);
        let mut of_traits = Vec::new();
        for (module, block) in self.impls_of(owner) {
            if let Some((path, _)) = &block.trait_ {
                let path = self.absolute(module, &segments(path));
                of_traits.extend(self.trait_methods(&path, owner, Some((module, block))));
                continue;
            }
            methods.extend(block.items.iter().filter_map(|item| match item {
                syn::ImplItem::Fn(method)
                    if is_visible(&method.vis) && is_offered(&method.attrs) =>
                {
                    // In a type that is itself `pub(crate)`, that is all that a method can be.
                    let is_internal =
                        is_public && !matches!(method.vis, syn::Visibility::Public(_));
                    let obstacle = is_internal.then(|| "it is `pub(crate)`".to_owned());
                    Some(Method {
                        module,
                        block: Some((module, block)),
                        signature: &method.sig,
                        docs: attributes::docs(&method.attrs),
                        of_trait: None,
                        obstacle: obstacle.or_else(|| {
                            self.obstacle(owner, module, &[&block.attrs, &method.attrs])
                        }),
                    })
                }
                _ => None,
            }));
        }
        methods.extend(of_traits);
        methods
    }

    /// What keeps a method in `module` from use, given its attributes and those around it.
    fn obstacle(&self, owner: &str, module: &str, layers: &[&[syn::Attribute]]) -> Option<String> {
        let conditions = |module: &str, layers: &[&[syn::Attribute]]| -> Vec<String> {
            let around = self
                .conditional
                .iter()
                .filter(|(above, _)| format!("{module}::").starts_with(&format!("{above}::")));
            let own = layers
                .iter()
                .flat_map(|layer| attributes::conditions(layer));
            around
                .map(|(_, condition)| condition.clone())
                .chain(own)
                .collect()
        };
        // Whatever the type itself needs holds wherever it is served.
        let given = self
            .item(owner)
            .map(|item| conditions(&item.module, &[item.attributes()]))
            .unwrap_or_default();
        let open = conditions(module, layers)
            .into_iter()
            .find(|condition| !given.contains(condition));
        let is_deprecated = layers
            .iter()
            .any(|layer| attributes::has(layer, "deprecated"));
        open.map(|condition| format!("it exists only under `cfg({condition})`"))
            .or_else(|| is_deprecated.then(|| "it is deprecated".to_owned()))
    }

    fn trait_methods<'i>(
        &'i self,
        path: &str,
        owner: &str,
        block: Option<(&'i str, &'i syn::ItemImpl)>,
    ) -> Vec<Method<'i>> {
        let Some(Item {
            module,
            syntax: syn::Item::Trait(definition),
        }) = self.item(path)
        else {
            return Vec::new();
        };
        let of_impl =
            block.and_then(|(module, block)| self.obstacle(owner, module, &[&block.attrs]));
        let is_generic = definition.generics.type_params().next().is_some();
        let of_impl = of_impl.or_else(|| is_generic.then(|| "its trait is generic".to_owned()));
        let is_usable = self.is_visible(path) && !attributes::is_hidden(&definition.attrs);
        let methods = definition.items.iter().filter_map(|item| match item {
            syn::TraitItem::Fn(method) if is_usable && is_offered(&method.attrs) => Some(Method {
                module,
                block,
                signature: &method.sig,
                docs: attributes::docs(&method.attrs),
                of_trait: (path != owner).then(|| path.to_owned()),
                obstacle: of_impl
                    .clone()
                    .or_else(|| self.obstacle(owner, module, &[&definition.attrs, &method.attrs])),
            }),
            _ => None,
        });
        methods.collect()
    }
}

fn is_offered(attributes: &[syn::Attribute]) -> bool {
    !attributes::is_for_tests(attributes) && !attributes::is_hidden(attributes)
}
