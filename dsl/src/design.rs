//! The entry points: text in, a checked design out.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::model::{Host, Json, Model};
use crate::outline::{Outline, Unsaved};
use crate::source::{Sources, identity};
use crate::{check, lint, read, yaml};

/// A design that has passed every check.
///
/// ```
/// use mcp_gen_dsl::Design;
///
/// let text = "{name: clock, version: 1, tools: {now: {description: Tell the time., output: text}}}";
/// let design = Design::parse("design.yaml", text)?;
/// assert_eq!(design.files(), [std::path::Path::new("design.yaml")]);
/// # Ok::<(), mcp_gen_dsl::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Design {
    model: Model,
    written: Vec<(&'static str, yaml::Node)>,
    sources: Sources,
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    absolute_path: Option<PathBuf>,
    /// What only the reader could see, kept for [`Self::lint`].
    warnings: Vec<Diagnostic>,
}

impl Design {
    /// Reads and checks the design at `path`, with the files that it includes and embeds.
    ///
    /// # Errors
    ///
    /// With every independent mistake in the design. A file that cannot be read is one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::outlined(path.as_ref(), &|_| None).0
    }

    /// Checks `text` as if it were saved at `path`, which names it in messages and anchors its relative paths.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Diagnostics> {
        Self::build(
            path.as_ref(),
            Some(text),
            &|_| None,
            &mut Outline::default(),
        )
    }

    /// Like [`load`](Self::load), and also gives the outline, which a design with mistakes has too.
    #[doc(hidden)]
    pub fn outlined(path: &Path, unsaved: Unsaved<'_>) -> (Result<Self, Diagnostics>, Outline) {
        let (text, mut outline) = (unsaved(&identity(path)), Outline::default());
        let design = Self::build(path, text.as_deref(), unsaved, &mut outline);
        outline.sources = design
            .as_ref()
            .map_or_else(Diagnostics::sources, Self::sources)
            .clone();
        (design, outline)
    }

    fn build(
        path: &Path,
        text: Option<&str>,
        unsaved: Unsaved<'_>,
        outline: &mut Outline,
    ) -> Result<Self, Diagnostics> {
        let (mut sources, mut found) = (Sources::default(), Vec::new());
        let root = match text {
            Some(text) => yaml::parse(path, text.as_bytes(), &mut sources, &mut found),
            None => yaml::load(path, &mut sources, &mut found),
        };
        let mut draft =
            root.and_then(|root| read::design(&root, &mut sources, &mut found, unsaved, outline));
        if let Some(draft) = &mut draft {
            check::design(&mut draft.model, &sources, &mut found);
        }
        match draft {
            Some(draft) if found.is_empty() => Ok(Self {
                files: (sources.paths().map(Path::to_owned))
                    .chain(draft.embedded)
                    .collect(),
                folders: draft.folders,
                absolute_path: draft.absolute_path,
                model: draft.model,
                written: draft.written,
                warnings: draft.warnings,
                sources,
            }),
            _ => Err(Diagnostics::new(sources, found)),
        }
    }

    /// The warnings that the design does not `allow`.
    ///
    /// `input_schema_size` gives the bytes of the published input schema of the tool with that name, if known.
    #[doc(hidden)]
    pub fn lint(&self, input_schema_size: impl Fn(&str) -> Option<usize>) -> Diagnostics {
        self.lint_for(None, input_schema_size)
    }

    /// As [`lint`](Self::lint), with the limits of one host in place of those of all.
    #[doc(hidden)]
    pub fn lint_for(
        &self,
        host: Option<&Host>,
        input_schema_size: impl Fn(&str) -> Option<usize>,
    ) -> Diagnostics {
        let mut found = lint::run(&self.model, host, &input_schema_size);
        found.extend(self.warnings.iter().cloned());
        found.retain(|warning| !self.model.allow.contains(&warning.code));
        self.report(found)
    }

    /// Every file that was read to make this design: itself, its includes and what it embeds.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The design as it is written, with the sections and lists of all its files joined.
    #[doc(hidden)]
    pub fn written(&self) -> Json {
        let mut all: Vec<(String, Json)> = Vec::new();
        for (key, node) in self.written.iter().filter(|(_, node)| !node.is_null()) {
            let value = match (*key, node.to_json()) {
                ("include", _) => continue,
                ("use", one @ Json::String(_)) => Json::Array(vec![one]),
                (_, value) => value,
            };
            match (all.iter_mut().find(|(known, _)| known == key), value) {
                (Some((_, Json::Object(entries))), Json::Object(more)) => entries.extend(more),
                (Some((_, Json::Array(items))), Json::Array(more)) => items.extend(more),
                (_, value) => all.push(((*key).to_owned(), value)),
            }
        }
        Json::Object(all)
    }

    /// The folders of its skills. A file that is added to one changes the design.
    #[doc(hidden)]
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// A file or folder that it names by an absolute path, if there is one.
    #[doc(hidden)]
    pub fn absolute_path(&self) -> Option<&Path> {
        self.absolute_path.as_deref()
    }

    /// The texts that the model's spans point into.
    #[doc(hidden)]
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Joins a later stage's findings to the text that they point into.
    #[doc(hidden)]
    pub fn report(&self, found: Vec<Diagnostic>) -> Diagnostics {
        Diagnostics::new(self.sources.clone(), found)
    }
}

#[doc(hidden)]
impl Deref for Design {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl std::fmt::Debug for Design {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Design")
            .field("name", &self.model.name.value)
            .field("files", &self.files)
            .finish_non_exhaustive()
    }
}
