//! `mcp-gen design.yaml`: the default command.

use std::path::PathBuf;

use mcp_gen_dsl::Design;

use crate::fault::Outcome;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The design to generate code from
    design: PathBuf,
}

pub(crate) fn run(args: Args) -> Outcome {
    Design::load(&args.design)?;
    Ok(())
}
