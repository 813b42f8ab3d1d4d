//! Whether a design's server is a crate's program or `mcp-gen serve`.

use std::path::Path;

use mcp_gen_check::{Package, generated_folder};
use mcp_gen_codegen::{Design, generate};

use crate::fault::{Fault, Outcome};
use crate::manifest::{self, Manifest};
use crate::output;

/// The crate that has the code of the design at `path`, and its program. None if the design is to be served.
pub(super) fn find(path: &Path, design: &Design) -> Outcome<Option<(Package, String)>> {
    // The crate comes first, since it may add policy to a design that needs no Rust.
    let Some(package) = with_code(path, design)? else {
        if let Err(found) = mcp_gen_interpreter::server(design) {
            output::diagnostics(&found);
            return Err(Fault::input(
                "the design needs Rust, and its code is in no crate; \
                 make one with `mcp-gen new --design`, and name the copy there",
            ));
        }
        return Ok(None);
    };
    let program = package.program.clone().ok_or_else(|| {
        Fault::input(format!(
            "the crate in `{}` needs just one program, or a `default-run` that names the server",
            package.folder.display()
        ))
    })?;
    Ok(Some((package, program)))
}

/// Stale code is refused: it would make another server than the design's.
fn with_code(path: &Path, design: &Design) -> Outcome<Option<Package>> {
    let whole = manifest::absolute(path).map_err(Fault::io(path))?;
    // Any other crate is no reason to need cargo.
    let nearest = Manifest::enclosing(&whole, "package");
    if nearest.and_then(|one| one.runtime_features()).is_none() {
        return Ok(None);
    }
    let Some(package) = Package::around(path).map_err(Fault::input)? else {
        return Ok(None);
    };
    let generated = generate(design)?;
    match generated_folder(path, &generated, &package) {
        Some(folder) if !generated.check(&folder)?.is_empty() => Err(Fault::input(format!(
            "`{}` is stale; run `mcp-gen check {}`",
            folder.display(),
            output::shell_word(path)
        ))),
        None if !package.generates_itself => Ok(None),
        _ => Ok(Some(package)),
    }
}
