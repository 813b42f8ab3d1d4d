//! What the type parameters of an `impl` and of a method stand for in a call.

use std::collections::HashSet;

use quote::ToTokens;
use syn::{GenericParam, TypeParamBound, WherePredicate};

use super::attributes::{derives, written};
use super::index::{Index, Item, Method, segments};
use super::resolve::Scope;
use super::ty::{ANY, Ty, UNIT};

/// The name of a [`Ty::Bound`] that asks for serde's traits and no others.
pub(super) const SERDE: &str = "Serialize";

/// Traits that the strings, bytes and JSON values of a call all have.
const COMMON: [&str; 11] = [
    "Send",
    "Sync",
    "Sized",
    "Unpin",
    "Clone",
    "Debug",
    "Default",
    "Eq",
    "PartialEq",
    "Hash",
    "Any",
];

/// Traits that strings have as well.
const OF_TEXT: [&str; 4] = ["Ord", "PartialOrd", "Display", "ToString"];

/// Traits that a type has only if it derives them, or has an `impl` of them.
const DERIVED: [&str; 9] = [
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Eq",
    "PartialEq",
    "Ord",
    "PartialOrd",
    "Hash",
];

/// How many `impl`s may lead to a trait, each through the bounds of the one before.
const DEEPEST_IMPL: usize = 8;

impl<'i> Scope<'i> {
    /// Inside an `impl`, for one instance of its type; none if it is for another instance.
    pub(super) fn of_impl(
        index: &'i Index,
        module: &'i str,
        block: &syn::ItemImpl,
        instance: &Ty,
    ) -> Option<Self> {
        let mut scope = Self::new(index, module);
        let placeholder = |name: &syn::Ident| Ty::Unknown(name.to_string());
        for parameter in block.generics.type_params() {
            scope.define(&parameter.ident.to_string(), placeholder(&parameter.ident));
        }
        let mut pairs = vec![(scope.ty(&block.self_ty), instance.clone())];
        while let Some((pattern, actual)) = pairs.pop() {
            let mut parameters = block.generics.type_params();
            if parameters.any(|parameter| placeholder(&parameter.ident) == pattern) {
                scope.define(&pattern.short(), actual);
                continue;
            }
            if outline(&pattern) != outline(&actual) {
                return None;
            }
            let (patterns, actuals) = (
                with_defaults(index, &pattern),
                with_defaults(index, &actual),
            );
            pairs.extend(patterns.into_iter().zip(actuals));
        }
        scope.define("Self", instance.clone());
        for item in &block.items {
            if let syn::ImplItem::Type(associated) = item {
                let ty = scope.ty(&associated.ty);
                scope.define(&format!("Self::{}", associated.ident), ty);
            }
        }
        Some(scope)
    }

    /// Inside a method of `instance`, with the type arguments that its call must spell out.
    pub(super) fn of_method(
        index: &'i Index,
        method: &Method<'i>,
        instance: &Ty,
    ) -> Result<(Self, String), String> {
        let mut scope = Self::new(index, method.module);
        if let Some((module, block)) = method.block {
            scope = Self::of_impl(index, module, block, instance)
                .ok_or_else(|| format!("it belongs to `{}`", written(&block.self_ty)))?;
            scope.check(&block.generics, DEEPEST_IMPL)?;
            scope.module = method.module;
        }
        let generics = &method.signature.generics;
        // Twice, as a bound may name a later parameter.
        for parameter in generics.type_params().chain(generics.type_params()) {
            let name = parameter.ident.to_string();
            let chosen = scope.choose(&name, generics);
            scope.define(&name, chosen);
        }
        scope.check(generics, DEEPEST_IMPL)?;

        let bounds = predicates(generics).flat_map(|(_, bounds)| bounds);
        let mentions = [method.signature.inputs.to_token_stream().to_string()].into_iter();
        let mentions: Vec<_> = mentions.chain(bounds.map(written)).collect();
        let is_inferred = |name: &syn::Ident| {
            let mut words = mentions
                .iter()
                .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
            words.any(|word| name == word)
        };
        let mut arguments = Vec::new();
        for parameter in &generics.params {
            arguments.push(match parameter {
                GenericParam::Lifetime(_) => continue,
                GenericParam::Type(ty) if is_inferred(&ty.ident) => "_".to_owned(),
                GenericParam::Type(ty) if scope.defined(&ty.ident.to_string()) == Some(&ANY) => {
                    ANY.short()
                }
                GenericParam::Type(syn::TypeParam { ident, .. })
                | GenericParam::Const(syn::ConstParam { ident, .. }) => {
                    return Err(format!(
                        "nothing tells what its parameter `{ident}` should be"
                    ));
                }
            });
        }
        let is_needed = arguments.iter().any(|argument| argument != "_");
        let turbofish = is_needed.then(|| format!("::<{}>", arguments.join(", ")));
        Ok((scope, turbofish.unwrap_or_default()))
    }

    /// Fails at the first bound that the source shows not to hold.
    fn check(&self, generics: &syn::Generics, depth: usize) -> Result<(), String> {
        for (bounded, bounds) in predicates(generics) {
            let ty = self.ty(&bounded);
            for (path, _) in bounds.into_iter().filter_map(|one| self.one_trait(one)) {
                let holds = match self.index.item(&path) {
                    Some(_) => has_own_trait(self.index, &ty, &path, depth),
                    None => !lacks(self.index, &ty, &path),
                };
                if !holds {
                    let name = last_word(&path);
                    return Err(format!("it needs `{}` to be `{name}`", ty.short()));
                }
            }
        }
        Ok(())
    }

    /// What to pass for the type parameter `name`.
    fn choose(&self, name: &str, generics: &syn::Generics) -> Ty {
        let (own, others): (Vec<_>, Vec<_>) =
            predicates(generics).partition(|(bounded, _)| written(bounded) == name);
        // `K: Borrow<Q>` takes a `K` for `Q`, and `Key: From<V>` a `Key` for `V`.
        for (bounded, bounds) in others {
            let has = |known: &str| {
                let ending = format!("{known}<{name}>");
                bounds.iter().any(|bound| written(bound).ends_with(&ending))
            };
            match self.ty(&bounded) {
                // An `Arc<K>` lends two types, so rustc could not infer a conversion.
                Ty::Pointer { target, .. } if has("Borrow") => return *target,
                ty if has("Borrow") || has("From") => return ty,
                _ => {}
            }
        }
        match self.bound(own.into_iter().flat_map(|(_, bounds)| bounds)) {
            Ty::Bound(name, _) if name == SERDE => ANY,
            Ty::Bound(name, key) if name.ends_with("Equivalent") => *key,
            Ty::Bound(name, _) if name == "TimeZone" => Ty::Unknown("chrono::Utc".to_owned()),
            other => other,
        }
    }

    /// The one trait that matters among some bounds, with its argument.
    pub(super) fn bound<'b>(&self, bounds: impl Iterator<Item = &'b TypeParamBound>) -> Ty {
        let mut traits: Vec<(String, Ty)> =
            bounds.filter_map(|bound| self.one_trait(bound)).collect();
        let has = |wanted: &str| traits.iter().any(|(name, _)| name == wanted);
        // Only an error that can cross threads converts with `?`.
        if has("Error") && has("Send") && has("Sync") {
            return Ty::Bound("Error + Send + Sync".to_owned(), Box::new(UNIT));
        }
        let is_text = traits
            .iter()
            .any(|(_, argument)| ["str", "String"].contains(&&*argument.short()));
        let all = traits.clone();
        traits.retain(|(name, _)| {
            !(COMMON.contains(&&**name) || is_text && OF_TEXT.contains(&&**name))
        });
        traits.dedup();
        match <[_; 1]>::try_from(traits) {
            Ok([(name, argument)]) => Ty::Bound(name, Box::new(argument)),
            Err(_) => {
                let names: Vec<_> = all.into_iter().map(|(name, _)| name).collect();
                Ty::Bound(names.join(" + "), Box::new(UNIT))
            }
        }
    }

    /// A `dyn` type. That of a closure or of the crate's own trait tells if threads cannot share it.
    pub(super) fn object(&self, object: &syn::TypeTraitObject) -> Ty {
        let (mut traits, mut pending) = (HashSet::new(), vec![(self.module, &object.bounds)]);
        while let Some((module, bounds)) = pending.pop() {
            for bound in bounds {
                let TypeParamBound::Trait(bound) = bound else {
                    continue;
                };
                let path = self.index.absolute(module, &segments(&bound.path));
                let item = self.index.item(&path);
                if traits.insert(path)
                    && let Some(Item {
                        module,
                        syntax: syn::Item::Trait(own),
                    }) = item
                {
                    pending.push((module.as_str(), &own.supertraits));
                }
            }
        }
        let has = |name: &str| traits.iter().any(|path| path.ends_with(name));
        match self.bound(object.bounds.iter()) {
            Ty::Bound(name, _)
                if !has("Sync") && (name.starts_with("Fn") || self.index.item(&name).is_some()) =>
            {
                let send = if has("Send") { " + Send" } else { "" };
                Ty::Unknown(format!("dyn {}{send}", self.index.public_path(&name)))
            }
            other => other,
        }
    }

    fn one_trait(&self, bound: &TypeParamBound) -> Option<(String, Ty)> {
        let TypeParamBound::Trait(bound) = bound else {
            return None;
        };
        let last = bound.path.segments.last()?;
        let path = self.index.absolute(self.module, &segments(&bound.path));
        let name = match last.ident.to_string().as_str() {
            _ if self.index.item(&path).is_some() => path,
            "Serialize" | "Deserialize" | "DeserializeOwned" => {
                match self.index.is_serde(self.module, &bound.path) {
                    true => SERDE.to_owned(),
                    false => path,
                }
            }
            name => name.to_owned(),
        };
        Some((
            name,
            self.arguments(last).into_iter().next().unwrap_or(UNIT),
        ))
    }
}

/// Whether the source shows that a type does not have a trait of the standard library.
pub(super) fn lacks(index: &Index, ty: &Ty, name: &str) -> bool {
    match ty {
        Ty::Local { path, .. } => DERIVED.contains(&name) && !index.implements(path, name),
        Ty::BuiltIn { design, .. } => matches!(
            (*design, name),
            ("f32" | "f64", "Eq" | "Ord" | "Hash")
                | ("any", "Ord" | "PartialOrd")
                | ("any" | "string", "Copy" | "Add" | "Sub" | "Mul")
        ),
        Ty::Sequence { .. } | Ty::Map { .. } if matches!(name, "Copy" | "Add" | "Sub" | "Mul") => {
            true
        }
        Ty::Reference(_) | Ty::Pointer { .. } => false,
        _ => name != "Default" && ty.parts().iter().any(|part| lacks(index, part, name)),
    }
}

/// Whether a type may have the trait at `path`, which the source defines.
fn has_own_trait(index: &Index, ty: &Ty, path: &str, depth: usize) -> bool {
    let name = last_word(path);
    let is_derived = |item: &Item| !derives(item.attributes(), name).is_empty();
    match ty {
        Ty::Unknown(_) | Ty::Bound(..) => true,
        Ty::Local { path, .. } if index.item(path).is_some_and(is_derived) => true,
        _ if index.macro_names(&[name, last_word(&outline(ty))]) => true,
        _ => index.impls_of_trait(path).any(|(module, block)| {
            Scope::of_impl(index, module, block, ty)
                .is_some_and(|scope| depth > 0 && scope.check(&block.generics, depth - 1).is_ok())
        }),
    }
}

/// A type without its parts.
fn outline(ty: &Ty) -> String {
    match ty {
        Ty::Reference(_) => "&".to_owned(),
        Ty::Tuple(parts) => format!("({})", parts.len()),
        _ => ty.short().split('<').take(1).collect(),
    }
}

fn last_word(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// Each bounded type with its bounds, whether they stand in the brackets or after `where`.
fn predicates(generics: &syn::Generics) -> impl Iterator<Item = (syn::Type, Vec<&TypeParamBound>)> {
    let inline = generics.type_params().map(|parameter| {
        let name = &parameter.ident;
        (syn::parse_quote!(#name), parameter.bounds.iter().collect())
    });
    let clauses = generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates);
    inline.chain(clauses.filter_map(|predicate| match predicate {
        WherePredicate::Type(one) => Some((one.bounded_ty.clone(), one.bounds.iter().collect())),
        _ => None,
    }))
}

/// The parts of a type, with the defaults for the arguments that it leaves out.
fn with_defaults(index: &Index, ty: &Ty) -> Vec<Ty> {
    if let Ty::Local { path, arguments } = ty
        && let Some((item, scope)) = index.item(path).zip(Scope::inside(index, path, arguments))
    {
        let parameters = item.type_parameters().into_iter();
        return parameters
            .filter_map(|parameter| scope.defined(&parameter.ident.to_string()).cloned())
            .collect();
    }
    ty.parts().into_iter().cloned().collect()
}
