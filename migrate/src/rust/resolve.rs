//! From a type as it is written to what it is.

use syn::{GenericArgument, PathArguments, Type};

use super::attributes::written;
use super::index::{Index, segments};
use super::known::well_known;
use super::ty::Ty;

/// Aliases that nest deeper than this are taken for unknown; rustc refuses a cycle anyway.
const DEEPEST_ALIAS: usize = 16;

/// The place in which types are written.
#[derive(Clone)]
pub(super) struct Scope<'i> {
    pub(super) index: &'i Index,
    pub(super) module: &'i str,
    /// `Self`, its associated types, and type parameters.
    names: Vec<(String, Ty)>,
    depth: usize,
}

impl<'i> Scope<'i> {
    pub(super) fn new(index: &'i Index, module: &'i str) -> Self {
        Self {
            index,
            module,
            names: Vec::new(),
            depth: 0,
        }
    }

    /// Inside the definition of the item at `path`, with these arguments for its parameters.
    pub(super) fn inside(index: &'i Index, path: &str, arguments: &[Ty]) -> Option<Self> {
        let item = index.item(path)?;
        let mut scope = Self::new(index, &item.module);
        scope.define(
            "Self",
            Ty::Local {
                path: path.to_owned(),
                arguments: arguments.to_vec(),
            },
        );
        for (place, parameter) in item.type_parameters().into_iter().enumerate() {
            let default = || {
                parameter.default.as_ref().map(|(_, ty)| {
                    Self {
                        depth: DEEPEST_ALIAS,
                        ..scope.clone()
                    }
                    .ty(ty)
                })
            };
            let argument = arguments.get(place).cloned().or_else(default)?;
            scope.define(&parameter.ident.to_string(), argument);
        }
        Some(scope)
    }

    pub(super) fn define(&mut self, name: &str, ty: Ty) {
        self.names.push((name.to_owned(), ty));
    }

    pub(super) fn defined(&self, name: &str) -> Option<&Ty> {
        let mut names = self.names.iter().rev();
        names.find_map(|(other, ty)| (other == name).then_some(ty))
    }

    pub(super) fn ty(&self, ty: &Type) -> Ty {
        let boxed = |inner| Box::new(self.ty(inner));
        match ty {
            Type::Paren(inner) => self.ty(&inner.elem),
            Type::Group(inner) => self.ty(&inner.elem),
            Type::Reference(reference) if reference.mutability.is_none() => {
                Ty::Reference(boxed(&reference.elem))
            }
            Type::Slice(slice) => Ty::Unsized(Box::new(Ty::vec(self.ty(&slice.elem)))),
            Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|part| self.ty(part)).collect()),
            Type::Array(array) => match written(&array.len).parse() {
                Ok(length @ ..=32) => Ty::Array(boxed(&array.elem), length),
                _ => Ty::Unknown(written(ty)),
            },
            Type::ImplTrait(bounds) => self.bound(bounds.bounds.iter()),
            Type::TraitObject(object) => self.object(object),
            Type::Path(path) if path.qself.is_none() => self
                .path(&path.path)
                .unwrap_or_else(|| Ty::Unknown(written(ty))),
            _ => Ty::Unknown(written(ty)),
        }
    }

    pub(super) fn arguments(&self, segment: &syn::PathSegment) -> Vec<Ty> {
        let PathArguments::AngleBracketed(list) = &segment.arguments else {
            return Vec::new();
        };
        let types = list.args.iter().filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            GenericArgument::AssocType(binding) => Some(&binding.ty),
            _ => None,
        });
        types.map(|ty| self.ty(ty)).collect()
    }

    fn path(&self, path: &syn::Path) -> Option<Ty> {
        if let Some(ty) = self.defined(&segments(path).join("::")) {
            return Some(ty.clone());
        }
        if self
            .defined(&path.segments.first()?.ident.to_string())
            .is_some()
        {
            return None;
        }
        let arguments = self.arguments(path.segments.last()?);
        self.named(self.index.absolute(self.module, &segments(path)), arguments)
    }

    /// The type at a path that reads the same from anywhere.
    pub(super) fn named(&self, absolute: String, arguments: Vec<Ty>) -> Option<Ty> {
        match self.index.item(&absolute).map(|item| &item.syntax) {
            Some(syn::Item::Type(alias)) if self.depth < DEEPEST_ALIAS => {
                let scope = Self::inside(self.index, &absolute, &arguments)?;
                Some(
                    Self {
                        depth: self.depth + 1,
                        ..scope
                    }
                    .ty(&alias.ty),
                )
            }
            Some(syn::Item::Struct(_) | syn::Item::Enum(_)) => Some(Ty::Local {
                path: absolute,
                arguments,
            }),
            Some(_) => None,
            None => well_known(&absolute, arguments),
        }
    }
}
