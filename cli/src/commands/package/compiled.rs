//! The crate around a design, as Cargo sees it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mcp_gen_check::{Package, generated_folder};
use mcp_gen_codegen::{Design, generate};
use serde_json::{Value, json};

use crate::fault::{Fault, Outcome};
use crate::manifest::{self, Manifest};
use crate::output;

pub(super) struct Crate {
    pub(super) package: String,
    pub(super) binary: String,
    pub(super) workspace: PathBuf,
    folder: PathBuf,
}

impl Crate {
    /// None unless the design at `path` lies in a crate that depends on the runtime.
    pub(super) fn around(path: &Path, design: &Design) -> Outcome<Option<Self>> {
        let whole = manifest::absolute(path).map_err(Fault::io(path))?;
        let found = Manifest::enclosing(&whole, "package");
        let Some(Manifest { folder, .. }) = found.filter(|one| one.runtime_features().is_some())
        else {
            return Ok(None);
        };
        refuse_stale_code(path, design)?;

        // This also trims a new crate's lock file, which the image's `--locked` needs.
        let metadata = cargo(&folder, &["metadata", "--format-version=1"])?;
        let metadata: Value = serde_json::from_str(&metadata).map_err(Fault::input)?;
        let workspace = PathBuf::from(text(&metadata["workspace_root"]));
        let packages = || items(&metadata["packages"]);
        let own = packages().find(|package| package["id"] == metadata["resolve"]["root"]);
        let own = own.unwrap_or(&Value::Null);
        let binaries = items(&own["targets"]).filter(|target| target["kind"] == json!(["bin"]));
        let binaries: Vec<_> = binaries.map(|target| text(&target["name"])).collect();
        let ((Some(binary), _) | (None, &[binary])) = (own["default_run"].as_str(), &binaries[..])
        else {
            return Err(Fault::input(format!(
                "the crate in `{}` has {} programs; it needs one, or a `default-run` that names the server",
                folder.display(),
                binaries.len()
            )));
        };

        let outside = packages().filter(|package| match package["source"].as_str() {
            Some(source) => source.starts_with("git+file:"),
            None => !Path::new(text(&package["manifest_path"])).starts_with(&workspace),
        });
        let outside: Vec<_> = outside.map(|package| text(&package["name"])).collect();
        if !outside.is_empty() {
            output::note(format_args!(
                "the crate is not self-contained, so its image will not build: it takes {} from elsewhere on this machine. \
                 Depend on a git URL, or on a copy inside the crate, as `mcp-gen new --vendor` makes.",
                outside.join(" and ")
            ));
        }
        Ok(Some(Self {
            package: text(&own["name"]).to_owned(),
            binary: binary.to_owned(),
            workspace,
            folder,
        }))
    }

    /// Gives the path of the release build.
    pub(super) fn build(&self) -> Outcome<PathBuf> {
        let format = "--message-format=json-render-diagnostics";
        let arguments = ["build", "--release", "--bin", &self.binary, format];
        let messages = cargo(&self.folder, &arguments)?;
        let executable = |line: &str| {
            let message: Value = serde_json::from_str(line).ok()?;
            message["executable"].as_str().map(PathBuf::from)
        };
        (messages.lines().find_map(executable))
            .ok_or_else(|| Fault::input("`cargo build` made no program"))
    }
}

/// The manifests would describe another server than the one in the bundle.
fn refuse_stale_code(path: &Path, design: &Design) -> Outcome {
    let generated = generate(design)?;
    let package = Package::around(path).map_err(Fault::input)?;
    match package.and_then(|package| generated_folder(path, &generated, &package)) {
        Some(folder) if !generated.check(&folder)?.is_empty() => Err(Fault::input(format!(
            "`{}` is stale; run `mcp-gen check {}`",
            folder.display(),
            output::shell_word(path)
        ))),
        _ => Ok(()),
    }
}

/// Gives cargo's stdout. Its progress and its errors go to the user.
fn cargo(folder: &Path, arguments: &[&str]) -> Outcome<String> {
    let mut command = Command::new("cargo");
    command.args(arguments).current_dir(folder);
    let ran = (command.stderr(Stdio::inherit()).output())
        .map_err(|error| Fault::input(format!("cannot run `cargo`: {error}")))?;
    match ran.status.success() {
        true => Ok(String::from_utf8_lossy(&ran.stdout).into_owned()),
        false => Err(Fault::input(format!("`cargo {}` failed", arguments[0]))),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
