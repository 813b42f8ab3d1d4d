//! What the given files define and import, by module.

mod exports;
mod files;
mod impls;
mod outside;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

pub(super) use self::impls::Method;

/// What the paths of the user's own items start with. A dependency's start with its name.
const OWN_CRATE: &str = "crate";

/// How many `use`s a path is followed through.
const LONGEST_CHAIN: usize = 12;

/// Finds the item that a type names, given the module in which it is written.
type PathOf = fn(&Index, &str, &syn::Type) -> Option<String>;

#[derive(Default)]
pub(super) struct Index {
    /// Structs, enums, aliases and traits, by their paths.
    items: BTreeMap<String, Item>,
    /// By module, and then by name. A glob of `a::b` is under both `*` and `b::*`.
    imports: BTreeMap<(String, String), Vec<Import>>,
    /// For each name of an item or an import, the modules that have one.
    homes: HashMap<String, Vec<String>>,
    modules: HashSet<String>,
    /// The modules of the given files, or a dependency's root.
    entrances: Vec<String>,
    /// The shortest public path to each item that has one.
    exports: HashMap<String, String>,
    /// For a dependency's items: the user's other dependencies that have their `serde` feature on.
    serde_crates: Option<HashSet<String>>,
    /// The places in `impls` of each type's blocks.
    impls_by_type: HashMap<String, Vec<usize>>,
    files: HashSet<PathBuf>,
    impls: Vec<(String, syn::ItemImpl)>,
    /// By a macro's name, the words in its definition and in its calls.
    macros: HashMap<String, HashSet<String>>,
    /// Each module under a `cfg`, with that condition.
    conditional: Vec<(String, String)>,
}

pub(super) struct Item {
    pub(super) module: String,
    pub(super) syntax: syn::Item,
}

struct Import {
    target: Vec<String>,
    is_public: bool,
}

impl Index {
    /// Works out what depends on all files, once they are added.
    pub(super) fn link(&mut self, path_of: PathOf) {
        for item in self.items.values() {
            let above = item
                .module
                .match_indices("::")
                .map(|(end, _)| &item.module[..end]);
            self.modules
                .extend(above.chain([&*item.module]).map(str::to_owned));
        }
        let items = self.items.keys().filter_map(|path| path.rsplit_once("::"));
        let imports = self
            .imports
            .keys()
            .map(|(module, name)| (&**module, &**name));
        for (module, name) in items.chain(imports) {
            let homes = self.homes.entry(name.to_owned()).or_default();
            homes.push(module.to_owned());
        }
        self.impls_by_type = self.impls_by_type(path_of);
        self.exports = self.shortest_paths();
    }

    pub(super) fn items(&self) -> impl Iterator<Item = (&str, &Item)> {
        self.items.iter().map(|(path, item)| (path.as_str(), item))
    }

    pub(super) fn item(&self, path: &str) -> Option<&Item> {
        self.items.get(path)
    }

    /// A path that is written in `module`, as it reads from anywhere in the crate.
    pub(super) fn absolute(&self, module: &str, path: &[String]) -> String {
        self.follow(module, path, LONGEST_CHAIN)
    }

    fn follow(&self, module: &str, path: &[String], steps: usize) -> String {
        let (Some((first, rest)), Some(steps)) = (path.split_first(), steps.checked_sub(1)) else {
            return if path.is_empty() {
                module.to_owned()
            } else {
                path.join("::")
            };
        };
        let root = module.split("::").next().unwrap_or(module);
        let here = format!("{module}::{}", path.join("::"));
        let imports = |name: &str| {
            let named = self.imports.get(&(module.to_owned(), name.to_owned()));
            named.into_iter().flatten()
        };
        let through = |import: &Import, rest: &[String]| {
            self.follow(module, &[&import.target, rest].concat(), steps)
        };
        match first.as_str() {
            "crate" => self.follow(root, rest, steps + 1),
            "self" => self.follow(module, rest, steps + 1),
            "super" => self.follow(
                module.rsplit_once("::").map_or(root, |(above, _)| above),
                rest,
                steps + 1,
            ),
            _ if self.items.contains_key(&here) => here,
            _ if self.modules.contains(&format!("{module}::{first}")) => {
                self.follow(&format!("{module}::{first}"), rest, steps + 1)
            }
            _ => match imports(first).find(|import| import.target.first() != Some(first)) {
                Some(import) => through(import, rest),
                None if first != root && self.modules.contains(first) => {
                    self.follow(first, rest, steps)
                }
                None => {
                    // Of many globs, those that name a module with this name in it are tried first.
                    let Some(homes) = path.last().and_then(|name| self.homes.get(name)) else {
                        return path.join("::");
                    };
                    let steps_there = homes.iter().flat_map(|home| home.rsplit("::"));
                    let likely = steps_there.flat_map(|step| imports(&format!("{step}::*")));
                    let mut found = likely.chain(imports("*")).map(|glob| {
                        self.follow(module, &[&glob.target, path].concat(), steps.min(2))
                    });
                    found
                        .find(|path| self.items.contains_key(path))
                        .unwrap_or_else(|| path.join("::"))
                }
            },
        }
    }

    /// Whether these are another crate's items, and not the user's own.
    pub(super) fn is_dependency(&self) -> bool {
        self.serde_crates.is_some()
    }

    /// Whether the user's crate can name a type of `krate`, and pass it to serde.
    pub(super) fn can_use(&self, krate: &str) -> bool {
        let crates = self.serde_crates.as_ref();
        krate == "std" || crates.is_none_or(|crates| crates.contains(krate))
    }
}

impl Item {
    fn parts(&self) -> Option<(&[syn::Attribute], &syn::Generics, &syn::Visibility)> {
        match &self.syntax {
            syn::Item::Struct(item) => Some((&item.attrs, &item.generics, &item.vis)),
            syn::Item::Enum(item) => Some((&item.attrs, &item.generics, &item.vis)),
            syn::Item::Type(item) => Some((&item.attrs, &item.generics, &item.vis)),
            syn::Item::Trait(item) => Some((&item.attrs, &item.generics, &item.vis)),
            _ => None,
        }
    }

    pub(super) fn attributes(&self) -> &[syn::Attribute] {
        self.parts().map_or(&[], |(attributes, ..)| attributes)
    }

    pub(super) fn generics(&self) -> impl Iterator<Item = &syn::GenericParam> {
        self.parts()
            .into_iter()
            .flat_map(|(_, generics, _)| &generics.params)
    }

    pub(super) fn fields(&self) -> Vec<&syn::Field> {
        match &self.syntax {
            syn::Item::Struct(item) => item.fields.iter().collect(),
            syn::Item::Enum(item) => item.variants.iter().flat_map(|one| &one.fields).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn type_parameters(&self) -> Vec<&syn::TypeParam> {
        self.parts()
            .into_iter()
            .flat_map(|(_, generics, _)| generics.type_params())
            .collect()
    }

    pub(super) fn has_lifetime(&self) -> bool {
        self.parts()
            .is_some_and(|(_, generics, _)| generics.lifetimes().next().is_some())
    }

    /// Whether it is `pub`, and not only `pub(crate)`.
    fn is_public(&self) -> bool {
        matches!(self.parts(), Some((.., syn::Visibility::Public(_))))
    }
}

pub(super) fn segments(path: &syn::Path) -> Vec<String> {
    path.segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect()
}

pub(super) fn is_visible(visibility: &syn::Visibility) -> bool {
    match visibility {
        syn::Visibility::Public(_) => true,
        syn::Visibility::Restricted(within) => within.path.is_ident("crate"),
        syn::Visibility::Inherited => false,
    }
}
