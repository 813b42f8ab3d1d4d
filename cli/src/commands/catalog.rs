//! `mcp-gen catalog`.

use std::path::PathBuf;

use mcp_gen_codegen::{Catalog, Design};

use super::subsets;
use crate::fault::Outcome;
use crate::output;

/// Print the tools, resources and prompts as JSON
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mcp-gen catalog design.yaml > catalog.json")]
pub(crate) struct Args {
    /// The design to list
    design: PathBuf,
}

pub(crate) fn run(args: Args) -> Outcome {
    let design = Design::load(&args.design)?;
    let catalog = Catalog::new(&design);
    output::diagnostics(catalog.warnings());
    output::result(subsets::published(&design, &catalog).unwrap_or_else(|| catalog.to_json()))
}
