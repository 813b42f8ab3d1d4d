//! One file under construction: its items, and the imports that they turn out to need.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::print;
use crate::File;
use crate::origin::Origin;
use crate::plan::Plan;

pub(super) const RUNTIME: &str = "mcp_gen_runtime";

/// What needs no `use`, in editions 2021 and 2024 alike.
pub(super) const PRELUDE: &[&str] = &[
    "std::borrow::ToOwned",
    "std::boxed::Box",
    "std::clone::Clone",
    "std::cmp::Eq",
    "std::cmp::Ord",
    "std::cmp::PartialEq",
    "std::cmp::PartialOrd",
    "std::convert::AsMut",
    "std::convert::AsRef",
    "std::convert::From",
    "std::convert::Into",
    "std::convert::TryFrom",
    "std::convert::TryInto",
    "std::default::Default",
    "std::iter::DoubleEndedIterator",
    "std::iter::ExactSizeIterator",
    "std::iter::Extend",
    "std::iter::FromIterator",
    "std::iter::IntoIterator",
    "std::iter::Iterator",
    "std::marker::Copy",
    "std::marker::Send",
    "std::marker::Sized",
    "std::marker::Sync",
    "std::marker::Unpin",
    "std::ops::Drop",
    "std::ops::Fn",
    "std::ops::FnMut",
    "std::ops::FnOnce",
    "std::option::Option",
    "std::result::Result",
    "std::string::String",
    "std::string::ToString",
    "std::vec::Vec",
];

/// Where a module's code stands, which decides how it names the design's types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Types,
    Sibling,
    /// In the user's own file, to which only the runtime's main names are imported.
    Stub,
}

pub(super) struct Module<'p, 'd> {
    pub(super) plan: &'p Plan<'d>,
    pub(super) site: Site,
    file_name: &'static str,
    summary: &'static str,
    /// Names that mean something of the design's here.
    taken: HashSet<String>,
    imports: RefCell<BTreeMap<&'static str, BTreeSet<&'static str>>>,
    features: RefCell<BTreeSet<&'static str>>,
    paragraphs: Vec<String>,
}

impl<'p, 'd> Module<'p, 'd> {
    pub(super) fn new(plan: &'p Plan<'d>, file_name: &'static str, summary: &'static str) -> Self {
        Self {
            plan,
            site: Site::Sibling,
            file_name,
            summary,
            taken: HashSet::new(),
            imports: RefCell::default(),
            features: RefCell::default(),
            paragraphs: Vec::new(),
        }
    }

    /// Leaves these names to the design; whatever else has one of them is spelled in full.
    pub(super) fn yield_names(&mut self, names: impl IntoIterator<Item = String>) {
        self.taken.extend(names);
    }

    pub(super) fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    pub(super) fn is_imported(&self, name: &str) -> bool {
        self.imports
            .borrow()
            .values()
            .any(|names| names.contains(name))
    }

    /// The shortest spelling of the item at a path.
    pub(super) fn path(&self, path: &'static str) -> TokenStream {
        let (parent, name) = path.rsplit_once("::").unwrap_or(("", path));
        self.item(parent, name, PRELUDE.contains(&path))
    }

    /// A public item of the runtime.
    pub(super) fn runtime(&self, name: &'static str) -> TokenStream {
        self.item(RUNTIME, name, false)
    }

    /// An item that `mod.rs` exports.
    pub(super) fn sibling(&self, name: &'static str) -> TokenStream {
        self.item("super", name, false)
    }

    /// An item that the runtime keeps for generated code.
    pub(super) fn private(&self, name: &'static str) -> TokenStream {
        self.item("mcp_gen_runtime::__private", name, false)
    }

    fn item(&self, parent: &'static str, name: &'static str, is_prelude: bool) -> TokenStream {
        let is_foreign = self.site == Site::Stub && parent != RUNTIME && !is_prelude;
        if self.is_taken(name) || is_foreign {
            let (parent, name) = (tokens_of(parent), tokens_of(name));
            return quote!(#parent::#name);
        }
        if !is_prelude {
            self.imports
                .borrow_mut()
                .entry(parent)
                .or_default()
                .insert(name);
        }
        tokens_of(name)
    }

    /// Notes that the code needs a feature of the runtime.
    pub(super) fn require(&self, feature: &'static str) {
        self.features.borrow_mut().insert(feature);
    }

    pub(super) fn features(&self) -> BTreeSet<&'static str> {
        self.features.borrow().clone()
    }

    /// Adds items that stand together, with a blank line before them.
    pub(super) fn push(&mut self, items: TokenStream) {
        if !items.is_empty() {
            self.paragraphs.push(print::items(items));
        }
    }

    /// Adds items ahead of all others.
    pub(super) fn push_first(&mut self, items: TokenStream) {
        if !items.is_empty() {
            self.paragraphs.insert(0, print::items(items));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.paragraphs.is_empty()
    }

    pub(super) fn name(&self) -> &'static str {
        self.file_name.trim_end_matches(".rs")
    }

    pub(super) fn file(&self, header: &str, attributes: &TokenStream) -> File {
        let summary = format!(" {}", self.summary);
        // rustfmt lays code out differently from prettyplease, and would make the file stale.
        let attributes = [
            quote!(#![doc = #summary]),
            quote!(#![cfg_attr(rustfmt, rustfmt::skip)] #attributes),
        ];
        let (contents, origins) =
            Origin::take_marks(&self.text(header, attributes.map(print::items).into()));
        File {
            name: self.file_name,
            contents: contents.into(),
            origins,
        }
    }

    /// The file without inner attributes, which `include!` refuses.
    pub(super) fn includable(&self, header: &str) -> String {
        Origin::take_marks(&self.text(header, Vec::new())).0
    }

    fn text(&self, header: &str, attributes: Vec<String>) -> String {
        let mut paragraphs = vec![format!("// {header}\n")];
        paragraphs.extend(attributes);
        paragraphs.extend(
            ["std", RUNTIME, "super"]
                .into_iter()
                .filter_map(|root| self.imports_from(root)),
        );
        let all = paragraphs.iter().chain(&self.paragraphs);
        Vec::from_iter(all.map(String::as_str)).join("\n")
    }

    pub(super) fn imports_from(&self, root: &str) -> Option<String> {
        let imports = self.imports.borrow();
        let mut groups: Vec<_> = imports
            .iter()
            .filter(|(parent, _)| parent.starts_with(root))
            .collect();
        // As rustfmt sorts them: a module's own items come after its submodules'.
        groups.sort_by_key(|(parent, names)| match (names.first(), names.len()) {
            (Some(name), 1) => format!("{parent}::{name}"),
            _ => format!("{parent}::{{"),
        });
        let lines = groups.into_iter().map(|(parent, names)| {
            let (parent, names) = (tokens_of(parent), names.iter().map(|name| tokens_of(name)));
            quote!(use #parent::{#(#names),*};)
        });
        let lines: TokenStream = lines.collect();
        (!lines.is_empty()).then(|| print::items(lines))
    }
}

pub(super) fn is_in_prelude(name: &str) -> bool {
    PRELUDE.iter().any(|path| last_name(path) == name)
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// One of this crate's own paths, as tokens.
pub(super) fn tokens_of(path: &str) -> TokenStream {
    let segments = path
        .split("::")
        .map(|segment| Ident::new(segment, Span::call_site()));
    quote!(#(#segments)::*)
}
