//! What a newcomer waits for, from an empty target folder with the crates downloaded.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::build;
use crate::process::{self, BOTH_CORES, Process, Seconds};

/// Version 0.1.0.
const RELEASED: &str = "f8a75f6";

/// Each figure's name, and its decimal places.
const ROWS: [(&str, usize); 5] = [
    ("`cargo install`, seconds", 0),
    ("`cargo install`, CPU seconds", 0),
    ("The installed program, MB", 1),
    ("The README's first command, seconds", 0),
    ("The README's first command, CPU seconds", 0),
];

type Figures = [f64; ROWS.len()];

pub fn compare() -> Result<()> {
    let only = std::env::var("VERSIONS").ok();
    ensure!(
        matches!(only.as_deref(), None | Some("now" | RELEASED)),
        "VERSIONS must be now or {RELEASED}"
    );
    let is_wanted = |version| only.as_deref().is_none_or(|only| only == version);
    let checkout = build::workspace().join("..");
    let then = is_wanted(RELEASED)
        .then(|| measure_released(&checkout))
        .transpose()?;
    let root = build::scratch()?.join("installed");
    let now = is_wanted("now")
        .then(|| measure(&checkout, &root))
        .transpose()?;
    if now.is_some() {
        build::COMMAND.get_or_init(|| root.join("bin/mcp-gen"));
    }

    println!("\n| Waiting, one run | Now | {RELEASED} | Of {RELEASED}'s |\n|---|--:|--:|--:|");
    for (row, (name, places)) in ROWS.into_iter().enumerate() {
        let [now, then] = [now, then].map(|figures| figures.map(|figures| figures[row]));
        let ratio = now.zip(then).map(|(now, then)| now / then);
        let [now, then, ratio] =
            [(now, places), (then, places), (ratio, 2)].map(|(figure, places)| {
                figure.map_or_else(String::new, |figure| format!("{figure:.places$}"))
            });
        println!("| {name} | {now} | {then} | {ratio} |");
    }
    Ok(())
}

/// Outside the checkout, whose cargo settings would reach into any folder below it.
fn measure_released(checkout: &Path) -> Result<Figures> {
    let source = std::env::temp_dir().join(format!("mcp-gen-{RELEASED}-{}", std::process::id()));
    fs::create_dir(&source)?;
    let archive = source.join("source.tar");
    let mut git = Command::new("git");
    process::run(
        git.current_dir(checkout)
            .args(["archive", RELEASED, "--output"])
            .arg(&archive),
    )?;
    process::run(
        Command::new("tar")
            .current_dir(&source)
            .arg("-xf")
            .arg(archive),
    )?;
    let figures = measure(&source, &source.join("installed"));
    fs::remove_dir_all(source)?;
    figures
}

fn measure(source: &Path, install_root: &Path) -> Result<Figures> {
    let readme = fs::read_to_string(source.join("README.md"))?;
    let first = readme.lines().find(|line| line.starts_with("cargo run "));
    // Any port will do, and the README's may be taken.
    let first = first
        .context("the README has no `cargo run`")?
        .replace(":8080", ":0");
    let target = build::scratch()?.join("clean");
    let shell = |line: &str| {
        let mut command = process::pinned(Path::new("sh"), BOTH_CORES);
        command
            .args(["-c", &format!("exec {line}")])
            .current_dir(source)
            .stdout(Stdio::null())
            .env("CARGO_TARGET_DIR", &target)
            .env("CARGO_INSTALL_ROOT", install_root)
            .env("CARGO_TERM_QUIET", "true")
            // A compiler cache would make the build warm.
            .env("RUSTC_WRAPPER", "");
        command
    };
    process::run(&mut shell("cargo fetch --locked"))?;

    let _ = fs::remove_dir_all(install_root);
    let install = build::from_clean(&target, || {
        process::run(&mut shell("cargo install --locked --path cli"))
    })?;
    let size = install_root.join("bin/mcp-gen").metadata()?.len() as f64 / 1e6;
    let Seconds { wall, cpu } = build::from_clean(&target, || {
        let mut steps: Vec<_> = first.split(" && ").collect();
        let server = steps.pop().unwrap_or_default();
        steps
            .iter()
            .try_for_each(|step| process::run(&mut shell(step)))?;
        until_listening(&mut shell(server))
    })?;
    Ok([install.wall, install.cpu, size, wall, cpu])
}

/// `cargo run` becomes the server, so this stops both.
fn until_listening(command: &mut Command) -> Result<()> {
    let mut server = Process(command.stderr(Stdio::piped()).spawn()?);
    for line in BufReader::new(server.0.stderr.take().context("no stderr")?).lines() {
        let line = line?;
        if line.starts_with("listening on ") {
            return Ok(());
        }
        eprintln!("{line}");
    }
    bail!("{command:?} ended without listening")
}
