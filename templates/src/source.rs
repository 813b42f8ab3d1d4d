//! Where a new crate gets mcp-gen's own crates, which no registry has.

use std::collections::BTreeMap;

use crate::render::quoted;

/// Where a new crate gets mcp-gen's own crates, which no registry has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Git { url: String, rev: Option<String> },
    Checkout(BTreeMap<String, String>),
    Packages(BTreeMap<String, String>),
}

impl Source {
    /// The packages that a new crate is built from, directly or not.
    pub const CRATES: [&'static str; 2] = ["mcp-gen-runtime", "mcp-gen-values"];

    /// A git repository, in which Cargo finds each package by its name; at `rev`, or else at its default branch.
    pub fn git(url: &str, rev: Option<&str>) -> Self {
        Self(Kind::Git {
            url: url.to_owned(),
            rev: rev.map(str::to_owned),
        })
    }

    /// The folder of each of [`CRATES`](Self::CRATES) in a checkout, where they name each other by path.
    pub fn checkout(folders: BTreeMap<String, String>) -> Self {
        Self(Kind::Checkout(folders))
    }

    /// The same for the output of `cargo package`, where they name each other by version.
    pub fn packages(folders: BTreeMap<String, String>) -> Self {
        Self(Kind::Packages(folders))
    }

    /// The folder of each of [`CRATES`](Self::CRATES), unless they come from git.
    pub fn folders(&self) -> Option<&BTreeMap<String, String>> {
        match &self.0 {
            Kind::Checkout(folders) | Kind::Packages(folders) => Some(folders),
            Kind::Git { .. } => None,
        }
    }

    /// A git URL that other machines can reach, and its revision, which is empty for the default branch.
    pub fn repository(&self) -> Option<(&str, &str)> {
        match &self.0 {
            Kind::Git { url, rev } if !url.starts_with("file:") => {
                Some((url.as_str(), rev.as_deref().unwrap_or_default()))
            }
            _ => None,
        }
    }

    /// What goes between the braces of a dependency on `package`.
    pub(crate) fn keys_of(&self, package: &str) -> String {
        match &self.0 {
            Kind::Git { url, rev: None } => format!("git = {}", quoted(url)),
            Kind::Git {
                url,
                rev: Some(rev),
            } => format!("git = {}, rev = {}", quoted(url), quoted(rev)),
            Kind::Checkout(folders) | Kind::Packages(folders) => {
                format!(
                    "path = {}",
                    quoted(folders.get(package).map_or(package, String::as_str))
                )
            }
        }
    }

    /// The lines of `[patch.crates-io]`, for the crates that the runtime is built on.
    pub(crate) fn patches(&self) -> Vec<String> {
        let is_packaged = matches!(self.0, Kind::Packages(_));
        let needed =
            (Self::CRATES.iter()).filter(|name| is_packaged && **name != "mcp-gen-runtime");
        let line = |package: &&str| format!("{package} = {{ {} }}", self.keys_of(package));
        needed.map(line).collect()
    }
}
