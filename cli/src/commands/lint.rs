//! `mcp-gen lint`.

use std::path::PathBuf;

use mcp_gen_dsl::Design;

use crate::fault::{Fault, Outcome};
use crate::output::{self, Format};

/// Report a design's errors, and what real hosts would refuse
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The design to check
    design: PathBuf,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(crate) fn run(args: Args) -> Outcome {
    match (Design::load(&args.design), args.format) {
        (Ok(_), _) => Ok(()),
        (Err(found), Format::Text) => Err(found.into()),
        (Err(found), Format::Json) => output::result(found.to_json()).and(Err(Fault::Reported)),
    }
}
