//! How the generator, the compiler and dispatch scale with the number of tools.

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::http::Load;
use crate::process::{self, SERVER_CORE};
use crate::workload::{STATELESS, Workload};
use crate::{ROUNDS, SHORT_ROUNDS, build, medians};

/// Runs the generator in a process of its own, so that its peak memory is its own.
pub const CHILD_COMMAND: &str = "--generate";

/// How deep the shared types nest.
const DEPTH: usize = 12;

pub fn measure() -> Result<()> {
    println!("\n| Generator | 500 tools | 5,000 tools | Ratio |\n|---|--:|--:|--:|");
    for (kind, is_nested) in [
        ("Flat inputs", false),
        ("Shared, deeply nested types", true),
    ] {
        let write = |tools: usize| {
            let path = build::scratch()?.join(format!("scale-{tools}/design.yaml"));
            std::fs::create_dir_all(path.with_file_name(""))?;
            std::fs::write(&path, design(tools, is_nested))?;
            anyhow::Ok(path)
        };
        let mut designs = [write(500)?, write(5000)?];
        let seconds = medians(ROUNDS, &mut designs, |design| Ok(generate(design)?.0))?;
        let memory = [generate(&designs[0])?.1, generate(&designs[1])?.1];
        for (unit, [few, many]) in [("seconds", seconds), ("peak MiB", memory)] {
            println!(
                "| {kind}, {unit} | {few:.2} | {many:.2} | {:.1} |",
                many / few
            );
        }
    }
    Ok(())
}

pub fn measure_dispatch() -> Result<()> {
    let mut loads = Vec::new();
    let mut compile_seconds = Vec::new();
    build::server(build::GENERATED)?;
    for tools in [5, 500] {
        let started = Instant::now();
        let binary = build::server_of(&format!("tools-{tools}"), &design(tools, false))?;
        compile_seconds.push(started.elapsed().as_secs_f64());
        loads.push((binary, Workload::add(&format!("add_{}", tools - 1))));
    }
    process::pin_load()?;
    let load = |(binary, workload): &(std::path::PathBuf, Workload)| {
        Load::start(
            &mut process::pinned(binary, SERVER_CORE),
            workload,
            STATELESS,
        )
    };
    let [few, many] = medians(
        SHORT_ROUNDS,
        &mut [load(&loads[0])?, load(&loads[1])?],
        Load::round,
    )?;
    println!("\n| Number of tools | 5 | 500 |\n|---|--:|--:|");
    println!("| Calling the last one over HTTP, µs of CPU | {few:.1} | {many:.1} |");
    println!(
        "| Release build with dependencies built, seconds, one run | {:.0} | {:.0} |",
        compile_seconds[0], compile_seconds[1]
    );
    Ok(())
}

/// Does what `mcp-gen design.yaml` does, and prints its peak memory in KiB.
pub fn generate_once(design: &Path) -> Result<()> {
    mcp_gen_codegen::generate(&mcp_gen_codegen::Design::load(design)?)?
        .write(design.with_file_name("generated"))?;
    println!("{}", process::memory_kib(std::process::id(), "VmHWM:")?);
    Ok(())
}

/// Gives seconds, and peak MiB.
fn generate(design: &Path) -> Result<(f64, f64)> {
    let _ = std::fs::remove_dir_all(design.with_file_name("generated"));
    let started = Instant::now();
    let output = Command::new(std::env::current_exe()?)
        .arg(CHILD_COMMAND)
        .arg(design)
        .output()?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok((
        seconds,
        String::from_utf8(output.stdout)?.trim().parse::<f64>()? / 1024.0,
    ))
}

fn design(tools: usize, is_nested: bool) -> String {
    let mut design = "name: scale\nversion: '1'\nhttp: {path: /mcp}\n".to_owned();
    if is_nested {
        // Each level uses the next twice, so inlining it all would double at every level.
        design.push_str("types:\n  Level0: {fields: {name: {type: string, maxLength: 40}}}\n");
        for (inner, level) in (1..=DEPTH).enumerate() {
            let _ = writeln!(
                design,
                "  Level{level}: {{fields: {{one: Level{inner}, many?: array<Level{inner}>}}}}"
            );
        }
    }
    design.push_str("tools:\n");
    let nested = if is_nested {
        format!("      tree?: Level{DEPTH}\n")
    } else {
        String::new()
    };
    for tool in 0..tools {
        let _ = write!(
            design,
            "  add_{tool}:\n    description: Adds two integers.\n    input:\n      a: {{type: integer, minimum: 0}}\n      \
             b: integer\n      note?: {{type: string, maxLength: 200}}\n      mode?: {{enum: [exact, wrapping]}}\n{nested}    \
             output: {{sum: integer}}\n    call: 'Add{tool}Output {{ sum: a.wrapping_add(b) }}'\n"
        );
    }
    design
}
