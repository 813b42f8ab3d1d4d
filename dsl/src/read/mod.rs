//! A YAML tree to a model: keys, shapes and names.
//!
//! A mistake is reported and replaced by a stand-in, so that one run finds every independent mistake. A stand-in
//! is never the subject of another message.

mod advice;
mod apis;
mod code;
mod config;
mod constraints;
mod credentials;
mod extensions;
mod files;
mod forms;
mod include;
pub(crate) mod keys;
mod messaging;
mod poll;
mod requests;
mod resources;
mod route;
mod schema;
mod skills;
mod template;
mod tools;
pub(crate) mod top;
mod type_expression;
mod types;
mod uri;
mod values;
mod views;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use requests::misnamed;
pub(crate) use type_expression::BUILT_IN;

use crate::diagnostic::Diagnostic;
use crate::model::{Model, Pattern, Resource, Spanned, TypeId};
use crate::outline::{Outline, Unsaved};
use crate::source::Sources;
use crate::yaml::Node;

/// A model whose meaning has not been checked.
pub(crate) struct Draft {
    pub(crate) model: Model,
    pub(crate) written: Vec<(&'static str, Node)>,
    pub(crate) embedded: Vec<PathBuf>,
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) absolute_path: Option<PathBuf>,
    pub(crate) warnings: Vec<Diagnostic>,
}

pub(crate) fn design(
    root: &Node,
    sources: &mut Sources,
    found: &mut Vec<Diagnostic>,
    unsaved: Unsaved<'_>,
    outline: &mut Outline,
) -> Option<Draft> {
    let mut reader = Reader {
        sources,
        found,
        unsaved,
        outline,
        warnings: Vec::new(),
        written: Vec::new(),
        identifiers: Vec::new(),
        type_ids: HashMap::new(),
        api_names: BTreeSet::new(),
        setting_uses: Vec::new(),
        patterns: HashMap::new(),
        embedded: BTreeMap::new(),
        folders: Vec::new(),
        absolute_path: None,
        views: Vec::new(),
        templates: minijinja::Environment::new(),
        incomplete: false,
    };
    let model = reader.model(root)?;
    Some(Draft {
        model,
        written: reader.written,
        embedded: reader.embedded.into_keys().collect(),
        folders: reader.folders,
        absolute_path: reader.absolute_path,
        warnings: reader.warnings,
    })
}

struct Reader<'a> {
    sources: &'a mut Sources,
    found: &'a mut Vec<Diagnostic>,
    unsaved: Unsaved<'a>,
    outline: &'a mut Outline,
    warnings: Vec<Diagnostic>,
    /// The keys at the top of every file.
    written: Vec<(&'static str, Node)>,
    /// Of the `schema:` that was just read.
    identifiers: Vec<Spanned<String>>,
    type_ids: HashMap<Arc<str>, TypeId>,
    api_names: BTreeSet<String>,
    /// Each `{config: NAME}`, until all types are known.
    setting_uses: Vec<(Spanned<String>, config::Use)>,
    patterns: HashMap<String, Pattern>,
    embedded: BTreeMap<PathBuf, Arc<[u8]>>,
    /// Those of skills, in which a new file changes the design.
    folders: Vec<PathBuf>,
    absolute_path: Option<PathBuf>,
    /// Of the tools that were read so far.
    views: Vec<Resource>,
    templates: minijinja::Environment<'static>,
    /// Whether a file or a section could not be read, so that a name may only seem to be missing.
    incomplete: bool,
}

impl Reader<'_> {
    fn report(&mut self, error: Diagnostic) {
        self.found.push(error);
    }

    /// Reports an error in place of a value.
    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report(error);
        None
    }

    /// Searching all names for each of very many mistakes would be quadratic.
    fn can_search_names(&self) -> bool {
        self.found.len() < 100
    }
}
