//! Builds the servers, runs them in turn, checks every reply, and prints medians as Markdown.
//!
//! Linux only: it pins processes with `taskset`, and reads their costs from `/proc`.
//!
//! | Variable | Names |
//! |---|---|
//! | `SERVER`, `REQUESTS_SERVER`, `RMCP_SERVER`, `HYPER_SERVER`, `MCP_GEN` | A program to measure in place of a release build |
//! | `WORKLOADS` | The rows of `http`, `requests` and `instructions` to run, such as `add,get_order` |
//! | `VERSIONS` | The one side of `waiting` to run: `now` or `f8a75f6` |
//! | `SHAPES` | A part of the names of the inputs of `growth` to run, such as `ring` |
//! | `ROUNDS` | A number of rounds for every median |

mod api;
mod build;
mod chart;
mod dispatch;
mod footprint;
mod growth;
mod http;
mod instructions;
mod isolation;
mod load;
mod peers;
mod process;
mod requests;
mod stdio;
mod waiting;
mod workload;

use std::num::NonZeroUsize;

use anyhow::{Context, Result, bail};

/// Each figure is the median of this many rounds, in which the servers take turns.
const ROUNDS: usize = 7;

/// For rates and CPU times. A shared machine drifts within seconds, so their turns are short.
const SHORT_ROUNDS: usize = 41;

type Section = (&'static str, fn() -> Result<()>);

/// `waiting` is first, since the others use the program that it installs.
const SECTIONS: [Section; 11] = [
    ("waiting", waiting::compare),
    ("http", http::compare),
    ("requests", requests::compare),
    ("load", load::compare),
    ("instructions", instructions::count),
    ("stdio", stdio::compare),
    ("footprint", footprint::compare),
    ("isolation", isolation::measure),
    ("dispatch", dispatch::measure),
    ("build", build::compare_clean_builds),
    ("growth", growth::measure),
];

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if let [command, program, arguments @ ..] = &wanted[..]
        && command == growth::CHILD_COMMAND
    {
        return growth::run_once(program, arguments);
    }
    if let Some(unknown) = wanted
        .iter()
        .find(|name| SECTIONS.iter().all(|(known, _)| known != name))
    {
        bail!(
            "there is no section {unknown:?}; the sections are {:?}",
            SECTIONS.map(|(name, _)| name)
        );
    }
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            run()?;
        }
    }
    Ok(())
}

/// Measures each contender once in every round, and gives each one's median.
fn medians<T, const N: usize>(
    rounds: usize,
    contenders: &mut [T; N],
    mut measure: impl FnMut(&mut T) -> Result<f64>,
) -> Result<[f64; N]> {
    let rounds = match std::env::var("ROUNDS") {
        Ok(rounds) => rounds.parse::<NonZeroUsize>().context("ROUNDS")?.get(),
        Err(_) => rounds,
    };
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.push(measure(contender)?);
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[rounds / 2]
    }))
}
