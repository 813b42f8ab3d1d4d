//! From what a method returns to owned data that serde can write.

use super::builder::ToolBuilder;
use super::generics::{SERDE, lacks};
use super::resolve::Scope;
use super::ty::{ANY, BASE64, SHARED_BYTES, STRING, Ty, UNIT};
use crate::definition::Definition;

/// A method with one of these words in its name looks something up, so its `None` is `not_found`.
/// Any other `None` may be a success, such as the old value that `insert` gives, and is sent as `null`.
const LOOKUPS: [&str; 8] = [
    "get", "find", "lookup", "load", "read", "fetch", "by", "peek",
];

/// A `&mut self` method whose name ends in one of these is worth calling even if its result cannot be sent.
const WRITES: [&str; 5] = ["insert", "add", "create", "extend", "push"];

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
        is_mutating: bool,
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
        let without_result = match &ty {
            _ if !is_mutating || !WRITES.iter().any(|word| tool.ends_with(word)) => None,
            Ty::Local { .. } => Some((format!("_ = {call};"), None)),
            Ty::Option(inner) if matches!(**inner, Ty::Local { .. }) => Some((
                format!("{call}.is_some()"),
                Some(Definition::named("boolean")),
            )),
            _ => None,
        };
        let (types, failures) = (self.types.mark(), self.failures.mark());
        let (value, output) = match (self.output(call, ty, tool), without_result) {
            (Err(reason), Some(without_result)) => {
                self.types.undo(types);
                self.failures.undo(failures);
                let note = format!("`{tool}` does not send its result: {reason}");
                self.types.notes.push(note);
                without_result
            }
            (described, _) => described?,
        };
        *call = value;
        Ok(output.map(|definition| ("output", definition)))
    }

    /// The expression that gives owned data, and that data's definition unless it is `()`.
    fn output(
        &mut self,
        value: &str,
        ty: Ty,
        tool: &str,
    ) -> Result<(String, Option<Definition>), String> {
        let (value, ty) = self.owned(value, ty, 0)?;
        let output = match ty {
            ty if ty == UNIT => None,
            ty if ty == STRING => Some(Definition::named("text")),
            ty => Some(self.types.expression(&ty, &format!("{tool} result"))?),
        };
        Ok((value, output))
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
                    _ if !some.contains('?') => format!("{value}.map(|value| {some})"),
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
                target if lacks(self.index, &target, "Clone") => {
                    let name = target.short();
                    return Err(format!("it borrows a `{name}`, which is not `Clone`"));
                }
                Ty::Unsized(owner) => (then(".to_owned()"), *owner),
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
        let (values, types): (Vec<String>, Vec<Ty>) = each.collect::<Result<_, _>>()?;
        // In a tuple, serde would write bytes as numbers.
        let is_list = !types.is_empty() && types.iter().all(|ty| *ty == BASE64);
        let is_changed = values != names;
        let (names, values) = (names.join(", "), indented(&values.join(", ")));
        let (made, ty) = match is_list {
            true => (format!("vec![{values}]"), Ty::vec(BASE64)),
            false if is_changed => (format!("({values},)"), Ty::Tuple(types)),
            false => return Ok((value.to_owned(), Ty::Tuple(types))),
        };
        // Clippy asks for a `let`, but only a `match` keeps the lock that a call's parts borrow from.
        let value = match value.contains(".lock()") {
            true => format!("match {value} {{\n    ({names},) => {made},\n}}"),
            false => format!(
                "{{\n    let ({names},) = {};\n    {made}\n}}",
                indented(value)
            ),
        };
        Ok((value, ty))
    }
}

fn indented(code: &str) -> String {
    code.replace('\n', "\n    ")
}
