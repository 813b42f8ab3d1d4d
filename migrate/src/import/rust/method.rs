//! From one method to a tool, with the `call` that borrows, awaits and unwraps.

use heck::ToSnakeCase;
use syn::ext::IdentExt;
use syn::{FnArg, Pat, ReceiverKind, ReturnType};

use super::describe::{Types, Way};
use super::failures::Failures;
use super::index::{Index, Method};
use super::resolve::{Scope, written};
use super::ty::{STRING, Ty, UNIT};
use crate::import::definition::{Definition, Field};
use crate::import::unique;
use crate::import::yaml::Node;

/// The names that a `call` has before any field's.
pub(super) const IN_SCOPE: [&str; 3] = ["ctx", "input", "stream"];

pub(super) struct Exposer<'i> {
    pub(super) index: &'i Index,
    pub(super) service: &'i str,
    pub(super) types: Types<'i>,
    pub(super) failures: Failures,
}

impl Exposer<'_> {
    /// The tool, or why there can be none; the design is then as it was.
    pub(super) fn tool(&mut self, method: &Method<'_>) -> Result<Node, String> {
        let before = (self.types.clone(), self.failures.clone());
        self.try_tool(method)
            .inspect_err(|_| (self.types, self.failures) = before)
    }

    fn try_tool(&mut self, method: &Method<'_>) -> Result<Node, String> {
        let signature = method.signature;
        check_receiver(signature)?;
        let mut scope = Scope::new(self.index, method.module);
        scope.define(
            "Self",
            Ty::Local {
                path: method.owner.to_owned(),
                arguments: Vec::new(),
            },
        );
        scope.define_parameters(&signature.generics);
        let (fields, arguments) = self.parameters(signature, &scope)?;

        let mut call = format!(
            "{}.{}({})",
            self.service,
            signature.ident,
            arguments.join(", ")
        );
        call.extend(signature.asyncness.map(|_| ".await"));
        let returned = match &signature.output {
            ReturnType::Type(_, ty) => scope.ty(ty),
            ReturnType::Default => UNIT,
        };
        let name = method.name();
        let result = self
            .result(returned, &mut call, &name)
            .map_err(|reason| format!("its result cannot be sent: {reason}"))?;

        let description = method.docs.clone().unwrap_or_else(|| sentence(&name));
        let mut keys = vec![("description", Some(description.as_str().into()))];
        keys.extend(
            (!fields.is_empty()).then(|| ("input", Definition::closed(fields).to_operand())),
        );
        keys.extend(result.map(|(key, definition)| (key, definition.to_operand())));
        keys.push(("call", Some(call.as_str().into())));
        Ok(Node::Block(
            keys.into_iter()
                .filter_map(|(key, node)| Some((key.to_owned(), node?)))
                .collect(),
        ))
    }

    /// The fields of the input, and the expression that passes each.
    fn parameters(
        &mut self,
        signature: &syn::Signature,
        scope: &Scope<'_>,
    ) -> Result<(Vec<Field>, Vec<String>), String> {
        let (mut fields, mut arguments) = (Vec::<Field>::new(), Vec::new());
        for parameter in &signature.inputs {
            let FnArg::Typed(parameter) = parameter else {
                continue;
            };
            let wanted = match &*parameter.pat {
                Pat::Ident(binding) => binding
                    .ident
                    .unraw()
                    .to_string()
                    .trim_start_matches('_')
                    .to_owned(),
                _ => "argument".to_owned(),
            };
            let name = unique(&wanted, |name| {
                name.is_empty() || fields.iter().any(|field| field.name == name)
            });
            let is_free = !IN_SCOPE.contains(&name.as_str())
                && name != self.service
                && name == name.to_snake_case();
            let plain = [name.clone(), format!("r#{name}")]
                .into_iter()
                .find(|text| text != "gen" && syn::parse_str::<syn::Ident>(text).is_ok());
            let plain = plain.filter(|_| is_free && name.is_ascii());
            let binding = plain
                .clone()
                .unwrap_or_else(|| format!("argument_{}", fields.len() + 1));

            let (owned, argument) = passing(scope.ty(&parameter.ty), &binding);
            let (owned, optional) = match owned {
                Ty::Option(inner) => (*inner, true),
                owned => (owned, false),
            };
            let definition = self.types.exact(&owned, Way::Deserialize);
            let mut definition = definition.map_err(|reason| {
                format!("its parameter `{name}` cannot be read from JSON: {reason}")
            })?;
            if plain.is_none() {
                definition.set("rustName", binding);
            }
            fields.push(Field::new(&name, optional, definition));
            arguments.push(argument);
        }
        Ok((fields, arguments))
    }

    /// Unwraps the value of `call` until it is owned data, and gives the key that describes that.
    fn result(
        &mut self,
        mut ty: Ty,
        call: &mut String,
        tool: &str,
    ) -> Result<Option<(&'static str, Definition)>, String> {
        loop {
            let (suffix, inner) = match ty {
                Ty::Result(value, error) => (
                    self.failures.unwrap_result(self.index, error.as_deref()),
                    *value,
                ),
                Ty::Option(inner) => (self.failures.unwrap_option(), *inner),
                Ty::Bound(name, output) if name == "Future" => (".await", *output),
                Ty::Bound(name, item) if name == "Stream" => {
                    *call = format!("stream.send_all({call}).await?");
                    return Ok(Some((
                        "stream",
                        self.types.expression(&item, &format!("{tool} item"))?,
                    )));
                }
                Ty::Bound(name, item) if name.ends_with("Iterator") && name != "IntoIterator" => {
                    let (copy, item) = self.owning(*item)?;
                    *call += copy;
                    (".collect::<Vec<_>>()", Ty::vec(item))
                }
                Ty::Sequence { rust: "Vec", item } if matches!(*item, Ty::Reference(_)) => {
                    (".into_iter()", Ty::Bound("Iterator".to_owned(), item))
                }
                Ty::Reference(target) => match *target {
                    Ty::Unsized(owner) => (".to_owned()", *owner),
                    target => (".to_owned()", self.cloneable(target)?),
                },
                Ty::Pointer { rust, target } => match (rust.rsplit("::").next(), *target) {
                    (_, iterator @ Ty::Bound(..)) => ("", iterator),
                    (Some("Cow"), Ty::Unsized(owner)) => (".into_owned()", *owner),
                    (Some("Box"), target) if !matches!(target, Ty::Unsized(_)) => {
                        call.insert(0, '*');
                        return self.output(&target, tool);
                    }
                    (_, target) => (".as_ref()", Ty::Reference(Box::new(target))),
                },
                ty => return self.output(&ty, tool),
            };
            *call += suffix;
            ty = inner;
        }
    }

    fn output(
        &mut self,
        ty: &Ty,
        tool: &str,
    ) -> Result<Option<(&'static str, Definition)>, String> {
        Ok(match ty {
            _ if *ty == UNIT => None,
            _ if *ty == STRING => Some(("output", Definition::named("text"))),
            _ => Some((
                "output",
                self.types.expression(ty, &format!("{tool} result"))?,
            )),
        })
    }

    /// The adapter that makes an iterator's items owned, and their type then.
    fn owning(&self, item: Ty) -> Result<(&'static str, Ty), String> {
        let Ty::Reference(target) = item else {
            return Ok(("", item));
        };
        Ok(match *target {
            Ty::Unsized(owner) => (".map(ToOwned::to_owned)", *owner),
            target => (".cloned()", self.cloneable(target)?),
        })
    }

    fn cloneable(&self, ty: Ty) -> Result<Ty, String> {
        match &ty {
            Ty::Local { path, .. } if !self.index.implements(path, "Clone") => Err(format!(
                "it borrows a `{}`, which is not `Clone`",
                ty.short()
            )),
            _ => Ok(ty),
        }
    }
}

fn check_receiver(signature: &syn::Signature) -> Result<(), String> {
    let reason = match signature.receiver().map(|receiver| &receiver.kind) {
        _ if matches!(signature.safety, syn::Safety::Unsafe(_)) => "it is unsafe".to_owned(),
        Some(ReceiverKind::Reference(_, _, None)) => return Ok(()),
        Some(ReceiverKind::Reference(..)) => {
            "it takes `&mut self`, and a server shares its service between calls; hold that in a `Mutex`, and write this tool's `call` by hand".to_owned()
        }
        Some(ReceiverKind::Typed(_, ty)) => format!("it takes `self: {}`, not `&self`", written(ty)),
        Some(_) => "it consumes `self`".to_owned(),
        None => "it has no `self`".to_owned(),
    };
    Err(reason)
}

/// The owned type that an argument arrives as, and the expression that makes a `ty` of it.
fn passing(ty: Ty, name: &str) -> (Ty, String) {
    let text = Ty::Reference(Box::new(Ty::Unsized(Box::new(STRING))));
    let texts = format!("{name}.iter().map(String::as_str).collect::<Vec<_>>()");
    let owner = |ty: Ty| match ty {
        Ty::Unsized(owner) => *owner,
        ty => ty,
    };
    match ty {
        Ty::Reference(target) => match owner(*target) {
            list if list == Ty::vec(text) => (Ty::vec(STRING), format!("&{texts}")),
            bound @ Ty::Bound(..) => (passing(bound, name).0, format!("&{name}")),
            target => (target, format!("&{name}")),
        },
        Ty::Option(inner) => match *inner {
            Ty::Reference(target) => {
                let borrow = if matches!(*target, Ty::Unsized(_)) {
                    "as_deref"
                } else {
                    "as_ref"
                };
                (
                    Ty::Option(Box::new(owner(*target))),
                    format!("{name}.{borrow}()"),
                )
            }
            bound @ Ty::Bound(..) => (
                Ty::Option(Box::new(passing(bound, name).0)),
                name.to_owned(),
            ),
            inner => (Ty::Option(Box::new(inner)), name.to_owned()),
        },
        Ty::Bound(bound, argument) => match (bound.as_str(), *argument) {
            ("Into" | "AsRef" | "Borrow", argument) => (owner(argument), name.to_owned()),
            ("ToString" | "Display", _) => (STRING, name.to_owned()),
            ("IntoIterator", item) if item == text => (
                Ty::vec(STRING),
                format!("{name}.iter().map(String::as_str)"),
            ),
            ("IntoIterator", item @ Ty::Bound(..)) => {
                (Ty::vec(passing(item, name).0), name.to_owned())
            }
            ("IntoIterator", item) => (Ty::vec(item), name.to_owned()),
            (_, argument) => (Ty::Bound(bound, Box::new(argument)), name.to_owned()),
        },
        list if list == Ty::vec(text) => (Ty::vec(STRING), texts),
        Ty::Pointer { target, .. } => (owner(*target), format!("{name}.into()")),
        ty => (ty, name.to_owned()),
    }
}

/// `Find all.` for `find_all`.
pub(super) fn sentence(name: &str) -> String {
    let words = name.replace('_', " ");
    let mut letters = words.trim().chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .chain(['.'])
        .collect()
}
