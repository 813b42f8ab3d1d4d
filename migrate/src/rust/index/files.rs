//! Reads files, and the modules that they declare, into an index.

use std::path::{Path, PathBuf};

use mcp_gen_listing::Error;
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;

use super::outside::Outside;
use super::{Import, Index, Item, OWN_CRATE, is_visible};
use crate::rust::attributes::{self, is_never_built};
use crate::rust::dependency::{Library, Packages};
use crate::rust::known::is_known_crate;

/// A file that is still to be read.
struct Source {
    path: PathBuf,
    module: String,
    /// Where the files of its modules are.
    folder: PathBuf,
}

impl Source {
    fn new(path: PathBuf, module: String, owns_its_folder: bool) -> Self {
        let folder = match owns_its_folder || path.ends_with("mod.rs") {
            true => path.with_file_name(""),
            false => path.with_extension(""),
        };
        Self {
            path,
            module,
            folder,
        }
    }
}

impl Index {
    /// Adds a file of the user's own crate.
    pub(crate) fn add_file(&mut self, path: &Path) -> Result<(), Error> {
        let module = module_of(path);
        self.entrances.push(module.clone());
        let is_root = path.ends_with("lib.rs") || path.ends_with("main.rs");
        let mut pending = vec![Source::new(path.to_owned(), module, is_root)];
        while let Some(source) = pending.pop() {
            self.add_source(&source, None, &mut pending)?;
        }
        Ok(())
    }

    /// Adds a dependency, and the crates whose items it exports again. Gives a note for each file that it cannot read.
    pub(crate) fn add_library(&mut self, library: Library, packages: &Packages) -> Vec<String> {
        let direct = packages.direct().into_iter();
        let with_serde = direct.filter(|other| other.settings.contains("feature=\"serde\""));
        self.serde_crates = Some(with_serde.map(|other| other.name).collect());
        self.entrances.push(library.name.clone());
        let (mut libraries, mut notes) = (vec![library], Vec::new());
        while let Some(library) = libraries.pop() {
            if !self.modules.insert(library.name.clone()) {
                continue;
            }
            let mut pending = vec![Source::new(
                library.root.clone(),
                library.name.clone(),
                true,
            )];
            while let Some(source) = pending.pop() {
                if let Err(error) = self.add_source(&source, Some(&library), &mut pending) {
                    notes.push(format!("`{}` is left out: {error}", source.module));
                }
            }
            let mut others = packages.dependencies_of(&library.id);
            others.retain(|other| !is_known_crate(&other.name) && self.exports_from(&other.name));
            libraries.extend(others);
        }
        notes
    }

    fn exports_from(&self, krate: &str) -> bool {
        let mut imports = self.imports.values().flatten();
        imports.any(|import| {
            import.is_public && import.target.first().is_some_and(|first| first == krate)
        })
    }

    fn add_source(
        &mut self,
        source: &Source,
        library: Option<&Library>,
        pending: &mut Vec<Source>,
    ) -> Result<(), Error> {
        let path = &source.path;
        let whole = path.canonicalize();
        if !self
            .files
            .insert(whole.map_err(|error| Error::unreadable(path, error))?)
        {
            return Ok(());
        }
        let mut file = syn::parse_file(&mcp_gen_listing::read_text(path)?).map_err(|error| {
            let place = format!("{}{}", path.display(), line_and_column(&error));
            Error::Input(format!("{place}: this is not Rust: {error}"))
        })?;
        if let Some(library) = library {
            Outside(library).visit_file_mut(&mut file);
        }
        if !is_never_built(&file.attrs) {
            self.add_conditions(&source.module, &file.attrs);
            self.add_items(source, file.items, pending);
        }
        Ok(())
    }

    fn add_conditions(&mut self, module: &str, attributes: &[syn::Attribute]) {
        let conditions = attributes::conditions(attributes).into_iter();
        self.conditional
            .extend(conditions.map(|condition| (module.to_owned(), condition)));
    }

    fn add_items(&mut self, source: &Source, items: Vec<syn::Item>, pending: &mut Vec<Source>) {
        let module = source.module.as_str();
        for syntax in items {
            let name = match syntax {
                syn::Item::Struct(ref item) => item.ident.to_string(),
                syn::Item::Enum(ref item) => item.ident.to_string(),
                syn::Item::Type(ref item) => item.ident.to_string(),
                syn::Item::Trait(ref item) => item.ident.to_string(),
                syn::Item::Impl(item) if !attributes::is_for_tests(&item.attrs) => {
                    self.impls.push((module.to_owned(), item));
                    continue;
                }
                syn::Item::Use(item) if !is_never_built(&item.attrs) => {
                    self.add_use(module, Vec::new(), &item.tree, is_visible(&item.vis));
                    continue;
                }
                syn::Item::Mod(item) if !attributes::is_for_tests(&item.attrs) => {
                    self.add_module(source, item, pending);
                    continue;
                }
                syn::Item::Macro(item) if !is_never_built(&item.attrs) => {
                    self.add_macro(&item);
                    continue;
                }
                _ => continue,
            };
            let item = Item {
                module: module.to_owned(),
                syntax,
            };
            if !is_never_built(item.attributes()) {
                self.items.insert(format!("{module}::{name}"), item);
            }
        }
    }

    fn add_macro(&mut self, item: &syn::ItemMacro) {
        let called = item.mac.path.segments.last().map(|last| &last.ident);
        let name = item.ident.as_ref().or(called).map(ToString::to_string);
        let text = item.mac.tokens.to_string();
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let known = self.macros.entry(name.unwrap_or_default()).or_default();
        known.extend(words.map(str::to_owned));
    }

    fn add_module(&mut self, parent: &Source, item: syn::ItemMod, pending: &mut Vec<Source>) {
        let (name, stem) = (item.ident.to_string(), item.ident.unraw().to_string());
        let module = format!("{}::{name}", parent.module);
        self.add_conditions(&module, &item.attrs);
        // Generated code is somewhere below the root, so it sees all that the root declares.
        let is_public = is_visible(&item.vis) || parent.module == OWN_CRATE;
        let target = vec!["self".to_owned(), name.clone()];
        self.add_import(&parent.module, name, target, is_public);
        if let Some((_, items)) = item.content {
            self.modules.insert(module.clone());
            let inline = Source::new(parent.folder.join(stem).join("mod.rs"), module, true);
            return self.add_items(&inline, items, pending);
        }
        let named = attributes::text(&item.attrs, "path");
        let places = match &named {
            Some(path) => vec![parent.path.with_file_name("").join(path)],
            None => vec![
                parent.folder.join(format!("{stem}.rs")),
                parent.folder.join(stem).join("mod.rs"),
            ],
        };
        if let Some(path) = places.into_iter().find(|place| place.is_file()) {
            self.modules.insert(module.clone());
            pending.push(Source::new(path, module, named.is_some()));
        }
    }

    fn add_use(
        &mut self,
        module: &str,
        mut path: Vec<String>,
        tree: &syn::UseTree,
        is_public: bool,
    ) {
        let (last, rename) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(module, path, &step.tree, is_public);
            }
            syn::UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_use(module, path.clone(), tree, is_public));
            }
            syn::UseTree::Glob(_) => {
                let last = path.last().map_or("", String::as_str);
                self.add_import(module, format!("{last}::*"), path.clone(), false);
                return self.add_import(module, "*".to_owned(), path, is_public);
            }
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        let name = rename.or_else(|| path.last().cloned()).unwrap_or_default();
        self.add_import(module, name, path, is_public);
    }

    fn add_import(&mut self, module: &str, name: String, target: Vec<String>, is_public: bool) {
        let imports = self.imports.entry((module.to_owned(), name)).or_default();
        imports.push(Import { target, is_public });
    }
}

#[cfg(feature = "locations")]
fn line_and_column(error: &syn::Error) -> String {
    let at = error.span().start();
    format!(":{}:{}", at.line, at.column + 1)
}

#[cfg(not(feature = "locations"))]
fn line_and_column(_: &syn::Error) -> String {
    String::new()
}

/// `crate::a::b` for `src/a/b.rs` and `src/a/b/mod.rs`. With no `src` above it, a file is a module at the top.
fn module_of(file: &Path) -> String {
    let whole = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let src = whole
        .ancestors()
        .find(|folder| folder.ends_with("src") && folder.with_file_name("Cargo.toml").is_file());
    let below_src = src.and_then(|src| whole.strip_prefix(src).ok());
    let stem = below_src.unwrap_or(file).with_extension("");
    let mut names: Vec<_> = stem
        .iter()
        .map(|name| name.to_string_lossy().replace(['-', ' ', '.'], "_"))
        .collect();
    names.pop_if(|last| last == "mod");
    if below_src.is_none() {
        let start = names
            .iter()
            .rposition(|name| name == "src")
            .map_or(names.len().saturating_sub(1), |src| src + 1);
        names.drain(..start);
    }
    if names == ["lib"] || names == ["main"] {
        names.clear();
    }
    names
        .iter()
        .fold(OWN_CRATE.to_owned(), |path, name| format!("{path}::{name}"))
}
