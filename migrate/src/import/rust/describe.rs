//! From a Rust type to its definition in a design.

use std::collections::HashSet;

use mcp_gen_dsl::model::Json;

use super::attributes::{self, Serde};
use super::index::Index;
use super::resolve::Scope;
use super::ty::Ty;
use crate::import::definition::{Definition, Form};
use crate::import::yaml::Node;
use crate::import::{type_name, unique};
use crate::json::object;

/// Types within types, deeper than this, are refused: a generic one may expand for ever.
const DEEPEST: usize = 32;

/// The error is why the type cannot cross the wire.
pub(super) type Described = Result<Definition, String>;

/// The trait that lets a value cross the wire one way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Deserialize,
    Serialize,
}

/// The entries of `types`.
#[derive(Clone)]
pub(super) struct Types<'i> {
    pub(super) index: &'i Index,
    entries: Vec<Entry>,
    /// Each parameter and result, with the way that it goes.
    uses: Vec<(Way, Definition)>,
    depth: usize,
}

#[derive(Clone)]
struct Entry {
    name: String,
    ty: Ty,
    definition: Definition,
    /// Whether generated code names the Rust type, and does not only check its schema.
    is_used: bool,
}

impl<'i> Types<'i> {
    pub(super) fn new(index: &'i Index) -> Self {
        Self {
            index,
            entries: Vec::new(),
            uses: Vec::new(),
            depth: 0,
        }
    }

    /// Requires the fields that serde needs, in the types that are only read. Gives a note for each in a type that is written too.
    pub(super) fn settle_presence(&mut self) -> Vec<String> {
        let [read, written] = [Way::Deserialize, Way::Serialize].map(|way| self.reached(way));
        let mut notes = Vec::new();
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| read.contains(&entry.name))
        {
            let mut pending = vec![&mut entry.definition];
            while let Some(definition) = pending.pop() {
                if let Form::Struct { fields, .. } = &mut definition.form {
                    for field in fields.iter_mut().filter(|field| field.is_needed_to_read) {
                        field.optional = written.contains(&entry.name);
                        notes.extend(field.optional.then(|| format!(
                            "`{}.{}` is optional, as a result may leave it out, but serde refuses an input without it; give it `#[serde(default)]`",
                            entry.name, field.name
                        )));
                    }
                }
                pending.extend(definition.children().into_iter().map(|(_, child)| child));
            }
        }
        notes
    }

    /// The names of the types that cross the wire one way.
    fn reached(&self, way: Way) -> HashSet<String> {
        let uses = self.uses.iter().filter(|(other, _)| *other == way);
        let mut pending: Vec<_> = uses.map(|(_, definition)| definition.clone()).collect();
        let mut names = HashSet::new();
        while let Some(mut definition) = pending.pop() {
            if matches!(&definition.form, Form::Named(name) if names.insert(name.clone())) {
                pending.push(self.behind(&definition).clone());
            }
            pending.extend(
                definition
                    .children()
                    .into_iter()
                    .map(|(_, child)| child.clone()),
            );
        }
        names
    }

    pub(super) fn into_entries(self) -> Vec<(String, Node)> {
        let entry = |mut entry: Entry| {
            if entry.is_used || entry.definition.form == Form::Opaque {
                let rust = entry.ty.rust(&|path| self.index.public_path(path));
                entry.definition.keywords.insert(0, ("rust", rust.into()));
            }
            (entry.name, entry.definition.to_node())
        };
        self.entries.iter().cloned().map(entry).collect()
    }

    /// A definition whose Rust type is `ty` itself.
    pub(super) fn exact(&mut self, ty: &Ty, way: Way) -> Described {
        self.require(ty, way)?;
        let definition = self.schema(ty)?;
        self.uses.push((way, definition.clone()));
        Ok(match ty.is_native() {
            true => definition,
            false => definition.with("rust", ty.rust(&|path| self.index.public_path(path))),
        })
    }

    /// The same as a type expression, which may need an entry called `name`.
    pub(super) fn expression(&mut self, ty: &Ty, name: &str) -> Described {
        let definition = self.exact(ty, Way::Serialize)?;
        if definition.to_operand().is_some() {
            return Ok(definition);
        }
        let name = self.free_name(name);
        self.entries.push(Entry {
            name: name.clone(),
            ty: Ty::Unknown(name.clone()),
            definition,
            is_used: false,
        });
        Ok(Definition::named(&name))
    }

    /// Checks that generated code can name `ty` and pass it to serde. What lies inside the user's types is serde's affair.
    fn require(&mut self, ty: &Ty, way: Way) -> Result<(), String> {
        let name = ty.short();
        match ty {
            Ty::Local { path, arguments } => {
                let needed = if way == Way::Serialize {
                    "Serialize"
                } else {
                    "Deserialize"
                };
                let by_macro = format!("{needed}_repr");
                match self.index.item(path) {
                    _ if !self.index.implements(path, needed)
                        && !self.index.implements(path, &by_macro) =>
                    {
                        return Err(format!("`{name}` does not implement `{needed}`"));
                    }
                    Some(item) if item.has_lifetime() => return Err(format!("`{name}` borrows")),
                    Some(item) if !item.is_visible() => return Err(format!("`{name}` is private")),
                    _ => self.schema(ty)?,
                };
                self.entries
                    .iter_mut()
                    .filter(|entry| entry.ty == *ty)
                    .for_each(|entry| entry.is_used = true);
                arguments
                    .iter()
                    .try_for_each(|argument| self.require(argument, way))
            }
            Ty::Reference(_) => Err(format!(
                "it holds a reference, `{}`",
                name.replace("'static ", "")
            )),
            Ty::Pointer { rust, .. } if rust.ends_with("Arc") => {
                Err(format!("serde does not read or write `{name}` by default"))
            }
            Ty::Option(inner) | Ty::Unsized(inner) | Ty::Array(inner, _) => {
                self.require(inner, way)
            }
            Ty::Sequence { item: inner, .. } | Ty::Pointer { target: inner, .. } => {
                self.require(inner, way)
            }
            Ty::Map { key, value, .. } => self
                .require(key, way)
                .and_then(|()| self.require(value, way)),
            Ty::Tuple(parts) => parts.iter().try_for_each(|part| self.require(part, way)),
            _ => Ok(()),
        }
    }

    /// What `ty` looks like on the wire.
    pub(super) fn schema(&mut self, ty: &Ty) -> Described {
        let count = |count: usize| Json::from(i128::try_from(count).unwrap_or_default());
        let array = |items: Definition| Definition::from(Form::Array(Box::new(items)));
        let sized = |items, length| {
            array(items)
                .with("minItems", count(length))
                .with("maxItems", count(length))
        };
        Ok(match ty {
            Ty::BuiltIn { design, .. } => Definition::named(design),
            Ty::Like {
                rust,
                design,
                format,
            } => match (Definition::named(design), format) {
                (like, Some(format)) => like.with("format", *format),
                (like, None) if rust == "char" => like.with("minLength", 1).with("maxLength", 1),
                (like, None) if rust.contains("NonZero") => like.with("minimum", 1),
                (like, None) => like,
            },
            Ty::Unsized(inner) | Ty::Reference(inner) | Ty::Pointer { target: inner, .. } => {
                self.schema(inner)?
            }
            Ty::Option(inner) => self.schema(inner)?.with("nullable", true),
            Ty::Sequence { rust, item } if rust.ends_with("Set") => {
                array(self.schema(item)?).with("uniqueItems", true)
            }
            Ty::Sequence { item, .. } => array(self.schema(item)?),
            Ty::Array(item, length) => sized(self.schema(item)?, *length as usize),
            Ty::Map { value, .. } => Form::Map(Box::new(self.schema(value)?)).into(),
            Ty::Tuple(parts) if parts.is_empty() => {
                Form::Schema(object([("type", "null".into())])).into()
            }
            // Hosts do not take `prefixItems`, so the schema allows each part anywhere, and serde checks the order.
            Ty::Tuple(parts) => {
                let mut choices = Vec::new();
                for part in parts {
                    let choice = self.schema(part)?;
                    choices.extend(Some(choice).filter(|choice| !choices.contains(choice)));
                }
                let items = match <[Definition; 1]>::try_from(choices) {
                    Ok([only]) => only,
                    Err(choices) => Form::Untagged(choices).into(),
                };
                sized(items, parts.len())
            }
            Ty::Local { path, arguments } => self.local(ty, path, arguments)?,
            Ty::Unknown(text) if text.starts_with("&mut") => {
                return Err(format!("`{text}` is a mutable borrow"));
            }
            Ty::Unknown(text) => {
                return Err(format!(
                    "`{text}` is not defined in the given files, and its JSON is not known"
                ));
            }
            Ty::Result(..) | Ty::Bound(..) => {
                return Err(format!("`{}` has no JSON form", ty.short()));
            }
        })
    }

    fn local(&mut self, ty: &Ty, path: &str, arguments: &[Ty]) -> Described {
        if let Some(entry) = self.entries.iter().find(|entry| entry.ty == *ty) {
            return Ok(Definition::named(&entry.name));
        }
        let unusable = || {
            format!(
                "`{}` nests too deeply, or lacks a type argument",
                ty.short()
            )
        };
        let item = self
            .index
            .item(path)
            .filter(|_| self.depth < DEEPEST)
            .ok_or_else(unusable)?;
        let scope = Scope::inside(self.index, path, arguments).ok_or_else(unusable)?;
        let name = self.free_name(&ty.short());
        let place = self.entries.len();
        self.entries.push(Entry {
            name: name.clone(),
            ty: ty.clone(),
            definition: Form::Opaque.into(),
            is_used: false,
        });
        if self.index.implements(path, "JsonSchema")
            && arguments.is_empty()
            && item.is_visible()
            && !item.has_lifetime()
        {
            return Ok(Definition::named(&name));
        }
        self.depth += 1;
        let definition = self.serde_form(item, &Serde::of(item.attributes()), &scope);
        self.depth -= 1;
        let mut definition =
            definition.map_err(|reason| format!("in `{}`, {reason}", ty.short()))?;
        definition.describe(attributes::docs(item.attributes()));
        self.entries
            .iter_mut()
            .skip(place)
            .take(1)
            .for_each(|entry| entry.definition = definition.clone());
        Ok(Definition::named(&name))
    }

    /// The definition behind a name of this design.
    pub(super) fn behind<'d>(&'d self, definition: &'d Definition) -> &'d Definition {
        let entry = self
            .entries
            .iter()
            .find(|entry| matches!(&definition.form, Form::Named(name) if *name == entry.name));
        entry.map_or(definition, |entry| &entry.definition)
    }

    fn free_name(&self, wanted: &str) -> String {
        unique(&type_name(wanted), |name| {
            self.entries.iter().any(|entry| entry.name == name)
        })
    }
}
