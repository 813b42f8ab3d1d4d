//! `mcp-gen diff`.

use std::path::PathBuf;

use mcp_gen_diff::{Diff, diff, diff_upstream};
use mcp_gen_dsl::Design;
use mcp_gen_listing::Listing;
use mcp_gen_migrate::openapi::OpenApi;

use super::openapi::Reading;
use crate::fault::{Fault, Outcome};
use crate::output::{self, Format};

/// Compare two versions; exit 1 if a change breaks clients
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen diff released.yaml design.yaml
  mcp-gen diff catalog.json design.yaml --format json
  mcp-gen diff design.yaml openapi.yaml

A catalog is the output of `mcp-gen catalog` or of a server's `--catalog`, or a `tools/list` result.")]
pub(crate) struct Args {
    /// The design or catalog that clients know
    old: PathBuf,
    /// The design or catalog that replaces it; or the OpenAPI document, by path or URL, that its requests must fit
    new: PathBuf,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(args: Args) -> Outcome {
    let changes = compare(&args).map_err(|fault| fault.in_format(args.format))?;
    match args.format {
        Format::Text => {
            changes
                .skipped()
                .iter()
                .for_each(|what| output::note(format_args!("not compared: {what}")));
            output::result(&changes)?;
        }
        Format::Json => output::json(&changes.to_json())?,
    }
    match changes.is_breaking() {
        true => Err(Fault::Reported),
        false => Ok(()),
    }
}

fn compare(args: &Args) -> Outcome<Diff> {
    if args.reading.detect(&args.old)?.is_some() {
        return Err(Fault::usage(
            "the first must be a design; `mcp-gen import openapi` prints one",
        ));
    }
    if let Some(document) = args.reading.detect(&args.new)? {
        return compare_with_api(args, &document);
    }
    let (old, new) = (Listing::load(&args.old)?, Listing::load(&args.new)?);
    output::diagnostics(old.warnings());
    output::diagnostics(new.warnings());
    Ok(diff(&old, &new))
}

fn compare_with_api(args: &Args, document: &OpenApi) -> Outcome<Diff> {
    let design = Design::load(&args.old)?;
    if design.endpoints().next().is_none() {
        return Err(Fault::input(
            "the design has no `request` to compare with an OpenAPI document",
        ));
    }
    let counterparts = document.counterparts(&design)?;
    let api = counterparts.design.as_ref().map(Listing::of_design);
    Ok(diff_upstream(
        &Listing::of_design(&design),
        api.as_ref(),
        &counterparts.names,
    ))
}
