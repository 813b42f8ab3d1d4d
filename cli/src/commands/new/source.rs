//! Finding mcp-gen's own crates, for a new crate to depend on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcp_gen_templates::Source;

use crate::fault::{Fault, Outcome};
use crate::manifest::{self, Manifest};

/// What `--runtime` names, or else the source of this binary.
pub(crate) fn find(runtime: Option<&str>) -> Outcome<Source> {
    let Some(runtime) = runtime else {
        return own_source().map_err(|place| {
            Fault::input(format!(
                "this mcp-gen was built from `{place}`, and its crates are no longer there; \
                 say where they are with `--runtime PATH` or `--runtime GIT_URL`"
            ))
        });
    };
    if let Some(source) = git_source(runtime) {
        return Ok(source);
    }
    let folder = manifest::absolute(Path::new(runtime)).map_err(Fault::io(Path::new(runtime)))?;
    if !folder.is_dir() {
        return Err(Fault::input(format!(
            "`--runtime {runtime}` is neither a folder nor a git URL"
        )));
    }
    folder_source(&folder).map_err(|missing| {
        Fault::input(format!(
            "`--runtime {runtime}` does not lead to the crate `{missing}`; \
             name a checkout of mcp-gen, its `runtime` folder, or a folder of its unpacked packages"
        ))
    })
}

/// The error is the place that is gone.
fn own_source() -> Result<Source, &'static str> {
    if let Some(url) = option_env!("MCP_GEN_GIT_URL") {
        let decoded = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let local = decoded.strip_prefix("file://").filter(|_| cfg!(unix));
        if local.is_some_and(|path| !Path::new(path).exists()) {
            return Err(url);
        }
        return Ok(Source::git(url, option_env!("MCP_GEN_GIT_COMMIT")));
    }
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = package.parent().unwrap_or(package);
    folder_source(folder).map_err(|_| folder.to_str().unwrap_or_default())
}

fn git_source(text: &str) -> Option<Source> {
    let text = text.strip_prefix("git+").unwrap_or(text);
    let (url, rev) = text
        .split_once('#')
        .map_or((text, None), |(url, rev)| (url, Some(rev)));
    if url.contains("://") {
        return Some(Source::git(url, rev));
    }
    // Cargo does not read git's short form, `user@host:path`.
    let (host, path) = url
        .split_once(':')
        .filter(|(host, _)| host.contains('@') && !host.contains('/'))?;
    Some(Source::git(&format!("ssh://{host}/{path}"), rev))
}

/// `folder` holds the crates, or is one of them. The error is a package that is not there.
fn folder_source(folder: &Path) -> Result<Source, &'static str> {
    let is_ours = |manifest: Manifest| {
        manifest
            .package("name")
            .is_some_and(|name| name.starts_with("mcp-gen"))
    };
    let holder = match Manifest::read(folder).is_some_and(is_ours) {
        true => folder.parent().unwrap_or(folder),
        false => folder,
    };
    let entries = holder.read_dir().into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    folders.sort();
    let mut manifests: Vec<_> = folders
        .iter()
        .filter_map(|folder| Manifest::read(folder))
        .collect();
    // Packages of several versions may lie side by side.
    manifests
        .sort_by_key(|manifest| manifest.package("version") != Some(env!("CARGO_PKG_VERSION")));

    let mut found = BTreeMap::new();
    let mut packaged = false;
    for name in Source::CRATES {
        let manifest = manifests
            .iter()
            .find(|manifest| manifest.package("name") == Some(name));
        let folder = &manifest.ok_or(name)?.folder;
        packaged |= folder.join("Cargo.toml.orig").is_file();
        found.insert(name.to_owned(), folder.to_str().ok_or(name)?.to_owned());
    }
    Ok(if packaged {
        Source::packages(found)
    } else {
        Source::checkout(found)
    })
}
