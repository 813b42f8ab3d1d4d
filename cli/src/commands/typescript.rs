//! `mcp-gen typescript`.

use std::path::PathBuf;

use mcp_gen_dsl::model::Json;
use mcp_gen_dsl::suggest::nearest;
use mcp_gen_listing::json::Inspect;
use mcp_gen_listing::{Listing, typescript};

use crate::fault::{Fault, Outcome};
use crate::output;

/// Print TypeScript types for the input and output of tools
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen typescript design.yaml > tools.d.ts
  mcp-gen typescript catalog.json search_tickets close_ticket")]
pub(crate) struct Args {
    /// A design; or what a server's --catalog prints, which also has the schemas of `rust:` types
    source: PathBuf,
    /// The tools to print [default: all]
    #[arg(value_name = "TOOL")]
    tools: Vec<String>,
}

pub(crate) fn run(args: Args) -> Outcome {
    let listing = Listing::load(&args.source)?;
    let tools = listing.catalog.items_at("tools");
    let names = || tools.iter().filter_map(|tool| tool.text_at("name"));
    if let Some(unknown) = args.tools.iter().find(|it| names().all(|name| name != *it)) {
        let near = nearest(unknown, names()).map(|near| format!("; did you mean `{near}`?"));
        let near = near.unwrap_or_default();
        return Err(Fault::input(format!("there is no tool `{unknown}`{near}")));
    }
    let is_chosen = |tool: &&Json| {
        let is_it = |name: &String| tool.text_at("name") == Some(name);
        args.tools.is_empty() || args.tools.iter().any(is_it)
    };
    output::diagnostics(listing.warnings());
    let chosen = Vec::from_iter(tools.iter().filter(is_chosen));
    output::result(typescript::module(&chosen))
}
