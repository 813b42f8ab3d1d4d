//! Compiles generated code in crates of its own, whose only dependency is the runtime.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use mcp_gen_codegen::{Design, Interface, generate};
use serde_json::Value;

use crate::misfits::MISFITS;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// All but `lookaround`, which one misfit must lack.
const FEATURES: &str =
    r#"["bytes", "datetime", "decimal", "pattern", "schemars", "templates", "uuid"]"#;

const SAMPLES: [&str; 4] = [
    "../designs/awkward-names",
    "../designs/bench",
    "../designs/calculator",
    "designs/corners",
];

/// In a program nothing is exported, so rustc and Clippy mind more than in a library.
#[test]
fn programs_of_both_editions_have_no_warning() {
    for program in ["edition2021", "edition2024"] {
        assert_eq!(messages(program).join("\n"), "");
        assert!(
            CHECKED.finished.iter().any(|name| name == program),
            "{}",
            CHECKED.log
        );
    }
}

/// What the compiler said of the program with this name.
pub(crate) fn messages(program: &str) -> &'static [String] {
    CHECKED.messages.get(program).map_or(&[], Vec::as_slice)
}

#[derive(Default)]
struct Checked {
    messages: HashMap<String, Vec<String>>,
    finished: Vec<String>,
    log: String,
}

static CHECKED: LazyLock<Checked> = LazyLock::new(|| {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let workspace = scratch.join("generated-crates");
    write(
        &workspace.join("Cargo.toml"),
        "[workspace]\nresolver = \"3\"\nmembers = [\"edition*\", \"misfits\"]\n",
    );
    fs::copy(
        Path::new(ROOT).join("Cargo.lock"),
        workspace.join("Cargo.lock"),
    )
    .unwrap();
    for edition in ["2021", "2024"] {
        write_program(&package(&workspace, &format!("edition{edition}"), edition));
    }
    let programs = package(&workspace, "misfits", "2024").join("bin");
    for misfit in MISFITS {
        let text = format!("name: misfit\nversion: 1\n{}", misfit.design);
        let (design, folder) = (
            Design::parse("design.yaml", &text).unwrap(),
            programs.join(misfit.name),
        );
        generate(&design)
            .unwrap()
            .write(folder.join("generated"))
            .unwrap();
        write(
            &folder.join("main.rs"),
            &format!("mod generated;\n{}", misfit.program),
        );
    }
    check(&workspace, &scratch.join("target"))
});

/// Gives its empty `src`.
fn package(workspace: &Path, name: &str, edition: &str) -> std::path::PathBuf {
    let (folder, runtime) = (workspace.join(name), Value::from(format!("{ROOT}/runtime")));
    let _ = fs::remove_dir_all(&folder);
    let dependency = format!(
        "mcp-gen-runtime = {{ path = {runtime}, default-features = false, features = {FEATURES} }}"
    );
    write(
        &folder.join("Cargo.toml"),
        &format!(
            "[package]\nname = \"{name}\"\nedition = \"{edition}\"\n[dependencies]\n{dependency}\n"
        ),
    );
    folder.join("src")
}

/// One that uses nothing but each design's `server`, with the generator's stubs.
fn write_program(source: &Path) {
    let random = Value::from(concat!(env!("OUT_DIR"), "/random/mod.rs"));
    let mut items = format!("mod random {{ include!({random}); }}\n");
    let mut statements = "drop(random::servers());\n".to_owned();
    for (index, sample) in SAMPLES.iter().enumerate() {
        let design = Design::load(format!("{sample}.yaml")).unwrap();
        generate(&design)
            .unwrap()
            .write(source.join(format!("sample{index}")))
            .unwrap();
        let (interface, module) = (
            Interface::new(&design).unwrap(),
            format!("crate::sample{index}"),
        );
        let mut arguments = Vec::new();
        items += &format!("mod sample{index};\n");
        if !interface.services().is_empty() {
            let fields = interface
                .services()
                .iter()
                .map(|field| field.name.clone() + ": Default::default(),");
            arguments.push(format!(
                "{module}::Services {{ {} }}",
                String::from_iter(fields)
            ));
        }
        if !interface.stubs().is_empty() {
            let (imports, impls) = (interface.imports(&module), interface.impls("Stubs"));
            items += &format!("mod stubs{index} {{\n{imports}pub struct Stubs;\n{impls}}}\n");
            arguments.push(format!("stubs{index}::Stubs"));
        }
        statements += &format!("drop({module}::server({}));\n", arguments.join(", "));
    }
    write(
        &source.join("main.rs"),
        &format!("{items}fn main() {{\n{statements}}}\n"),
    );
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn check(workspace: &Path, target: &Path) -> Checked {
    let cargo = || Command::new(env!("CARGO"));
    // A minimal toolchain has no Clippy.
    let has_clippy = cargo()
        .args(["clippy", "--version"])
        .output()
        .unwrap()
        .status
        .success();
    let output = cargo()
        .args([
            if has_clippy { "clippy" } else { "check" },
            "--offline",
            "--keep-going",
            "--message-format=json",
        ])
        .current_dir(workspace)
        .env("CARGO_TARGET_DIR", target)
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0")
        .output()
        .unwrap();
    let mut checked = Checked {
        log: String::from_utf8(output.stderr).unwrap(),
        ..Checked::default()
    };
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        let name = event["target"]["name"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        match event["message"]["rendered"].as_str() {
            Some(message) => checked
                .messages
                .entry(name)
                .or_default()
                .push(message.to_owned()),
            None => checked.finished.push(name),
        }
    }
    checked
}
