//! `mcp-gen check`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use mcp_gen_check::{Package, Progress, Report, generated_folder};
use mcp_gen_codegen::{Changes, Design, Diagnostics, generate};
use serde_json::json;

use super::generate::{default_folder, missing_features, print_changes};
use crate::fault::{Fault, Outcome};
use crate::output::{self, Format};

/// Generate the code, and show rustc's errors in the design
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen check design.yaml
  mcp-gen check design.yaml --format json -- --features sqlite")]
pub(crate) struct Args {
    /// The design to check
    design: PathBuf,
    /// Where to write the code [default: where the crate has it, or src/generated beside the design]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// More arguments for `cargo check`
    #[arg(last = true, value_name = "CARGO_ARGS")]
    cargo: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Outcome {
    let (warnings, changes, report) = check(&args).map_err(|fault| fault.in_format(args.format))?;
    let all = report.all(&warnings);
    match args.format {
        Format::Text => {
            (report.elsewhere.iter()).for_each(|one| output::status(&one.rendered));
            let in_design = warnings.iter().cloned().chain(report.in_design);
            output::diagnostics(&Diagnostics::new(report.sources, in_design.collect()));
        }
        Format::Json => {
            let paths = changes
                .iter()
                .flat_map(|one| one.written().chain(one.removed()));
            let paths: Vec<_> = paths.map(Path::to_string_lossy).collect();
            output::json(&json!({"diagnostics": all.to_json(), "changed": paths}))?;
        }
    }
    match all.has_errors() {
        true => Err(Fault::Reported),
        false => Ok(()),
    }
}

fn check(args: &Args) -> Outcome<(Diagnostics, Option<Changes>, Report)> {
    let (design, outline) = Design::outlined(&args.design, &|_| None);
    let design = design?;
    let generated = generate(&design)?;
    let package = Package::around(args.out.as_ref().unwrap_or(&args.design));
    let package = package.map_err(Fault::input)?.ok_or_else(|| {
        Fault::input(format!(
            "`{}` is in no crate; name the crate's folder of generated code with `--out`, \
             make a crate with `mcp-gen new`, or check the design alone with `mcp-gen lint`",
            args.out.as_ref().unwrap_or(&args.design).display()
        ))
    })?;
    let folder = (args.out.clone())
        .or_else(|| generated_folder(&args.design, &generated, &package))
        .or_else(|| (!package.generates_itself).then(|| default_folder(&args.design)));
    let changes = folder.map(|folder| generated.write(folder)).transpose()?;
    let progress = match args.format {
        Format::Text => {
            changes.iter().for_each(print_changes);
            Progress::Shown
        }
        Format::Json => Progress::Hidden,
    };
    let warnings = generated.warnings().iter().cloned();
    let warnings = warnings.chain(missing_features(&package.folder, generated.features()));
    let report = package.check(&outline, &generated, &args.cargo, progress);
    Ok((
        design.report(warnings.collect()),
        changes,
        report.map_err(Fault::input)?,
    ))
}
