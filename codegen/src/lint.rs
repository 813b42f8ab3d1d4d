//! Every warning about a design: its own, and those that only its code and catalog show.

use std::collections::HashMap;

use mcp_gen_dsl::model::Host;

use crate::{Catalog, Design, Diagnostics, generate};

/// The warnings, and the catalog that they were judged by. A `host` narrows them to what that one would refuse.
///
/// # Errors
///
/// As [`generate`].
pub fn lint(design: &Design, host: Option<&Host>) -> Result<(Diagnostics, Catalog), Diagnostics> {
    let generated = generate(design)?;
    let catalog = Catalog::new(design);
    let sizes = catalog.tool_sizes().iter();
    let sizes: HashMap<_, _> = sizes
        .map(|size| (size.name.as_str(), size.input_schema))
        .collect();
    let lints = design.lint_for(host, |name| sizes.get(name).copied());
    let found = lints.iter().chain(generated.warnings().iter()).cloned();
    Ok((design.report(found.collect()), catalog))
}
