//! One design that has an open file, and what is known of it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use mcp_gen_check::Report;
use mcp_gen_dsl::outline::Outline;
use mcp_gen_dsl::source::{Sources, identity};
use mcp_gen_dsl::{Design, yaml};

use crate::documents::Documents;
use crate::findings::{self, Finding};

pub(crate) struct Project {
    /// The main file, as it was found. Its includes start from that folder even if it is a link.
    pub(crate) path: PathBuf,
    /// The identity of each of its YAML files.
    pub(crate) files: BTreeSet<PathBuf>,
    /// Whether `findings` are out of date.
    pub(crate) is_stale: bool,
    pub(crate) findings: Vec<Finding>,
    /// From the last save.
    pub(crate) compiled: Report,
    /// The texts when it last had no errors.
    last_valid: Option<Sources>,
}

impl Project {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self {
            files: BTreeSet::from([identity(&path)]),
            path,
            is_stale: true,
            findings: Vec::new(),
            compiled: Report::default(),
            last_valid: None,
        }
    }

    pub(crate) fn analyze(&mut self, documents: &Documents) {
        let (design, outline) = Design::outlined(&self.path, &|file| documents.unsaved(file));
        let found = match design.and_then(|design| mcp_gen_codegen::lint(&design, None)) {
            Ok((warnings, _)) => {
                // Only now is it sure that every `include` was followed.
                self.files.clear();
                self.last_valid = Some(outline.sources.clone());
                warnings
            }
            Err(errors) => errors,
        };
        self.files.extend(outline.sources.paths().map(identity));
        let main = documents.uri(&identity(&self.path));
        self.findings = findings::of_design(&found, documents, &main);
        self.findings
            .extend(findings::of_rustc(&self.compiled, documents, &main));
        self.is_stale = false;
    }

    /// What can be read of the design as it is now, with `edited` in place of one file's text.
    pub(crate) fn outline(&self, documents: &Documents, edited: Option<(&Path, &str)>) -> Outline {
        let mended = |file: &Path| match edited {
            Some((path, text)) if path == file => Some(yaml::mend(text)),
            _ => Some(yaml::mend(&documents.text(file)?)),
        };
        Design::outlined(&self.path, &mended).1
    }

    /// The design as it was when it last had no errors, which may be now.
    pub(crate) fn last_valid(&self) -> Option<Design> {
        let files = self.last_valid.as_ref()?.files();
        let texts: HashMap<_, _> = files
            .map(|(_, file)| (identity(file.path()), file.text()))
            .collect();
        let earlier = |file: &Path| texts.get(file).map(|text| (*text).to_owned());
        Design::outlined(&self.path, &earlier).0.ok()
    }
}
