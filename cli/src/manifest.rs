//! What the `Cargo.toml` files around a folder say.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, Value, value};

const RUNTIME: &str = "mcp-gen-runtime";

pub(crate) struct Manifest {
    pub(crate) folder: PathBuf,
    table: DocumentMut,
}

impl Manifest {
    /// The manifest in `folder`, if there is one that can be read.
    pub(crate) fn read(folder: &Path) -> Option<Self> {
        let text = std::fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        Some(Self {
            folder: folder.to_owned(),
            table: text.parse().ok()?,
        })
    }

    /// The nearest manifest in or above the absolute path `folder` that has the table `section`.
    pub(crate) fn enclosing(folder: &Path, section: &str) -> Option<Self> {
        let mut all = folder.ancestors().filter_map(Self::read);
        all.find(|manifest| manifest.table.get(section).is_some())
    }

    /// A key of `[package]` whose value is text.
    pub(crate) fn package(&self, key: &str) -> Option<&str> {
        self.table.get("package")?.get(key)?.as_str()
    }

    /// The text of a manifest for a copy of this library's `src`, with no workspace, beside copies of mcp-gen's other crates.
    pub(crate) fn standalone(&self) -> String {
        let root = Self::enclosing(&self.folder, "workspace");
        let inherited = |key: &str| {
            let workspace = root.as_ref()?.table.get("workspace")?;
            workspace.get("package")?.get(key)?.as_str()
        };
        let keys = ["name", "version", "edition", "rust-version", "license"].into_iter();
        let package =
            keys.filter_map(|key| Some((key, self.package(key).or_else(|| inherited(key))?)));
        let mut table = self.table.clone();
        table.retain(|key, _| ["features", "dependencies", "target"].contains(&key));
        table.insert("package", Item::Table(Table::from_iter(package)));
        for name in mcp_gen_templates::Source::CRATES {
            let all = table
                .get_mut("dependencies")
                .and_then(Item::as_table_like_mut);
            if let Some(entry) = all.and_then(|all| all.get_mut(name)?.as_table_like_mut()) {
                entry.remove("workspace");
                entry.insert("path", value(format!("../{name}")));
            }
        }
        table.to_string()
    }

    /// Whether `members` of this workspace takes in the absolute path `folder`.
    pub(crate) fn has_member(&self, folder: &Path) -> bool {
        let list = |key| texts(self.table.get("workspace").and_then(|table| table.get(key)));
        let Ok(folder) = folder.strip_prefix(&self.folder) else {
            return false;
        };
        let options = glob::MatchOptions {
            require_literal_separator: true,
            ..glob::MatchOptions::new()
        };
        let matches = |member: &str| {
            let pattern = glob::Pattern::new(member.trim_start_matches("./").trim_end_matches('/'));
            pattern.is_ok_and(|pattern| pattern.matches_path_with(folder, options))
        };
        list("members").any(matches) && !list("exclude").any(|path| folder.starts_with(path))
    }

    /// The features of the runtime that this package can switch on; none if it does not depend on it.
    pub(crate) fn runtime_features(&self) -> Option<Vec<String>> {
        let scopes = [self.table.as_item()]
            .into_iter()
            .chain(values(self.table.get("target")));
        let mut tables =
            scopes.flat_map(|scope| ["dependencies", "dev-dependencies"].map(|key| scope.get(key)));
        let own = tables.find_map(|table| table?.get(RUNTIME))?;
        let workspace = own
            .get("workspace")
            .and_then(|_| Self::enclosing(&self.folder, "workspace"));
        let inherited = (workspace.as_ref()).and_then(|root| {
            root.table
                .get("workspace")?
                .get("dependencies")?
                .get(RUNTIME)
        });

        let wants_defaults = |entry: &Item| entry.get("default-features").and_then(Item::as_bool);
        let has_defaults = match inherited {
            Some(inherited) => {
                wants_defaults(inherited) != Some(false) || wants_defaults(own) == Some(true)
            }
            None => wants_defaults(own) != Some(false),
        };
        let mut features: Vec<&str> = texts(own.get("features")).collect();
        features.extend(texts(inherited.and_then(|entry| entry.get("features"))));
        let forwarded = values(self.table.get("features")).flat_map(|list| texts(Some(list)));
        features.extend(
            forwarded.filter_map(|text| Some(text.strip_prefix(RUNTIME)?.split_once('/')?.1)),
        );
        if has_defaults || features.contains(&"default") {
            features.extend(mcp_gen_templates::DEFAULT_FEATURES);
            features.push("search");
        }
        if features.contains(&"api") {
            features.extend(["search", "subsets"]);
        }
        if features.contains(&"lookaround") {
            features.push("pattern");
        }
        Some(features.into_iter().map(str::to_owned).collect())
    }
}

fn values(table: Option<&Item>) -> impl Iterator<Item = &Item> {
    let table = table.and_then(Item::as_table_like).into_iter();
    table.flat_map(|table| table.iter().map(|(_, item)| item))
}

fn texts(list: Option<&Item>) -> impl Iterator<Item = &str> {
    let items = list.and_then(Item::as_array).into_iter().flatten();
    items.filter_map(Value::as_str)
}

/// `path` from the root, with `..` and links resolved as far as it exists.
pub(crate) fn absolute(path: &Path) -> std::io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path))?.components() {
        match part {
            std::path::Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
        // On Windows the canonical form has a prefix that Cargo and shells stumble over.
        if cfg!(unix)
            && let Ok(real) = resolved.canonicalize()
        {
            resolved = real;
        }
    }
    Ok(resolved)
}
