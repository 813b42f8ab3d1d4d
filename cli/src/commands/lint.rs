//! `mcp-gen lint`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use mcp_gen_codegen::{Design, Diagnostics, ToolSize, lint};
use mcp_gen_dsl::model::Host;
use serde_json::json;

use super::subsets;
use crate::fault::{Fault, Outcome};
use crate::output::{self, Format};

/// Report errors, what hosts would refuse, and tools' sizes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen lint design.yaml
  mcp-gen lint design.yaml --host openai
  mcp-gen lint design.yaml --deny-warnings --format json")]
pub(crate) struct Args {
    /// The design to check
    design: PathBuf,
    /// Report what this one host would refuse, and not what any might
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Host::ALL.iter().map(spellings)))]
    host: Option<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

fn spellings(host: &Host) -> PossibleValue {
    PossibleValue::new(host.name).aliases(host.aliases.iter().copied())
}

pub(crate) fn run(args: Args) -> Outcome {
    let host = args.host.and_then(|name| Host::named(&name.to_lowercase()));
    let linted = Design::load(&args.design).and_then(|design| {
        let (warnings, catalog) = lint(&design, host)?;
        let outside = host.and_then(|host| subsets::outside(&design, &catalog, host));
        let found = warnings.iter().cloned().chain(outside).collect();
        Ok::<_, Diagnostics>((design.report(found), catalog))
    });
    let (warnings, catalog) = linted.map_err(|found| Fault::from(found).in_format(args.format))?;
    let sizes = catalog.tool_sizes();
    match args.format {
        Format::Text => {
            output::diagnostics(&warnings);
            output::result(size_table(sizes))?;
        }
        Format::Json => {
            let size = |size: &ToolSize| {
                json!({
                    "name": size.name,
                    "bytes": size.total,
                    "inputSchemaBytes": size.input_schema,
                    "outputSchemaBytes": size.output_schema,
                })
            };
            let tools: Vec<_> = sizes.iter().map(size).collect();
            output::json(&json!({"diagnostics": warnings.to_json(), "tools": tools}))?;
        }
    }
    if args.deny_warnings && !warnings.is_empty() {
        return Err(Fault::input(
            "the design has warnings, and `--deny-warnings` was given",
        ));
    }
    Ok(())
}

/// The largest tool comes first, as that is the one to trim.
fn size_table(sizes: &[ToolSize]) -> String {
    if sizes.is_empty() {
        return "The design has no tools.".to_owned();
    }
    let mut sizes: Vec<_> = sizes.iter().collect();
    sizes.sort_by_key(|size| std::cmp::Reverse(size.total));
    let sum = |part: fn(&ToolSize) -> usize| sizes.iter().map(|size| part(size)).sum::<usize>();
    let sums = [
        sum(|size| size.total),
        sum(|size| size.input_schema),
        sum(|size| size.output_schema),
    ];
    let rows = sizes.iter().map(|size| {
        (
            [size.total, size.input_schema, size.output_schema],
            size.name.as_str(),
        )
    });
    let mut table =
        "What each tool adds to a model's context:\n\n   bytes    input   output  tool\n"
            .to_owned();
    for ([total, input, output], name) in rows.chain([(sums, "(all tools)")]) {
        let _ = writeln!(table, "{total:>8} {input:>8} {output:>8}  {name}");
    }
    table
}
