//! Where a dependency's source is, and how it is built, as cargo tells.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::Command;

use mcp_gen_dsl::suggest::{nearest, one_of};
use mcp_gen_listing::Error;
use serde_json::Value;

/// The packages of the build in the current folder.
pub(super) struct Packages {
    metadata: Value,
    /// A line for each library: its features, name and version. The metadata adds those that only build scripts and tests get.
    features: String,
    /// What `rustc --print cfg` prints.
    target: String,
}

/// One library of the build.
pub(super) struct Library {
    pub(super) id: String,
    /// The name that code calls it by.
    pub(super) name: String,
    pub(super) root: PathBuf,
    pub(super) is_2015: bool,
    /// Each `cfg` that holds, as in `unix` and `feature="json"`.
    pub(super) settings: HashSet<String>,
    /// A build script may set a `cfg` that nothing here knows of.
    pub(super) has_build_script: bool,
}

impl Packages {
    pub(super) fn here() -> Result<Self, Error> {
        let host = printed_by("rustc", &["--print", "host-tuple"])?;
        let arguments = ["metadata", "--format-version=1", "--filter-platform"];
        let text = printed_by("cargo", &[&arguments[..], &[host.trim()]].concat())?;
        let tree = [
            "tree",
            "--edges=normal,no-proc-macro",
            "--prefix=none",
            "--format={f} {p}",
        ];
        Ok(Self {
            features: printed_by("cargo", &tree)?,
            metadata: serde_json::from_str(&text)
                .map_err(|error| Error::Input(format!("cannot read cargo's metadata: {error}")))?,
            target: printed_by("rustc", &["--print", "cfg"])?,
        })
    }

    /// What the crate here depends on; in a workspace's own folder, what any member does.
    pub(super) fn direct(&self) -> Vec<Library> {
        let members = list(&self.metadata["workspace_default_members"]);
        let ids = members.filter_map(Value::as_str);
        ids.flat_map(|id| self.dependencies_of(id)).collect()
    }

    /// A direct dependency, by the name of its package or the name that code uses.
    pub(super) fn named(&self, name: &str) -> Result<Library, Error> {
        let mut direct = self.direct();
        let is_it = |library: &Library| {
            library.name == name.replace('-', "_") || self.package(&library.id)["name"] == name
        };
        if let Some(place) = direct.iter().position(is_it) {
            return Ok(direct.swap_remove(place));
        }
        let names = || direct.iter().map(|library| library.name.as_str());
        let advice = match nearest(name, names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if direct.is_empty() => format!("run `cargo add {name}` first"),
            None => format!("run `cargo add {name}` first, or use {}", one_of(names())),
        };
        Err(Error::Input(format!(
            "`{name}` is not a dependency of the crate in this folder; {advice}"
        )))
    }

    pub(super) fn dependencies_of(&self, id: &str) -> Vec<Library> {
        let is_normal = |edge: &&Value| list(&edge["dep_kinds"]).any(|way| way["kind"].is_null());
        let edges = list(&self.node(id)["deps"]).filter(is_normal);
        edges.filter_map(|edge| self.library(edge)).collect()
    }

    fn library(&self, edge: &Value) -> Option<Library> {
        let id = edge["pkg"].as_str()?;
        let target = |kinds: &[&str]| {
            let is_wanted = |kind: &Value| kinds.iter().any(|wanted| kind == wanted);
            list(&self.package(id)["targets"]).find(|target| list(&target["kind"]).any(is_wanted))
        };
        let library = target(&["lib", "rlib"])?;
        let features = self.features_of(id).map(|name| format!("feature={name:?}"));
        Some(Library {
            id: id.to_owned(),
            name: edge["name"].as_str()?.to_owned(),
            root: library["src_path"].as_str()?.into(),
            is_2015: library["edition"] == "2015",
            settings: features
                .chain(self.target.lines().map(Into::into))
                .collect(),
            has_build_script: target(&["custom-build"]).is_some(),
        })
    }

    fn features_of(&self, id: &str) -> impl Iterator<Item = &str> {
        let text = |key: &str| self.package(id)[key].as_str().unwrap_or_default();
        let package = format!("{} v{}", text("name"), text("version"));
        let features = self.features.lines().find_map(|line| {
            let (features, rest) = line.split_once(' ')?;
            (rest.split(" (").next()? == package).then_some(features)
        });
        features.unwrap_or_default().split_terminator(',')
    }

    fn package(&self, id: &str) -> &Value {
        with_id(&self.metadata["packages"], id)
    }

    fn node(&self, id: &str) -> &Value {
        with_id(&self.metadata["resolve"]["nodes"], id)
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn with_id<'v>(all: &'v Value, id: &str) -> &'v Value {
    list(all)
        .find(|one| one["id"] == id)
        .unwrap_or(&Value::Null)
}

fn printed_by(program: &str, arguments: &[&str]) -> Result<String, Error> {
    let output = Command::new(program).args(arguments).output();
    let output = output.map_err(|error| Error::Input(format!("cannot run {program}: {error}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let command = format!("{program} {}", arguments.join(" "));
        return Err(Error::Input(format!(
            "`{command}` failed:\n{}",
            complaint.trim_end()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
