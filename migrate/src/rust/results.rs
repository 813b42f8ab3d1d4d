//! From what a method returns to owned data that serde can write.

use super::builder::ToolBuilder;
use super::generics::SERDE;
use super::resolve::Scope;
use super::ty::{ANY, BASE64, SHARED_BYTES, STRING, Ty, UNIT};
use crate::definition::Definition;

/// A method with one of these words in its name looks something up, so its `None` is `not_found`.
/// Any other `None` may be a success, such as the old value that `insert` gives, and is sent as `null`.
const LOOKUPS: [&str; 8] = [
    "get", "find", "lookup", "load", "read", "fetch", "by", "peek",
];

/// An iterator may yield iterators of its own kind for ever.
const DEEPEST: usize = 16;

/// A Rust expression, and its type.
type Value = (String, Ty);

impl ToolBuilder<'_> {
    /// Unwraps the value of `call` until it is owned data, and gives the key that describes that.
    pub(super) fn result(
        &mut self,
        mut ty: Ty,
        call: &mut String,
        tool: &str,
    ) -> Result<Option<(&'static str, Definition)>, String> {
        let has = |words: &[&str]| tool.split('_').any(|word| words.contains(&word));
        let is_lookup = has(&LOOKUPS) && !has(&["and", "or"]);
        loop {
            let (suffix, inner) = match ty {
                Ty::Result(value, error) => (
                    self.failures.unwrap_result(self.index, error.as_deref()),
                    *value,
                ),
                Ty::Option(inner) if is_lookup => (self.failures.unwrap_option(), *inner),
                Ty::Bound(name, output) if name == "Future" => (".await", *output),
                Ty::Bound(name, item) if name == "Stream" => {
                    let (send, item) = match *item {
                        Ty::Result(item, error) => {
                            self.failures.unwrap_result(self.index, error.as_deref());
                            ("try_send_all", *item)
                        }
                        item => ("send_all", item),
                    };
                    *call = format!("stream.{send}({call}).await?");
                    let item = self.types.expression(&item, &format!("{tool} item"))?;
                    return Ok(Some(("stream", item)));
                }
                _ => break,
            };
            *call += suffix;
            ty = inner;
        }
        (*call, ty) = self.owned(call, ty, 0)?;
        Ok(match ty {
            ty if ty == UNIT => None,
            ty if ty == STRING => Some(("output", Definition::named("text"))),
            ty => Some((
                "output",
                self.types.expression(&ty, &format!("{tool} result"))?,
            )),
        })
    }

    fn owned(&mut self, value: &str, ty: Ty, depth: usize) -> Result<Value, String> {
        if depth > DEEPEST {
            return Err(format!("`{}` nests too deeply", ty.short()));
        }
        if let Some(bytes) = self.as_bytes(value, &ty) {
            return Ok(match self.binary {
                true => (bytes, BASE64),
                false => (self.failures.decode(&bytes), STRING),
            });
        }
        let then = |suffix: &str| format!("{value}{suffix}");
        let (value, ty) = match ty {
            Ty::Result(inner, error) => (
                then(self.failures.unwrap_result(self.index, error.as_deref())),
                *inner,
            ),
            Ty::Option(inner) => {
                let (some, inner) = self.owned("value", *inner, depth + 1)?;
                let value = match some.as_str() {
                    "value" => value.to_owned(),
                    _ => format!(
                        "match {value} {{\n    Some(value) => Some({}),\n    None => None,\n}}",
                        indented(&some)
                    ),
                };
                return Ok((value, Ty::Option(Box::new(inner))));
            }
            Ty::Tuple(parts) => return self.tuple(value, parts, depth),
            Ty::Bound(name, _) if name == SERDE => {
                return Ok((
                    format!("mcp_gen_runtime::serde_json::to_value({value})?"),
                    ANY,
                ));
            }
            Ty::Bound(name, item) if name.ends_with("Iterator") => {
                return self.list(value, *item, false, depth);
            }
            Ty::Sequence { rust: "Vec", item } => return self.list(value, *item, true, depth),
            Ty::Reference(target) => match *target {
                Ty::Unsized(owner) => (then(".to_owned()"), *owner),
                Ty::Local { path, .. } if !self.index.implements(&path, "Clone") => {
                    let name = path.rsplit("::").next().unwrap_or_default();
                    return Err(format!("it borrows a `{name}`, which is not `Clone`"));
                }
                target => (then(".to_owned()"), target),
            },
            Ty::Pointer { rust, target } => match (rust.rsplit("::").next(), *target) {
                (_, iterator @ Ty::Bound(..)) => (then(""), iterator),
                (Some("Cow"), Ty::Unsized(owner)) => (then(".into_owned()"), *owner),
                (Some("Box"), target) if !matches!(target, Ty::Unsized(_)) => {
                    (format!("(*{value})"), target)
                }
                (_, target) => (then(".as_ref()"), Ty::Reference(Box::new(target))),
            },
            Ty::Local { ref path, .. } if !self.index.has_serde(path, "Serialize") => {
                match self.item_of(&ty) {
                    Some(item) => return self.list(value, item, false, depth),
                    None if self.index.implements(path, "Display")
                        && !self.index.implements(path, "Error") =>
                    {
                        (then(".to_string()"), STRING)
                    }
                    None => return Ok((then(""), ty)),
                }
            }
            ty => return Ok((then(""), ty)),
        };
        self.owned(&value, ty, depth + 1)
    }

    /// The expression that gives a `Vec<u8>`, for a type that is nothing but bytes.
    fn as_bytes(&self, value: &str, ty: &Ty) -> Option<String> {
        match ty {
            Ty::Unknown(path) if path == SHARED_BYTES => Some(format!("{value}.to_vec()")),
            Ty::Local { path, .. } => (self.index.implements(path, "AsRef<[u8]>")
                && !self.index.has_serde(path, "Serialize"))
            .then(|| format!("AsRef::<[u8]>::as_ref(&{value}).to_vec()")),
            Ty::Reference(target) if matches!(**target, Ty::Local { .. }) => {
                self.as_bytes(value, target)
            }
            ty => ty.is_bytes().then(|| value.to_owned()),
        }
    }

    /// What one of the crate's own iterators yields. One that may never end, such as a subscription, gives none.
    fn item_of(&self, ty: &Ty) -> Option<Ty> {
        let Ty::Local { path, .. } = ty else {
            return None;
        };
        let ends = ["DoubleEndedIterator", "ExactSizeIterator"]
            .iter()
            .any(|name| self.index.implements(path, name));
        let mut blocks = self.index.impls_for(path, "Iterator");
        let scope =
            blocks.find_map(|(module, block)| Scope::of_impl(self.index, module, block, ty))?;
        scope
            .defined("Self::Item")
            .filter(|_| ends || ty.short().contains("Iter"))
            .cloned()
    }

    fn list(&mut self, value: &str, item: Ty, is_vec: bool, depth: usize) -> Result<Value, String> {
        let (each, item) = self.owned("item", item, depth + 1)?;
        let value = match each.as_str() {
            "item" if is_vec => value.to_owned(),
            "item" => format!("Vec::from_iter({value})"),
            _ if !each.contains('?') => {
                format!("IntoIterator::into_iter({value}).map(|item| {each}).collect::<Vec<_>>()")
            }
            _ => format!(
                "IntoIterator::into_iter({value})\n    .map(|item| Ok({}))\n    .collect::<Result<Vec<_>, mcp_gen_runtime::Error>>()?",
                indented(&each)
            ),
        };
        Ok((value, Ty::vec(item)))
    }

    fn tuple(&mut self, value: &str, parts: Vec<Ty>, depth: usize) -> Result<Value, String> {
        let names: Vec<_> = (1..=parts.len())
            .map(|place| format!("part{place}"))
            .collect();
        let each = names
            .iter()
            .zip(parts)
            .map(|(name, part)| self.owned(name, part, depth + 1));
        let (values, types): (Vec<_>, Vec<_>) = each.collect::<Result<_, _>>()?;
        let value = match values == names {
            true => value.to_owned(),
            false => format!(
                "match {value} {{\n    ({},) => ({},),\n}}",
                names.join(", "),
                indented(&values.join(", "))
            ),
        };
        Ok((value, Ty::Tuple(types)))
    }
}

fn indented(code: &str) -> String {
    code.replace('\n', "\n    ")
}
