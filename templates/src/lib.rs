//! The files of a new crate, apart from its design and its generated code; and those of a container image.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../files/", $name, ".jinja"))
    };
}

mod image;
mod modules;
mod render;
mod source;

use mcp_gen_codegen::{Catalog, Design, Generated, Interface};
use mcp_gen_dsl::model::Json;
use serde_json::json;

pub use image::{Build, Image};
pub use render::Error;
pub use source::Source;

use crate::render::render;

/// The features that `mcp-gen-runtime` has unless they are switched off.
pub const DEFAULT_FEATURES: [&str; 3] = ["http", "pattern", "run"];

/// Where a new crate keeps its design, and how it sits among its neighbours.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// The design's path within the crate, with `/` between its parts.
    pub design: String,
    /// Whether the crate must declare itself a workspace, to stay out of one that lies around it.
    pub own_workspace: bool,
    /// Whether it has mcp-gen's crates under `vendor/`.
    pub vendored: bool,
    /// How its tests start `mcp-gen`: by that name, or by a path.
    pub command: String,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            design: "design.yaml".to_owned(),
            own_workspace: false,
            vendored: false,
            command: "mcp-gen".to_owned(),
        }
    }
}

impl Layout {
    /// The command that regenerates the crate's code, to be run in its folder.
    fn regenerate_command(&self) -> String {
        match self.design.as_str() {
            design if design.contains(' ') => format!("mcp-gen \"{design}\" --out src/generated"),
            design if design.contains('/') => format!("mcp-gen {design} --out src/generated"),
            design => format!("mcp-gen {design}"),
        }
    }
}

/// A new binary crate that serves a design.
#[derive(Clone, Debug)]
pub struct Scaffold {
    package: String,
    source: Source,
    layout: Layout,
    is_starter: bool,
}

impl Scaffold {
    /// The path of the design format's JSON Schema within the crate.
    pub const DESIGN_SCHEMA: &'static str = ".schemas/design.json";
    /// The path of the scenario format's JSON Schema within the crate.
    pub const SCENARIO_SCHEMA: &'static str = ".schemas/scenario.json";
    /// The path of the workflow for GitHub Actions within the crate.
    pub const WORKFLOW: &'static str = ".github/workflows/mcp.yml";

    /// A crate called `name`, or as near to that as Cargo allows, that takes mcp-gen's crates from `source`.
    pub fn new(name: &str, source: Source) -> Self {
        Self {
            package: package_name(name),
            source,
            layout: Layout::default(),
            is_starter: false,
        }
    }

    /// Changes where things go.
    pub fn set_layout(&mut self, layout: Layout) {
        self.layout = layout;
    }

    /// The name of the package and of its binary.
    pub fn package(&self) -> &str {
        &self.package
    }

    /// The text of a design to start from. From now on [`files`](Self::files) implements and tests that design.
    pub fn use_starter(&mut self) -> Result<String, Error> {
        self.is_starter = true;
        render(template!("design.yaml"), json!({"package": self.package}))
    }

    /// The modules of the crate that `design` names, and that its author has to supply.
    pub fn modules_to_supply(design: &Design) -> Vec<String> {
        modules::named_by(design)
    }

    /// Each file's path within the crate, and its text. `generated` and `interface` are those of `design`.
    pub fn files(
        &self,
        design: &Design,
        generated: &Generated,
        interface: &Interface,
    ) -> Result<Vec<(String, String)>, Error> {
        let mut modules = modules::named_by(design);
        let has_methods = !interface.stubs().is_empty();
        let methods = unused("service", "_methods", |name| {
            modules.iter().any(|taken| taken == name)
        });
        let implementor = unused("App", "Server", Interface::is_imported);
        modules.push("generated".to_owned());
        modules.extend(has_methods.then(|| methods.clone()));
        modules.sort_by(|a, b| a.trim_start_matches("r#").cmp(b.trim_start_matches("r#")));
        let mut features = generated.features().to_vec();
        features.retain(|feature| !DEFAULT_FEATURES.contains(feature));
        let required = design.settings().iter().filter(|one| one.is_required);
        let context = json!({
            "package": self.package,
            "starter": self.is_starter,
            "design": self.layout.design,
            "regenerate": self.layout.regenerate_command(),
            "design_literal": format!("{:?}", self.layout.design),
            "regenerate_literal": format!("{:?}", self.layout.regenerate_command()),
            "command_literal": format!("{:?}", self.layout.command),
            "own_workspace": self.layout.own_workspace,
            "vendored": self.layout.vendored,
            "git": self.source.repository(),
            "required": required.map(|setting| &setting.variable).collect::<Vec<_>>(),
            "runtime": self.source.keys_of("mcp-gen-runtime"),
            "patches": self.source.patches(),
            "features": features,
            "http": design.http.is_some(),
            "modules": modules,
            "services": interface.services().iter().map(|field| &field.name).collect::<Vec<_>>(),
            "methods": has_methods.then_some(&methods),
            "implementor": implementor,
            "imports": interface.imports("crate::generated").trim_end(),
            "impls": interface.impls(&implementor).trim_end(),
            "apis": design.apis.iter().map(|api| api.name.as_str()).collect::<Vec<_>>(),
            "listed": first_listed(design),
            "scenario_schema": Self::SCENARIO_SCHEMA,
        });
        let methods_file = format!("src/{methods}.rs");
        let templates = [
            ("Cargo.toml", template!("Cargo.toml")),
            (".gitignore", template!("gitignore")),
            (Self::WORKFLOW, template!("workflow.yml")),
            ("README.md", template!("README.md")),
            ("src/main.rs", template!("main.rs")),
            ("tests/scenarios.rs", template!("scenarios.rs")),
            ("scenarios.yaml", template!("scenarios.yaml")),
        ];
        let methods = has_methods.then_some((methods_file.as_str(), template!("service.rs")));
        let file = |(path, template): (&str, _)| Ok((path.to_owned(), render(template, &context)?));
        templates.into_iter().chain(methods).map(file).collect()
    }
}

fn unused(name: &str, suffix: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = name.to_owned();
    while is_taken(&name) {
        name.push_str(suffix);
    }
    name
}

/// Something that the server lists, for the first scenario to look for.
fn first_listed(design: &Design) -> Option<serde_json::Value> {
    let catalog = Catalog::new(design);
    let lists = [
        ("tools", "tools/list"),
        ("prompts", "prompts/list"),
        ("resourceTemplates", "resources/templates/list"),
        ("resources", "resources/list"),
    ];
    lists.into_iter().find_map(|(key, method)| {
        let Json::Array(entries) = catalog.lists().get(key)? else {
            return None;
        };
        let mut names = entries
            .iter()
            .filter_map(|entry| entry.get("name")?.as_str());
        // A scenario would read `${` as the start of a saved value.
        let name = names.find(|name| !name.contains("${"))?;
        Some(json!({"key": key, "method": method, "name": name}))
    })
}

fn package_name(wanted: &str) -> String {
    const RESERVED: [&str; 9] = [
        "alloc",
        "build",
        "core",
        "deps",
        "examples",
        "incremental",
        "self",
        "std",
        "test",
    ];
    let words = wanted.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_'));
    let name = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    match name.chars().next() {
        None => "mcp-server".to_owned(),
        Some(first) if first.is_ascii_digit() => format!("mcp-{name}"),
        _ if RESERVED.contains(&name.as_str()) || Source::CRATES.contains(&name.as_str()) => {
            format!("{name}-server")
        }
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::package_name;

    #[test]
    fn any_folder_name_gives_a_name_that_cargo_takes() {
        let cases = [
            ("My_Demo-2", "My_Demo-2"),
            ("my server.v2", "my-server-v2"),
            (".hidden", "hidden"),
            ("2fa", "mcp-2fa"),
            ("build", "build-server"),
            ("mcp-gen-runtime", "mcp-gen-runtime-server"),
            ("服务", "mcp-server"),
        ];
        for (folder, package) in cases {
            assert_eq!(package_name(folder), package);
        }
    }
}
