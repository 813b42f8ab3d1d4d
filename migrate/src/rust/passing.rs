//! From an owned argument to the type that a parameter has.

use super::builder::ToolBuilder;
use super::generics::SERDE;
use super::ty::{ANY, BASE64, SHARED_BYTES, STRING, Ty};

impl ToolBuilder<'_> {
    /// The owned type that an argument arrives as, and the expression that makes a `ty` of it.
    pub(super) fn passing(&self, ty: Ty, name: &str) -> (Ty, String) {
        let texts = format!("{name}.iter().map(String::as_str).collect::<Vec<_>>()");
        match ty {
            Ty::Reference(target) if matches!(*target, Ty::Unsized(_)) && target.is_bytes() => {
                match self.binary {
                    true => (BASE64, format!("{name}.as_slice()")),
                    false => (STRING, format!("{name}.as_bytes()")),
                }
            }
            Ty::Reference(target) => match owner(*target) {
                list if list == Ty::vec(text()) => (Ty::vec(STRING), format!("&{texts}")),
                target => {
                    let (owned, value) = self.passing(target, name);
                    (owned, format!("&{value}"))
                }
            },
            Ty::Option(inner) => {
                let (owned, value) = self.passing((*inner).clone(), "value");
                let argument = match *inner {
                    _ if value == "value" => name.to_owned(),
                    Ty::Reference(target) if value == "&value" => match *target {
                        Ty::Unsized(_) => format!("{name}.as_deref()"),
                        _ => format!("{name}.as_ref()"),
                    },
                    Ty::Reference(_) if !value.starts_with('&') => {
                        format!("{name}.as_ref().map(|value| {value})")
                    }
                    // What is made inside the closure cannot be lent out of it.
                    _ if value.contains('&') || value.contains(".iter()") => {
                        return (Ty::Option(inner), name.to_owned());
                    }
                    _ => format!("{name}.map(|value| {value})"),
                };
                (Ty::Option(Box::new(owned)), argument)
            }
            Ty::Bound(bound, argument) => self
                .meeting(&bound, &argument, name)
                .unwrap_or_else(|| (Ty::Bound(bound, argument), name.to_owned())),
            list if list == Ty::vec(text()) => (Ty::vec(STRING), texts),
            bytes if bytes.is_bytes() => self.bytes(name),
            Ty::Pointer { target, .. } => {
                let (owned, value) = self.passing(owner(*target), name);
                (owned, format!("{value}.into()"))
            }
            ty => match (self.source_of(&ty, name), &ty) {
                (Some((owned, value)), Ty::Local { path, .. }) if self.index.is_visible(path) => (
                    owned,
                    format!("{}::from({value})", self.index.public_path(path)),
                ),
                (Some((owned, value)), Ty::Unknown(_)) => (owned, format!("{value}.into()")),
                _ => (ty, name.to_owned()),
            },
        }
    }

    /// An argument that has the trait `bound<argument>`.
    fn meeting(&self, bound: &str, argument: &Ty, name: &str) -> Option<(Ty, String)> {
        let as_it_is = |ty: Ty| Some((ty, name.to_owned()));
        match (bound, argument.clone()) {
            (SERDE, _) => as_it_is(ANY),
            ("ToString" | "Display", _) => as_it_is(STRING),
            ("AsRef", bytes @ Ty::Unsized(_)) if bytes.is_bytes() => as_it_is(self.bytes(name).0),
            ("AsRef" | "Borrow", Ty::Unsized(owner)) => Some(self.passing(*owner, name)),
            ("Into", Ty::Pointer { target, .. }) => Some(self.passing(owner(*target), name)),
            ("Into", borrowed) if borrowed == text() => Some((STRING, format!("{name}.as_str()"))),
            ("Into", Ty::Option(inner)) if matches!(*inner, Ty::Pointer { .. }) => None,
            ("Into", ty) => self
                .source_of(&ty, name)
                .or_else(|| Some(self.passing(ty, name))),
            ("Borrow", ty) => Some(self.passing(ty, name)),
            ("IntoIterator", item) if item == text() => Some((
                Ty::vec(STRING),
                format!("{name}.iter().map(String::as_str)"),
            )),
            ("IntoIterator", item) => match self.passing(item.clone(), "item") {
                (owned, value) if value == "item" => as_it_is(Ty::vec(owned)),
                (owned, value)
                    if value == "&item" && item == Ty::Reference(Box::new(owned.clone())) =>
                {
                    Some((Ty::vec(owned), format!("&{name}")))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The bytes or the text that `From` makes a type of, if serde cannot read that type.
    fn source_of(&self, ty: &Ty, name: &str) -> Option<(Ty, String)> {
        match ty {
            Ty::Unknown(path) if path == SHARED_BYTES => Some(self.bytes(name)),
            Ty::Local { path, .. } if self.index.has_serde(path, "Deserialize") => None,
            Ty::Local { path, .. } if self.index.implements(path, "From<Vec<u8>>") => {
                Some(self.bytes(name))
            }
            Ty::Local { path, .. } if self.index.implements(path, "From<String>") => {
                Some((STRING, name.to_owned()))
            }
            _ => None,
        }
    }

    /// An argument that gives a `Vec<u8>`.
    fn bytes(&self, name: &str) -> (Ty, String) {
        match self.binary {
            true => (BASE64, name.to_owned()),
            false => (STRING, format!("{name}.into_bytes()")),
        }
    }
}

fn text() -> Ty {
    Ty::Reference(Box::new(Ty::Unsized(Box::new(STRING))))
}

fn owner(ty: Ty) -> Ty {
    match ty {
        Ty::Unsized(owner) => *owner,
        ty => ty,
    }
}
