//! Records where this binary's source came from, so that `mcp-gen new` can depend on the same.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .ok_or_else(|| io::Error::other(name))
    };
    let package = variable("CARGO_MANIFEST_DIR")?;
    let workspace = package.parent().unwrap_or(&package);
    println!("cargo::rerun-if-changed=build.rs");

    if let Some((url, commit)) = git_source(workspace) {
        println!("cargo::rustc-env=MCP_GEN_GIT_URL={url}");
        println!("cargo::rustc-env=MCP_GEN_GIT_COMMIT={commit}");
    }

    // A packaged crate has a lock file of its own.
    let mut locks = [package.as_path(), workspace]
        .into_iter()
        .map(|folder| folder.join("Cargo.lock"));
    let mut lock = String::new();
    if let Some(path) = locks.find(|path| path.is_file()) {
        println!("cargo::rerun-if-changed={}", path.display());
        lock = fs::read_to_string(path)?;
    }
    fs::write(variable("OUT_DIR")?.join("Cargo.lock"), lock)
}

/// The URL and commit of a checkout that `cargo install --git` made.
///
/// Cargo tells a build neither. It checks out into `git/checkouts/NAME/COMMIT`, from a clone in `git/db/NAME`.
fn git_source(checkout: &Path) -> Option<(String, String)> {
    let repository = checkout.parent()?;
    let checkouts = repository
        .parent()
        .filter(|folder| folder.ends_with("checkouts"))?;
    let clone = checkouts.with_file_name("db").join(repository.file_name()?);

    // A line is the commit, a mark, and `URL` or `branch 'main' of URL`, with tabs between them.
    let fetched = fs::read_to_string(clone.join("FETCH_HEAD")).ok()?;
    let origin = fetched.lines().next()?.rsplit('\t').next()?;
    let url = origin.split_once("' of ").map_or(origin, |(_, url)| url);

    let git = checkout.join(".git");
    let head = fs::read_to_string(git.join("HEAD")).ok()?;
    let commit = match head.trim().strip_prefix("ref: ") {
        Some(branch) => fs::read_to_string(git.join(branch)).ok()?,
        None => head,
    };
    url.contains("://")
        .then(|| (url.to_owned(), commit.trim().to_owned()))
}
