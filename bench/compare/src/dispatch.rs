//! How the compiler and dispatch scale with the number of tools.

use std::fmt::Write as _;
use std::time::Instant;

use anyhow::Result;

use crate::http::Load;
use crate::process::{self, SERVER_CORE};
use crate::workload::{STATELESS, Workload};
use crate::{SHORT_ROUNDS, build, medians};

pub fn measure() -> Result<()> {
    let mut loads = Vec::new();
    let mut compile_seconds = Vec::new();
    build::release(build::GENERATED)?;
    for tools in [5, 500] {
        let started = Instant::now();
        let binary = build::server_of(&format!("tools-{tools}"), &design(tools))?;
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

fn design(tools: usize) -> String {
    let mut design = "name: scale\nversion: '1'\nhttp: {path: /mcp}\ntools:\n".to_owned();
    for tool in 0..tools {
        let _ = write!(
            design,
            "  add_{tool}:\n    description: Adds two integers.\n    input:\n      a: {{type: integer, minimum: 0}}\n      \
             b: integer\n      note?: {{type: string, maxLength: 200}}\n      mode?: {{enum: [exact, wrapping]}}\n    \
             output: {{sum: integer}}\n    call: 'Add{tool}Output {{ sum: a.wrapping_add(b) }}'\n"
        );
    }
    design
}
