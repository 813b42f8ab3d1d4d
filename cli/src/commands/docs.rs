//! `mcp-gen docs`.

use std::path::PathBuf;

use mcp_gen_codegen::Design;
use mcp_gen_reference::reference;

use crate::fault::Outcome;
use crate::output;

/// Print a Markdown reference of the server, with examples
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mcp-gen docs design.yaml > REFERENCE.md")]
pub(crate) struct Args {
    /// The design to document
    design: PathBuf,
}

pub(crate) fn run(args: Args) -> Outcome {
    let design = Design::load(&args.design)?;
    output::result(reference(&design))
}
