//! Generating from a build script.

use std::path::{Path, PathBuf};

use crate::{Design, Error, Generated, generate};

/// Generates from `build.rs`. Relative paths start at the package's folder.
///
/// Cargo is told to run the script again when the design changes, or a file that it includes or
/// embeds, or the folder of a skill. Only files that differ are written, so a second build compiles nothing.
///
/// ```no_run
/// fn main() -> Result<(), mcp_gen_codegen::Error> {
///     mcp_gen_codegen::Build::new("design.yaml").to_out_dir("generated")
/// }
/// ```
///
/// The crate then has, in place of `mod generated;`:
///
/// ```text
/// mod generated {
///     include!(concat!(env!("OUT_DIR"), "/generated/mod.rs"));
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "it generates nothing until one of its methods is called"]
pub struct Build {
    design: PathBuf,
}

impl Build {
    /// Will generate from the design at this path.
    pub fn new(design: impl Into<PathBuf>) -> Self {
        Self {
            design: design.into(),
        }
    }

    /// Writes the folder `name` in `OUT_DIR`, with a `mod.rs` made for `include!`.
    ///
    /// # Errors
    ///
    /// If the design has mistakes, if `OUT_DIR` is not set, or as [`Generated::write`].
    pub fn to_out_dir(&self, name: impl AsRef<Path>) -> Result<(), Error> {
        let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").ok_or(Error::NoOutDir)?);
        self.generate()?
            .into_includable()
            .write(out_dir.join(name))
            .map(drop)
    }

    /// Brings committed files up to date, as `mcp-gen design.yaml --out FOLDER` does.
    ///
    /// # Errors
    ///
    /// If the design has mistakes, or as [`Generated::write`].
    pub fn refresh(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        // The folder is not watched: writing to a watched file would run the script once more.
        self.generate()?.write(folder).map(drop)
    }

    /// Fails the build, with a diff, if committed files are stale. Writes nothing.
    ///
    /// # Errors
    ///
    /// If they are stale, if the design has mistakes, or as [`Generated::check`].
    pub fn check(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let folder = folder.as_ref();
        let generated = self.generate()?;
        watch(folder);
        let changes = generated.check(folder)?;
        if changes.is_empty() {
            return Ok(());
        }
        Err(Error::Stale {
            design: self.design.clone(),
            folder: folder.to_owned(),
            changes,
        })
    }

    fn generate(&self) -> Result<Generated, Error> {
        // Cargo runs a script that failed again by itself.
        let design = Design::load(&self.design)?;
        let watched = design.files().iter().chain(design.folders());
        watched.for_each(|path| watch(path));
        let generated = generate(&design)?;
        if !generated.warnings().is_empty() {
            for line in generated.warnings().to_string().lines() {
                println!("cargo::warning={line}");
            }
        }
        Ok(generated)
    }
}

fn watch(path: &Path) {
    // A line break in a path would end the instruction, so the nearest folder without one stands in.
    let mut spellings = path.ancestors().filter_map(Path::to_str);
    let watched = spellings.find(|path| !path.is_empty() && !path.contains('\n'));
    println!("cargo::rerun-if-changed={}", watched.unwrap_or("."));
}
