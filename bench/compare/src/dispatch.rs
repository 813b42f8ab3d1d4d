//! How the compiler and dispatch scale with the number of tools.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::api::{Api, Route};
use crate::http::Load;
use crate::process::{self, SERVER_CORE, Seconds};
use crate::workload::{STATELESS, Workload};
use crate::{SHORT_ROUNDS, build, medians};

const SIZES: [usize; 2] = [5, 500];

pub fn measure() -> Result<()> {
    let methods = built(build::GENERATED, methods)?;
    let requests = built(build::REQUESTS, requests)?;
    let hyper = build::server(build::HYPER)?;
    process::pin_load()?;
    let api = Api::start(&hyper, &Route::one_order(""), None)?;

    println!("\n| Number of tools | 5 | 500 | Ratio |\n|---|--:|--:|--:|");
    report("call", &methods, |binary, last| {
        let workload = Workload::add(&format!("add_{last}"));
        Load::start(
            &mut process::pinned(binary, SERVER_CORE),
            &workload,
            STATELESS,
        )
    })?;
    report("request", &requests, |binary, last| {
        let workload = Route::one_order(&format!("get_order_{last}")).workload;
        Load::start(
            &mut api.behind(process::pinned(binary, SERVER_CORE)),
            &workload,
            STATELESS,
        )
    })
}

type Built = [(PathBuf, Seconds); 2];

fn built(package: &str, design: fn(usize) -> String) -> Result<Built> {
    build::release(package)?;
    let [few, many] = SIZES.map(|tools| {
        let name = format!("{package}-{tools}");
        Seconds::of(|| build::server_of(package, &name, &design(tools)))
    });
    Ok([few?, many?])
}

fn report(
    kind: &str,
    [few, many]: &Built,
    load: impl Fn(&Path, usize) -> Result<Load>,
) -> Result<()> {
    let mut loads = [load(&few.0, SIZES[0] - 1)?, load(&many.0, SIZES[1] - 1)?];
    let calling = medians(SHORT_ROUNDS, &mut loads, Load::round)?;
    for (name, [few, many]) in [
        ("calling the last one over HTTP, µs of CPU", calling),
        (
            "release build with dependencies built, seconds, one run",
            [few.1.wall, many.1.wall],
        ),
        ("that build's CPU seconds", [few.1.cpu, many.1.cpu]),
    ] {
        println!(
            "| `{kind}`: {name} | {few:.1} | {many:.1} | {:.2} |",
            many / few
        );
    }
    Ok(())
}

fn methods(tools: usize) -> String {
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

/// Each tool has bounds and a route of its own, as in a real design. The last has the API's route.
fn requests(tools: usize) -> String {
    let mut design = "name: scale\nversion: '1'\nhttp: {path: /mcp}\napis: {shop: {description: A shop.}}\ntools:\n".to_owned();
    for tool in 0..tools {
        let folder = if tool + 1 == tools {
            String::new()
        } else {
            format!("/shop{tool}")
        };
        let _ = write!(
            design,
            "  get_order_{tool}:\n    description: Gives one order.\n    input:\n      id: string\n      \
             page?: {{type: integer, minimum: {tool}}}\n      note?: {{type: string, maxLength: 200}}\n      mode?: {{enum: [brief, full]}}\n    \
             output: {{id: string, customer: string, title: string, quantity: integer, total: number, paid: boolean}}\n    \
             request: GET {folder}/orders/{{id}}\n"
        );
    }
    design
}
