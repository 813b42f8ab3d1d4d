//! `mcp-gen new`.

pub(super) mod design_files;
mod files;
pub(super) mod source;
mod vendor;

use std::env::consts::EXE_SUFFIX;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mcp_gen_codegen::{Design, Interface, generate};
use mcp_gen_lowering::environment::variables;
use mcp_gen_templates::{Layout, Scaffold};
use serde_json::json;

use self::files::NewFiles;
use super::schema::Kind;
use crate::fault::{Fault, Outcome};
use crate::manifest::{self, Manifest};
use crate::output;

/// The versions that this binary was built with. Cargo keeps those that the new crate needs, and drops the rest.
const LOCK_FILE: &str = include_str!(concat!(env!("OUT_DIR"), "/Cargo.lock"));

/// Create a crate that builds and serves at once
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen new demo
  mcp-gen new tickets --design tickets.yaml
  mcp-gen new demo --runtime ../mcp-gen --vendor

No file is ever overwritten.")]
pub(crate) struct Args {
    /// The crate's folder, which also names it
    dir: PathBuf,
    /// The design to serve; it is copied in, with what it includes and embeds [default: a starter]
    #[arg(long, value_name = "FILE")]
    design: Option<PathBuf>,
    /// Where mcp-gen's crates are; a URL may end in #REV [default: where this binary came from]
    #[arg(long, value_name = "PATH|GIT_URL")]
    runtime: Option<String>,
    /// Copy those crates into vendor/, so that the crate builds in a container or on another machine
    #[arg(long)]
    vendor: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let folder = manifest::absolute(&args.dir).map_err(Fault::io(&args.dir))?;
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut files = NewFiles::new(&args.dir);
    let mut source = source::find(args.runtime.as_deref())?;
    if args.vendor {
        source = vendor::add(&source, &mut files)?;
    }
    let mut scaffold = Scaffold::new(&name, source);
    let workspace = folder
        .parent()
        .and_then(|above| Manifest::enclosing(above, "workspace"));
    let is_member = workspace
        .as_ref()
        .is_some_and(|root| root.has_member(&folder));
    // Cargo makes a member of each path dependency, and `exclude` has no effect inside a listed member.
    if is_member && args.vendor {
        return Err(Fault::input(format!(
            "`{}` is a member of a workspace, which would take in the copies of `--vendor` too; \
             choose a folder that its `members` leave out, or use `--runtime GIT_URL` instead",
            args.dir.display()
        )));
    }
    let mut layout = Layout::default();
    layout.own_workspace = workspace.is_some() && !is_member;
    layout.vendored = args.vendor;
    if let Some(path) = own_path_unless_installed() {
        layout.command = path;
    }

    let design = match &args.design {
        Some(path) => {
            let design = Design::load(path)?;
            layout.design = design_files::add(&design, path, &folder, &mut files)?;
            design
        }
        None => {
            let text = scaffold.use_starter().map_err(Fault::input)?;
            files.add(
                &layout.design,
                design_files::with_schema(text.as_bytes(), 0),
            );
            Design::parse(args.dir.join(&layout.design), &text)?
        }
    };
    let (generated, interface) = (generate(&design)?, Interface::new(&design)?);
    let design_path = args.dir.join(&layout.design);
    scaffold.set_layout(layout);
    for (path, text) in scaffold
        .files(&design, &generated, &interface)
        .map_err(Fault::input)?
    {
        match path.as_str() {
            "README.md" | ".gitignore" | Scaffold::WORKFLOW => files.add_unless_present(path, text),
            _ if path.ends_with(".rs") => files.add(path, rustfmt(&text).unwrap_or(text)),
            _ => files.add(path, text),
        }
    }
    files.add(Scaffold::DESIGN_SCHEMA, Kind::Design.schema());
    files.add(Scaffold::SCENARIO_SCHEMA, Kind::Scenario.schema());
    if !is_member && !LOCK_FILE.is_empty() {
        files.add_unless_present("Cargo.lock", LOCK_FILE);
    }
    // The code comes from the copy, so that it is what regenerating will give.
    files.create_then(|files| {
        for file in generate(&Design::load(&design_path)?)?.files() {
            files.add(
                Path::new("src/generated").join(file.name()),
                file.contents(),
            );
        }
        Ok(())
    })?;

    output::diagnostics(generated.warnings());
    output::result(next_steps(
        &args.dir, &folder, &scaffold, &design, &interface,
    ))
}

/// A crate that is shared should not name a path, so it does only if `PATH` would not lead to this program.
fn own_path_unless_installed() -> Option<String> {
    let own = std::env::current_exe().ok()?;
    let (name, real) = (format!("mcp-gen{EXE_SUFFIX}"), own.canonicalize().ok()?);
    let found = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .find_map(|folder| folder.join(&name).canonicalize().ok());
    (found != Some(real)).then(|| own.to_string_lossy().into_owned())
}

/// The text as the user's own rustfmt lays it out, if there is one: the stubs' signatures vary in length.
fn rustfmt(text: &str) -> Option<String> {
    let mut command = Command::new("rustfmt");
    command.args(["--edition", "2024"]).stdin(Stdio::piped());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let written = child
        .stdin
        .take()
        .map(|mut stdin| stdin.write_all(text.as_bytes()));
    let output = child.wait_with_output().ok()?;
    let succeeded = written.is_some_and(|written| written.is_ok()) && output.status.success();
    String::from_utf8(output.stdout)
        .ok()
        .filter(|text| succeeded && !text.is_empty())
}

fn next_steps(
    dir: &Path,
    folder: &Path,
    scaffold: &Scaffold,
    design: &Design,
    interface: &Interface,
) -> String {
    let mut lines = vec![format!("Created the crate `{}`.", scaffold.package())];
    for module in Scaffold::modules_to_supply(design) {
        let file = module.trim_start_matches("r#");
        let path = dir.join("src").join(file);
        if !(path.is_dir() || path.with_extension("rs").is_file()) {
            lines.push(format!(
                "The design uses `crate::{module}`: put that code in src/{file}.rs."
            ));
        }
    }
    if !interface.services().is_empty() {
        lines.push(
            "src/main.rs builds each service with `Default`; change that where it needs more."
                .to_owned(),
        );
    }
    for setting in design.settings().iter().filter(|one| one.is_required) {
        let (name, variable) = (&setting.name, &setting.variable);
        lines.push(format!(
            "The server and its tests need the setting `{name}`: set {variable}."
        ));
    }
    lines.push(format!("\nRun it:\n\n  cd {}", output::shell_word(dir)));
    lines.push("  cargo test                            # runs scenarios.yaml".to_owned());
    lines.push("  cargo run                             # serves on stdio".to_owned());
    if design.http.is_some() {
        lines.push("  cargo run -- --http 127.0.0.1:8080    # serves HTTP".to_owned());
    }
    let manifest = folder.join("Cargo.toml");
    let arguments = json!([
        "run",
        "--quiet",
        "--manifest-path",
        manifest.to_string_lossy()
    ]);
    lines.push(format!(
        r#"
Once it is built, `mcp-gen install` adds it to a host's settings. By hand:

  {{
    "mcpServers": {{
      "{}": {{
        "command": "cargo",
        "args": {arguments}{}
      }}
    }}
  }}"#,
        scaffold.package(),
        host_variables(design),
    ));
    lines.join("\n")
}

/// The `env` of a host's entry. A server takes an empty variable for one that is not set.
fn host_variables(design: &Design) -> String {
    let members = variables(design).into_iter().map(|variable| {
        let value = json!(variable.default.unwrap_or_default());
        format!("\n          \"{}\": {value}", variable.name)
    });
    match members.collect::<Vec<_>>().join(",") {
        members if members.is_empty() => members,
        members => format!(",\n        \"env\": {{{members}\n        }}"),
    }
}
