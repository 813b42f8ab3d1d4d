//! The type that `--type` names, its methods, and how a design holds it.

use heck::ToSnakeCase;
use mcp_gen_dsl::suggest::{nearest, one_of};

use super::attributes::written;
use super::builder::IN_SCOPE;
use super::index::{Index, Item, Method, segments};
use super::method::is_mutating;
use super::resolve::Scope;
use super::ty::Ty;

/// How many `Deref`s lend a type their targets' methods.
const MOST_DEREFS: usize = 3;

pub(super) struct Service<'i> {
    index: &'i Index,
    pub(super) item: &'i Item,
    pub(super) ty: Ty,
    /// The type's name, without its path or arguments.
    pub(super) type_name: String,
}

impl<'i> Service<'i> {
    /// `asked` is a type, in which each of the crate's own may go by its name or the end of its path.
    pub(super) fn find(index: &'i Index, asked: &str) -> Result<Self, String> {
        let Ok(syn::Type::Path(syntax)) = syn::parse_str(asked) else {
            return Err(format!(
                "`{asked}` is not the name of a type, such as `Store` or `Cache<String, u64>`"
            ));
        };
        let name = segments(&syntax.path).join("::");
        let named = item_named(index, &name)?.ok_or_else(|| unknown(index, &name))?;
        let type_name = named.rsplit("::").next().unwrap_or(named);
        let (path, arguments) = match instance(index, &syn::Type::Path(syntax))? {
            Ty::Local { path, arguments } => (path, arguments),
            _ => (named.to_owned(), Vec::new()),
        };
        let item = index.item(&path).ok_or_else(|| unknown(index, &name))?;
        if !index.is_visible(&path) {
            return Err(format!("`{name}` is private, so no server can name it"));
        }
        if item
            .generics()
            .any(|parameter| matches!(parameter, syn::GenericParam::Const(_)))
        {
            return Err(format!(
                "`{name}` has a const parameter; import a type that wraps one instance of it"
            ));
        }
        let parameters = item.type_parameters();
        if Scope::inside(index, &path, &arguments).is_none() || arguments.len() > parameters.len() {
            let names: Vec<_> = parameters
                .iter()
                .map(|parameter| parameter.ident.to_string())
                .collect();
            return Err(match names.is_empty() {
                true => format!("`{name}` takes no type arguments"),
                false => format!(
                    "`{name}` is generic; put a type for each parameter in `--type '{name}<{}>'`",
                    names.join(", ")
                ),
            });
        }
        Ok(Self {
            index,
            item,
            ty: Ty::Local { path, arguments },
            type_name: type_name.to_owned(),
        })
    }

    /// Each method with the type that has it: first its own, and then those that `Deref` lends.
    pub(super) fn methods(&self) -> Vec<(Method<'i>, Ty)> {
        let targets = std::iter::successors(Some(self.ty.clone()), |ty| {
            let mut blocks = self.index.impls_for(path_of(ty)?, "Deref");
            let scope =
                blocks.find_map(|(module, block)| Scope::of_impl(self.index, module, block, ty))?;
            scope.defined("Self::Target").cloned()
        });
        let mut all = Vec::new();
        for (derefs, ty) in targets.take(MOST_DEREFS + 1).enumerate() {
            let Some(path) = path_of(&ty).filter(|path| self.index.is_visible(path)) else {
                break;
            };
            let mut methods = self.index.methods_of(path);
            methods.retain(|method| derefs == 0 || is_mutating(method.signature) == Ok(false));
            all.extend(methods.into_iter().map(|method| (method, ty.clone())));
        }
        all
    }

    /// The last word of the type's name, as in `store` for `TicketStore`, if a `call` can use that.
    pub(super) fn name(&self) -> String {
        let snake = self.type_name.to_snake_case();
        let word = snake.rsplit('_').next().unwrap_or_default();
        let is_usable = syn::parse_str::<syn::Ident>(word).is_ok()
            && word != "gen"
            && !IN_SCOPE.contains(&word);
        if is_usable { word } else { "service" }.to_owned()
    }

    /// Its type in `services`, before any lock.
    pub(super) fn rust(&self) -> String {
        let rust = self.ty.rust(&|path| self.index.public_path(path));
        let lifetimes = self
            .item
            .generics()
            .filter(|one| matches!(one, syn::GenericParam::Lifetime(_)));
        let lifetimes = lifetimes.map(|_| "'static").collect::<Vec<_>>().join(", ");
        let rust = match rust.split_once('<') {
            _ if lifetimes.is_empty() => rust,
            Some((path, arguments)) => format!("{path}<{lifetimes}, {arguments}"),
            None => format!("{rust}<{lifetimes}>"),
        };
        match self.item.syntax {
            syn::Item::Trait(_) => format!("dyn {rust} + Send + Sync"),
            _ => rust,
        }
    }
}

fn path_of(ty: &Ty) -> Option<&str> {
    match ty {
        Ty::Local { path, .. } => Some(path),
        _ => None,
    }
}

fn instance(index: &Index, syntax: &syn::Type) -> Result<Ty, String> {
    let scope = Scope::new(index, "");
    let syn::Type::Path(syn::TypePath { path, .. }) = syntax else {
        return Ok(scope.ty(syntax));
    };
    let mut arguments = Vec::new();
    if let Some(syn::PathArguments::AngleBracketed(list)) =
        path.segments.last().map(|last| &last.arguments)
    {
        for argument in &list.args {
            if let syn::GenericArgument::Type(ty) = argument {
                arguments.push(instance(index, ty)?);
            }
        }
    }
    let name = segments(path).join("::");
    let item = item_named(index, &name)?;
    match scope.named(item.unwrap_or(&name).to_owned(), arguments) {
        Some(ty) => Ok(ty),
        None if item.is_none() && !name.contains("::") => Err(unknown(index, &name)),
        None => Ok(Ty::Unknown(written(syntax))),
    }
}

/// The path of the item with this name, or with this end of its own or its public path.
fn item_named<'i>(index: &'i Index, name: &str) -> Result<Option<&'i str>, String> {
    let ending = format!("::{name}");
    let fits = |path: &str| path == name || path.ends_with(&ending);
    let paths = index.items().map(|(path, _)| path);
    let mut found: Vec<_> = paths
        .filter(|path| fits(path) || fits(&index.public_path(path)))
        .collect();
    if index.is_dependency() {
        let depth = |path: &str| {
            (
                !index.is_visible(path),
                index.public_path(path).matches("::").count(),
            )
        };
        let least = found.iter().map(|path| depth(path)).min();
        found.retain(|path| Some(depth(path)) == least);
    }
    if found.len() > 1 {
        let paths: Vec<_> = found.iter().map(|path| index.public_path(path)).collect();
        return Err(format!(
            "several types are called `{name}`; use {}",
            one_of(paths.iter().map(String::as_str))
        ));
    }
    Ok(found.pop())
}

fn unknown(index: &Index, name: &str) -> String {
    let paths = index.items().map(|(path, _)| path);
    let offered = paths.filter(|path| !index.is_dependency() || index.is_visible(path));
    let names: Vec<_> = offered
        .filter_map(|path| path.rsplit("::").next())
        .collect();
    let subject = match index.is_dependency() {
        true => "with its enabled features, the crate has",
        false => "the files define",
    };
    match (nearest(name, names.clone()), one_of(names)) {
        (Some(near), _) => format!("{subject} no type `{name}`; did you mean `{near}`?"),
        (None, all) if all.is_empty() => format!("{subject} no type at all"),
        (None, all) => format!("{subject} no type `{name}`; use {all}"),
    }
}
