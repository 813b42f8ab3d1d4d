//! From a plan to Rust source. Every token comes from `quote`; a design's texts enter only as
//! literals and escaped comments.

mod calls;
mod client;
mod content;
mod decoders;
mod docs;
mod entry;
mod failure;
mod lints;
mod module;
mod notifier;
mod operations;
mod print;
mod server;
mod service;
mod setup;
mod shapes;
mod signature;
mod spelling;
mod types;
mod usage;
mod user_code;

use std::collections::BTreeSet;

use quote::quote;

pub(crate) use print::type_text;
pub(crate) use service::{stub, stub_imports};
pub(crate) use types::declaration;

use crate::file::MARK;
use crate::plan::Plan;
use crate::{Design, Diagnostics, File, Generated};

/// Generates the files of `src/generated/`. The same design always gives the same bytes,
/// with the same version of this crate.
///
/// # Errors
///
/// If the design asks for Rust names that cannot stand together.
pub fn generate(design: &Design) -> Result<Generated, Diagnostics> {
    Plan::checked(design).map(|plan| files(&plan))
}

fn files(plan: &Plan<'_>) -> Generated {
    let design = plan.design;
    let header = format!(
        "{MARK} from {}. Do not edit.",
        print::file_name(design, design.name.span)
    );
    let modules = [
        calls::module(plan),
        client::module(plan),
        content::module(plan),
        decoders::module(plan),
        failure::module(plan),
        notifier::module(plan),
        server::module(plan),
        service::module(plan),
        shapes::module(plan),
        types::module(plan),
    ];
    let modules: Vec<_> = modules
        .into_iter()
        .filter(|module| !module.is_empty())
        .collect();
    let features: BTreeSet<_> = modules.iter().flat_map(module::Module::features).collect();
    let (entry, includable_entry) = entry::files(plan, &modules, &features, &header);

    let mut files = vec![entry];
    files.extend(modules.iter().map(|module| module.file(&header, &quote!())));
    files.push(File {
        name: "catalog.json",
        contents: mcp_gen_lowering::catalog::file(&plan.definitions, &header).into(),
        origins: Vec::new(),
    });

    let mut features = features;
    features.extend(design.http.as_ref().map(|_| "http"));
    Generated {
        files,
        includable_entry,
        features: features.into_iter().collect(),
        warnings: design.report(content::warnings(design)),
    }
}
