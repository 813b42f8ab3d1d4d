//! The entries of `errors`, and getting a method's error through `?`.

use heck::ToSnakeCase;
use indexmap::{IndexMap, IndexSet};

use super::attributes;
use super::index::{Index, Item};
use super::resolve::Scope;
use super::threads::{Sharing, sharing};
use super::ty::{STRING, Ty, UNIT};
use crate::unique;
use crate::yaml::Node;

const NOT_FOUND: &str = "not_found";
const NOT_TEXT: &str = "not_text";
const MALFORMED: &str = "malformed";

#[derive(Default)]
pub(super) struct Failures {
    entries: IndexMap<String, Node>,
    declared_enums: IndexSet<String>,
}

impl Failures {
    /// The current size, for [`undo`](Self::undo) to go back to.
    pub(super) fn mark(&self) -> (usize, usize) {
        (self.entries.len(), self.declared_enums.len())
    }

    pub(super) fn undo(&mut self, (entries, enums): (usize, usize)) {
        self.entries.truncate(entries);
        self.declared_enums.truncate(enums);
    }

    pub(super) fn into_entries(self) -> Vec<(String, Node)> {
        self.entries.into_iter().collect()
    }

    /// What follows an `Option` to unwrap it.
    pub(super) fn unwrap_option(&mut self) -> &'static str {
        let entry = entry("Nothing was found.", Some("notFound"), None);
        self.entries.insert(NOT_FOUND.to_owned(), entry);
        ".ok_or(Failure::NotFound)?"
    }

    /// The text that an expression's `Vec<u8>` holds.
    pub(super) fn decode(&mut self, bytes: &str) -> String {
        let entry = entry(
            "The call ran, but its result is not UTF-8 text.",
            None,
            None,
        );
        self.entries.insert(NOT_TEXT.to_owned(), entry);
        format!("String::from_utf8({bytes}).map_err(|_| Failure::NotText)?")
    }

    /// The value of the type at `path` that an expression's text spells.
    pub(super) fn parse(&mut self, text: &str, path: &str) -> String {
        let entry = entry(
            "An argument's text is not of its type.",
            Some("invalid"),
            None,
        );
        self.entries.insert(MALFORMED.to_owned(), entry);
        format!("{text}.parse::<{path}>().map_err(|_| Failure::Malformed)?")
    }

    /// What follows a `Result` to unwrap it. `?` alone needs an error that is `Error + Send + Sync`, or text.
    pub(super) fn unwrap_result(&mut self, index: &Index, error: Option<&Ty>) -> &'static str {
        const AS_TEXT: &str = ".map_err(|error| error.to_string())?";
        const AS_DEBUG: &str = ".map_err(|error| format!(\"{error:?}\"))?";
        const UNEXPLAINED: &str = ".map_err(|_| \"the method failed\")?";
        match error {
            Some(error @ Ty::Local { path, .. })
                if index.implements(path, "Error") || index.implements(path, "Snafu") =>
            {
                if sharing(index, error) != Sharing::Shared
                    || index.item(path).is_some_and(Item::has_lifetime)
                {
                    return AS_TEXT;
                }
                self.declare(index, path);
                "?"
            }
            Some(Ty::Local { path, .. }) if index.implements(path, "Display") => AS_TEXT,
            Some(Ty::Local { path, .. }) if index.implements(path, "Debug") => AS_DEBUG,
            Some(error) if matches!(error, Ty::Local { .. }) || *error == UNIT => UNEXPLAINED,
            Some(Ty::Pointer { target, .. }) if matches!(&**target, Ty::Bound(name, _) if name.ends_with("Sync")) => {
                "?"
            }
            Some(Ty::Pointer { .. } | Ty::Reference(_)) => AS_TEXT,
            // Of an error that another crate defines, no more than `Debug` is certain.
            Some(Ty::Unknown(name)) if index.is_dependency() && !name.ends_with("io::Error") => {
                AS_DEBUG
            }
            Some(Ty::Bound(name, _)) if name.contains("Display") => AS_TEXT,
            None | Some(Ty::Unknown(_)) => "?",
            Some(error) if *error == STRING => "?",
            Some(_) => AS_DEBUG,
        }
    }

    /// Declares each variant that holds plain data. One that wraps another error is a fault, and stays internal.
    fn declare(&mut self, index: &Index, path: &str) {
        let (Some(item), Some(scope)) = (index.item(path), Scope::inside(index, path, &[])) else {
            return;
        };
        let syn::Item::Enum(body) = &item.syntax else {
            return;
        };
        if !index.is_visible(path) || !self.declared_enums.insert(path.to_owned()) {
            return;
        }
        let is_plain = |field: &syn::Field| match scope.ty(&field.ty) {
            Ty::Local { path, .. } => !index.implements(&path, "Error"),
            ty => matches!(ty, Ty::BuiltIn { .. } | Ty::Like { .. }),
        };
        for variant in
            body.variants
                .iter()
                .filter(|variant| attributes::conditions(&variant.attrs).is_empty())
                .filter(|variant| {
                    variant.fields.iter().all(|field| {
                        is_plain(field) && attributes::conditions(&field.attrs).is_empty()
                    })
                })
        {
            let words = variant.ident.to_string().to_snake_case();
            if [
                "internal", "poison", "unknown", "other", "database", "corrupt",
            ]
            .iter()
            .any(|word| words.contains(word))
            {
                continue;
            }
            // A description is a template, in which a brace could begin code.
            let texts = [
                attributes::error_message(&variant.attrs),
                attributes::docs(&variant.attrs),
            ];
            let text = texts
                .into_iter()
                .flatten()
                .find(|text| !text.contains('{') && !text.trim().is_empty());
            let description = text.unwrap_or_else(|| attributes::sentence(&words));
            let fields = if matches!(variant.fields, syn::Fields::Unit) {
                ""
            } else {
                " { .. }"
            };
            let when = format!("{}::{}{fields}", index.public_path(path), variant.ident);
            let is_missing = ["not_found", "no_such"]
                .iter()
                .any(|sign| words.contains(sign));
            let wanted = if [NOT_FOUND, NOT_TEXT, MALFORMED].contains(&words.as_str()) {
                format!("{}_{words}", body.ident.to_string().to_snake_case())
            } else {
                words
            };
            let name = unique(&wanted, |name| self.entries.contains_key(name));
            let kind = is_missing.then_some("notFound");
            self.entries
                .insert(name, entry(&description, kind, Some(&when)));
        }
    }
}

fn entry(description: &str, kind: Option<&str>, when: Option<&str>) -> Node {
    let keys = [
        ("description", Some(description)),
        ("kind", kind),
        ("when", when),
    ];
    Node::Block(
        keys.into_iter()
            .filter_map(|(key, text)| Some((key.to_owned(), text?.into())))
            .collect(),
    )
}
