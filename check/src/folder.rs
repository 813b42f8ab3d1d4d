//! Where a package keeps a design's generated code.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_gen_codegen::Generated;
use mcp_gen_dsl::source::identity;
use serde_json::Value;

use crate::cargo::Package;

/// The folder that holds earlier code of the design at `path`: `src/generated` beside it, or else the only one
/// under the package's `src` that is of the same file and server. Never one that belongs to another design.
pub fn generated_folder(path: &Path, generated: &Generated, package: &Package) -> Option<PathBuf> {
    let catalog = generated
        .files()
        .iter()
        .find(|file| file.name() == CATALOG)?;
    let (header, server) = source_of(catalog.contents())?;
    let source_in = |folder: &Path| source_of(&fs::read_to_string(folder.join(CATALOG)).ok()?);

    let beside = path.with_file_name("src").join("generated");
    if source_in(&beside).is_some_and(|(earlier, _)| earlier == header) {
        return Some(beside);
    }
    let has_namesake_beside = |folder: &Path| {
        let namesake =
            (folder.ancestors().nth(2).zip(path.file_name())).map(|(above, name)| above.join(name));
        folder.ends_with("src/generated")
            && namesake.is_some_and(|other| other.exists() && identity(&other) != identity(path))
    };
    let root = glob::Pattern::escape(package.folder.to_str()?);
    let catalogs = glob::glob(&format!("{root}/src/**/{CATALOG}")).ok()?;
    let wanted = Some((header, server));
    let mut folders = (catalogs.flatten())
        .filter_map(|catalog| catalog.parent().map(Path::to_owned))
        .filter(|folder| source_in(folder) == wanted && !has_namesake_beside(folder));
    folders.next().filter(|_| folders.next().is_none())
}

const CATALOG: &str = "catalog.json";

/// A catalog's header, which names the design's file, and the server's name.
fn source_of(catalog: &str) -> Option<(Value, Value)> {
    let mut catalog: Value = serde_json::from_str(catalog).ok()?;
    let header = catalog.get_mut("$comment")?.take();
    Some((header, catalog.pointer_mut("/serverInfo/name")?.take()))
}
