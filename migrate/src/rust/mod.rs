//! A design from the methods of an existing Rust type.

mod attributes;
mod builder;
mod dependency;
mod describe;
mod failures;
mod flatten;
mod generics;
mod index;
mod known;
mod method;
mod parameters;
mod passing;
mod resolve;
mod results;
mod serde_form;
mod service;
mod threads;
mod ty;

use std::path::Path;

use heck::ToKebabCase;
use indexmap::{IndexMap, IndexSet};
use mcp_gen_dsl::Design;
use mcp_gen_listing::Error;

use self::builder::ToolBuilder;
use self::dependency::Packages;
use self::describe::Types;
use self::failures::Failures;
use self::index::{Index, Method};
use self::method::Tool;
use self::resolve::Scope;
use self::service::Service;
use self::threads::{Sharing, sharing};
use self::ty::Ty;
use super::Imported;
use super::yaml::{Node, YamlText};

/// Which type becomes a design, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct RustImport<'a> {
    /// The type or trait, with its type arguments.
    pub name: &'a str,
    /// Methods that are not `async` run on the blocking pool.
    pub blocking: bool,
    /// Bytes cross as base64, and not as UTF-8 text.
    pub binary: bool,
}

/// [`RustImport::of_files`], with nothing but a name chosen.
pub fn import_rust(files: &[impl AsRef<Path>], name: &str) -> Result<Imported, Error> {
    RustImport {
        name,
        ..RustImport::default()
    }
    .of_files(files)
}

impl RustImport<'_> {
    /// Writes a design with a tool for each public method of the type.
    ///
    /// `files` hold its `impl` blocks and the types that they use. A file's module follows from its path below `src`.
    ///
    /// # Errors
    ///
    /// If a file is not Rust, the type is not in them, or none of its methods can be exposed.
    pub fn of_files(&self, files: &[impl AsRef<Path>]) -> Result<Imported, Error> {
        let mut index = Index::default();
        for file in files {
            index.add_file(file.as_ref())?;
        }
        self.import(index, Vec::new())
    }

    /// The same for a type of a dependency of the crate in the current folder.
    pub fn of_crate(&self, name: &str) -> Result<Imported, Error> {
        let (packages, mut index) = (Packages::here()?, Index::default());
        let notes = index.add_library(packages.named(name)?, &packages);
        self.import(index, notes)
    }

    fn import(&self, mut index: Index, mut notes: Vec<String>) -> Result<Imported, Error> {
        index.link(|index, module, ty| match Scope::new(index, module).ty(ty) {
            Ty::Local { path, .. } => Some(path),
            _ => None,
        });
        let service = Service::find(&index, self.name).map_err(Error::Input)?;
        let mut methods = service.methods();
        let (text, more) = self.design(&index, &service, &methods).or_else(|_| {
            // A method whose tool the checks refuse costs only itself.
            for place in 0..methods.len() {
                if let Err(Error::Design(found)) =
                    self.design(&index, &service, &methods[place..=place])
                {
                    let first = found.iter().next().map(|first| first.message.clone());
                    methods[place].0.obstacle = first;
                }
            }
            self.design(&index, &service, &methods)
        })?;
        notes.extend(more);
        Ok(Imported::new(text, &notes))
    }

    /// A checked design, and its notes.
    fn design<'i>(
        &self,
        index: &'i Index,
        service: &Service<'_>,
        methods: &[(Method<'i>, Ty)],
    ) -> Result<(String, Vec<String>), Error> {
        let name = service.name();
        let mut builder = ToolBuilder {
            index,
            service: &name,
            binary: self.binary,
            types: Types::new(index),
            failures: Failures::default(),
        };
        let (mut tools, mut uses, mut notes) = (IndexMap::new(), IndexSet::new(), Vec::new());
        let mut names = IndexSet::new();
        for (method, owner) in methods {
            let name = method.name();
            // A call by that name would reach the first method, even one that is no tool.
            let belongs = method.block.is_none_or(|(module, block)| {
                Scope::of_impl(index, module, block, owner).is_some()
            });
            let tool = match belongs && !names.insert(name.clone()) {
                true => Err("another method has its name".to_owned()),
                false => builder.tool(method, owner),
            };
            match tool {
                Ok(tool) => {
                    tools.insert(name, tool);
                    uses.extend(method.of_trait.as_ref().map(|path| index.public_path(path)));
                }
                Err(reason) => notes.push(format!("`{name}` is not exposed: {reason}")),
            }
        }
        if tools.is_empty() {
            let reasons: String = notes.iter().map(|note| format!("\n  {note}")).collect();
            return Err(Error::Input(format!(
                "`{}` has no public `&self` method that can be a tool{reasons}",
                service.type_name
            )));
        }
        notes.extend(builder.types.settle_presence());

        let sharing = sharing(index, &service.ty);
        notes.extend((sharing == Sharing::Never).then(|| format!(
            "`{}` seems to hold an `Rc`, a pointer or a `dyn`; a server cannot be built on it unless it is `Send`",
            service.type_name
        )));
        let is_locked = sharing != Sharing::Shared || tools.values().any(|tool| tool.is_mutating);
        let (rust, receiver) = match (service.rust(), tools.values().any(Tool::awaits)) {
            (rust, _) if !is_locked => (rust, name.clone()),
            (rust, true) => (
                format!("mcp_gen_runtime::tokio::sync::Mutex<{rust}>"),
                format!("{name}.lock().await"),
            ),
            (rust, false) => (
                format!("std::sync::Mutex<{rust}>"),
                format!("{name}.lock().unwrap_or_else(std::sync::PoisonError::into_inner)"),
            ),
        };
        let tools = tools
            .into_iter()
            .map(|(name, tool)| (name, tool.into_node(&receiver, self.blocking)));

        let description = attributes::docs(service.item.attributes());
        let uses: Vec<_> = uses.iter().map(|path| path.as_str().into()).collect();
        let section = |entries: Vec<_>| (!entries.is_empty()).then_some(Node::Section(entries));
        let document = [
            (
                "name",
                Some(service.type_name.to_kebab_case().as_str().into()),
            ),
            ("version", Some("0.1.0".into())),
            ("description", description.map(|text| text.as_str().into())),
            ("use", (!uses.is_empty()).then_some(Node::List(uses))),
            (
                "http",
                Some(Node::Block(vec![("path".to_owned(), "/mcp".into())])),
            ),
            (
                "services",
                Some(Node::Block(vec![(name.clone(), rust.as_str().into())])),
            ),
            ("types", section(builder.types.into_entries())),
            ("errors", section(builder.failures.into_entries())),
            ("tools", section(tools.collect())),
        ];
        let document = document
            .into_iter()
            .filter_map(|(key, node)| Some((key.to_owned(), node?)));
        let text = YamlText::document(&document.collect::<Vec<_>>()).text;
        Design::parse("design.yaml", &text)?;
        Ok((text, notes))
    }
}
