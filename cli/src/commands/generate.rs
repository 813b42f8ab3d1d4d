//! `mcp-gen design.yaml`: the default command.

use std::path::{Path, PathBuf};

use mcp_gen_codegen::{Changes, Design, Diagnostics, Error, generate};
use mcp_gen_dsl::diagnostic::Diagnostic;
use mcp_gen_templates::DEFAULT_FEATURES;
use serde_json::json;

use crate::fault::{Fault, Outcome};
use crate::manifest::{self, Manifest};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The design to generate code from
    design: PathBuf,
    /// Where to write the code [default: src/generated beside the design]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing; exit 1 with a diff if the code is stale
    #[arg(long)]
    check: bool,
    /// How to print what happened
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

struct Report {
    warnings: Diagnostics,
    features: Vec<&'static str>,
    changes: Changes,
}

pub(crate) fn run(args: Args) -> Outcome {
    let folder = (args.out.clone()).unwrap_or_else(|| default_folder(&args.design));
    let report = match update(&args, &folder) {
        Ok(report) => report,
        Err(error) => return Err(Fault::from(error).in_format(args.format)),
    };
    match args.format {
        Format::Text => print_text(&args, &folder, &report)?,
        Format::Json => print_json(&args, &report)?,
    }
    match args.check && !report.changes.is_empty() {
        true => Err(Fault::Reported),
        false => Ok(()),
    }
}

pub(super) fn default_folder(design: &Path) -> PathBuf {
    design.with_file_name("src").join("generated")
}

fn update(args: &Args, folder: &Path) -> Result<Report, Error> {
    let design = Design::load(&args.design)?;
    let generated = generate(&design)?;
    let changes = match args.check {
        true => generated.check(folder)?,
        false => generated.write(folder)?,
    };
    let warnings = generated.warnings().iter().cloned();
    let warnings = warnings.chain(missing_features(folder, generated.features()));
    Ok(Report {
        warnings: design.report(warnings.collect()),
        features: generated.features().to_vec(),
        changes,
    })
}

/// What the manifest of the crate around `folder` lacks.
pub(super) fn missing_features(folder: &Path, needed: &[&str]) -> Option<Diagnostic> {
    let manifest = Manifest::enclosing(&manifest::absolute(folder).ok()?, "package");
    let present = manifest.as_ref().and_then(Manifest::runtime_features);
    let is_missing = |feature: &&&str| match &present {
        Some(present) => !present.iter().any(|has| has == *feature),
        None => !DEFAULT_FEATURES.contains(feature),
    };
    let missing: Vec<_> = needed
        .iter()
        .filter(is_missing)
        .map(|name| format!("\"{name}\""))
        .collect();
    let list = missing.join(", ");
    let path = manifest.map(|manifest| manifest.folder.join("Cargo.toml"));
    let help = match (&path, present.is_some(), missing.is_empty()) {
        (None, _, true) | (_, true, true) => return None,
        (Some(path), true, false) => {
            format!("add {list} to its `features` in `{}`", path.display())
        }
        (_, _, true) => {
            "add it to `[dependencies]`, with the `git` or `path` of mcp-gen".to_owned()
        }
        (_, _, false) => format!(
            "add it to `[dependencies]`, with the `git` or `path` of mcp-gen and `features = [{list}]`"
        ),
    };
    let message = match missing.is_empty() {
        true => "the generated code needs the crate `mcp-gen-runtime`".to_owned(),
        false => format!("the generated code needs `mcp-gen-runtime` with the features {list}"),
    };
    Some(Diagnostic::warning("missing-feature", message).help(help))
}

fn print_text(args: &Args, folder: &Path, report: &Report) -> Outcome {
    output::diagnostics(&report.warnings);
    let changes = &report.changes;
    if changes.is_empty() {
        output::status(format_args!("`{}` is up to date", folder.display()));
    } else if args.check {
        output::result(changes.diff())?;
        let out = args
            .out
            .iter()
            .map(|out| format!(" --out {}", output::shell_word(out)));
        output::error(format_args!(
            "`{}` is stale; run `mcp-gen {}{}`",
            folder.display(),
            output::shell_word(&args.design),
            out.collect::<String>(),
        ));
    } else {
        print_changes(changes);
    }
    Ok(())
}

pub(super) fn print_changes(changes: &Changes) {
    let written = changes.written().map(|path| ("wrote", path));
    for (verb, path) in written.chain(changes.removed().map(|path| ("removed", path))) {
        output::status(format_args!("{verb} {}", path.display()));
    }
}

fn print_json(args: &Args, report: &Report) -> Outcome {
    let changes = &report.changes;
    let paths = changes.written().chain(changes.removed());
    let stale = args.check && !changes.is_empty();
    output::json(&json!({
        "diagnostics": report.warnings.to_json(),
        "features": report.features,
        "changed": paths.map(Path::to_string_lossy).collect::<Vec<_>>(),
        "stale": stale,
        "diff": stale.then(|| changes.diff()),
    }))
}
