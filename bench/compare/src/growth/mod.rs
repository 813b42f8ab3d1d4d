//! What each command costs at ten times the input.

mod cost;
mod designs;
mod others;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::cost::Cost;
pub use self::cost::{CHILD_COMMAND, run_once};
use crate::build;

/// The most that ten times the input may cost.
const LIMIT: f64 = 15.0;

/// The least cost of this many runs counts, since noise only adds.
const RUNS: usize = 3;

/// The shapes whose output must grow faster than their input. Their limit is raised by as much as the output has grown beyond ten times.
const OUTGROWING: [&str; 3] = [designs::SHARED, designs::NESTED, others::NESTED];

/// A command's name, its arguments, and what it must say if it ends with 1.
type Command = (&'static str, &'static str, Option<&'static str>);

/// A kind of input.
struct Shape {
    name: &'static str,
    /// The smaller of its two sizes.
    size: usize,
    /// The text of the first file. Each line `--- NAME` begins another.
    text: fn(usize) -> String,
}

struct Family {
    file: &'static str,
    shapes: &'static [Shape],
    commands: &'static [Command],
}

const BREAKS: Option<&str> = Some(" breaking, ");
const NONE_RAN: Option<&str> = Some("no scenario ran");

/// A command's output is kept as `NAME.out`, for the commands after it. `new/` holds the next version of `old/`.
#[rustfmt::skip]
const FAMILIES: [Family; 5] = [
    Family { file: "design.yaml", shapes: designs::SHAPES, commands: &[
        ("generate", "old/design.yaml --out generated", None),
        ("--check", "old/design.yaml --out generated --check", None),
        ("stale --check", "new/design.yaml --out generated --check", Some("is stale")),
        ("lint", "lint old/design.yaml", None),
        ("catalog", "catalog old/design.yaml", None),
        ("docs", "docs old/design.yaml", None),
        ("stub", "stub old/design.yaml", None),
        ("new", "new crate --design old/design.yaml", None),
        ("diff", "diff old/design.yaml new/design.yaml", BREAKS),
        ("import mcp", "import mcp catalog.out", None),
        ("test --design", "test --design old/design.yaml --filter none! -- false", NONE_RAN),
    ] },
    Family { file: "faulty.yaml", shapes: designs::FAULTY, commands: &[
        ("lint", "lint old/faulty.yaml", Some("error[")),
    ] },
    Family { file: "tools.json", shapes: others::CATALOGS, commands: &[
        ("import mcp", "import mcp old/tools.json", None),
        ("diff", "diff old/tools.json new/tools.json", BREAKS),
    ] },
    Family { file: "lib.rs", shapes: others::SOURCES, commands: &[
        ("import rust", "import rust old/lib.rs --type Store", None),
    ] },
    Family { file: "scenarios.yaml", shapes: others::SCENARIOS, commands: &[
        ("test", "test old/scenarios.yaml --filter none! -- false", NONE_RAN),
    ] },
];

/// `SHAPES` names a part of the names of the shapes to run.
pub fn measure() -> Result<()> {
    let program = build::command()?;
    let wanted = std::env::var("SHAPES").unwrap_or_default();
    let mut past = Vec::new();
    for family in &FAMILIES {
        let names: Vec<_> = family.commands.iter().map(|(name, ..)| *name).collect();
        println!(
            "\n| `{}` | Size | `{}` | Most seconds | Most MiB |\n|---|{}",
            family.file,
            names.join("` | `"),
            "--:|".repeat(names.len() + 3)
        );
        for shape in family.shapes {
            if shape.name.contains(&wanted) {
                past.extend(row(&program, family, shape)?);
            }
        }
    }
    ensure!(past.is_empty(), "past {LIMIT} times:\n{}", past.join("\n"));
    Ok(())
}

/// Prints the ratios of time and of memory for each command, and gives those past the limit.
fn row(program: &Path, family: &Family, shape: &Shape) -> Result<Vec<String>> {
    let [small, large] = [shape.size, shape.size * 10].map(|size| (shape.text)(size));
    // Each shape's inputs are kept, for a profiler.
    let name = shape.name.replace(|c: char| !c.is_alphanumeric(), "-");
    let folder = build::scratch()?
        .join("growth")
        .join(family.file)
        .join(name);
    let small = write(folder.join("small"), family.file, &small)?;
    let large = write(folder.join("large"), family.file, &large)?;
    let (mut cells, mut past, mut most) = (String::new(), Vec::new(), Cost::default());
    for command in family.commands {
        let run = |folder| Cost::of(program, folder, command);
        let best = |folder| (1..RUNS).try_fold(run(folder)?, |a, _| run(folder).map(|b| a.min(b)));
        let (few, mut many) = (best(&small)?, run(&large)?);
        let ratios = |many: Cost| [many.seconds / few.seconds, many.mib / few.mib];
        let written = output_bytes(&large, command.0) / output_bytes(&small, command.0);
        let excess =
            Some(written / 10.0).filter(|by| *by > 1.2 && OUTGROWING.contains(&shape.name));
        let limit = LIMIT * excess.unwrap_or(1.0);
        let is_past = |many| ratios(many).iter().any(|ratio| *ratio > limit);
        for _ in 1..RUNS {
            if is_past(many) && many.seconds < cost::MOST_SECONDS as f64 / 2.0 {
                many = many.min(run(&large)?);
            }
        }
        let [time, memory] = ratios(many);
        let aside = excess
            .map(|_| format!(" ({written:.0})"))
            .unwrap_or_default();
        cells += &format!(" {time:.0}/{memory:.0}{aside} |");
        most = most.max(many);
        if is_past(many) {
            let (shape, command) = (shape.name, command.0);
            past.push(format!("{shape}, {command}: {few:.3?}, then {many:.3?}"));
        }
    }
    let Shape { name, size, .. } = shape;
    let Cost { seconds, mib } = most;
    println!("| {name} | {size} |{cells} {seconds:.2} | {mib:.0} |");
    Ok(past)
}

/// The size of what a command has printed, or else of the schemas or the code that it works out on the way.
fn output_bytes(folder: &Path, command: &str) -> f64 {
    let size = |path: PathBuf| fs::metadata(path).map_or(0.0, |file| file.len() as f64);
    match command {
        "generate" | "--check" | "stale --check" | "lint" | "stub" | "new" => {
            let files = fs::read_dir(folder.join("generated")).into_iter().flatten();
            files.flatten().map(|file| size(file.path())).sum()
        }
        "test --design" => size(folder.join("catalog.out")),
        // A design's catalog is this command's input.
        "import mcp" if folder.join("catalog.out").exists() => size(folder.join("catalog.out")),
        _ => size(folder.join(format!("{command}.out"))),
    }
}

/// Writes two versions of an input, which differ in every bound of 40 and every value `former`.
fn write(folder: PathBuf, first: &str, text: &str) -> Result<PathBuf> {
    let _ = fs::remove_dir_all(&folder);
    let next = text.replace(": 40", ": 50").replace("former", "latter");
    for (version, text) in [("old", text), ("new", &next)] {
        fs::create_dir_all(folder.join(version))?;
        for file in format!("{first}\n{text}").split("\n--- ") {
            let (name, content) = file.split_once('\n').unwrap_or((file, ""));
            fs::write(folder.join(version).join(name), content)?;
        }
    }
    Ok(folder)
}

/// `pattern` for each number below `count`, with that for `@`, and the next, around a ring, for `%`.
///
/// Numbers have one width, so that ten times as many are ten times the text.
fn each(count: usize, pattern: &str, separator: &str) -> String {
    let one = |number: usize| {
        let text = pattern.replace('@', &format!("{number:06}"));
        text.replace('%', &format!("{:06}", (number + 1) % count))
    };
    (0..count).map(one).collect::<Vec<_>>().join(separator)
}

/// `core` inside `depth` pairs of `open` and `close`.
fn nested(depth: usize, open: &str, core: &str, close: &str) -> String {
    format!("{}{core}{}", each(depth, open, ""), close.repeat(depth))
}
