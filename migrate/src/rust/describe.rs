//! From a Rust type to its definition in a design.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::object;

use super::attributes;
use super::index::Index;
use super::known::is_known_crate;
use super::resolve::Scope;
use super::ty::{BASE64, Ty};
use crate::definition::{Definition, Field, Form};
use crate::yaml::Node;
use crate::{type_name, unique};

/// A type nested deeper than this is described later, to spare the stack.
/// A generic one is refused at twice this depth, as it may expand for ever.
const DEEPEST: usize = 32;

/// The error says why the type cannot be sent as JSON.
pub(super) type Described = Result<Definition, String>;

/// The trait that lets a value cross the wire in one direction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Deserialize,
    Serialize,
}

/// The entries of `types`.
pub(super) struct Types<'i> {
    pub(super) index: &'i Index,
    entries: IndexMap<String, Definition>,
    /// The type of each entry, in the same order.
    types: IndexSet<Ty>,
    /// The types that generated code names, and does not only check by their schemas.
    named: IndexSet<Ty>,
    /// Each parameter and result, with its direction.
    uses: Vec<(Direction, Definition)>,
    /// The places of the entries that are still to be described.
    waiting: IndexSet<usize>,
    depth: usize,
    /// What a schema cannot say.
    pub(super) notes: Vec<String>,
}

impl<'i> Types<'i> {
    pub(super) fn new(index: &'i Index) -> Self {
        Self {
            index,
            entries: IndexMap::new(),
            types: IndexSet::new(),
            named: IndexSet::new(),
            uses: Vec::new(),
            waiting: IndexSet::new(),
            depth: 0,
            notes: Vec::new(),
        }
    }

    /// The current size, for [`undo`](Self::undo) to go back to.
    pub(super) fn mark(&self) -> [usize; 4] {
        [
            self.entries.len(),
            self.named.len(),
            self.uses.len(),
            self.notes.len(),
        ]
    }

    pub(super) fn undo(&mut self, [entries, named, uses, notes]: [usize; 4]) {
        self.entries.truncate(entries);
        self.types.truncate(entries);
        self.named.truncate(named);
        self.uses.truncate(uses);
        self.notes.truncate(notes);
        self.waiting.clear();
    }

    /// Requires the fields that serde needs, in the types that are only read. Gives a note for each in a type that is written too.
    pub(super) fn settle_presence(&mut self) -> Vec<String> {
        let [read, written] =
            [Direction::Deserialize, Direction::Serialize].map(|direction| self.reached(direction));
        let mut notes = std::mem::take(&mut self.notes);
        for (name, definition) in self
            .entries
            .iter_mut()
            .filter(|(name, _)| read.contains(*name))
        {
            let mut pending = vec![definition];
            while let Some(definition) = pending.pop() {
                if let Form::Struct { fields, .. } = &mut definition.form {
                    for field in fields.iter_mut().filter(|field| field.is_needed_to_read) {
                        field.optional = written.contains(name);
                        notes.extend(field.optional.then(|| format!(
                            "`{name}.{}` is optional, as a result may leave it out, but serde refuses an input without it; give it `#[serde(default)]`",
                            field.name
                        )));
                    }
                }
                pending.extend(definition.children().into_iter().map(|(_, child)| child));
            }
        }
        notes
    }

    /// The names of the types that cross the wire in one direction.
    fn reached(&self, direction: Direction) -> HashSet<String> {
        let uses = self.uses.iter().filter(|(other, _)| *other == direction);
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
        let entry = |((name, mut definition), ty): ((String, Definition), Ty)| {
            if self.named.contains(&ty) || definition.form == Form::Opaque {
                let rust = ty.rust(&|path| self.index.public_path(path));
                definition.keywords.insert(0, ("rust", rust.into()));
            }
            (name, definition.to_node())
        };
        self.entries
            .into_iter()
            .zip(self.types)
            .map(entry)
            .collect()
    }

    /// A definition whose Rust type is `ty` itself.
    pub(super) fn exact(&mut self, ty: &Ty, direction: Direction) -> Described {
        self.require(ty, direction)?;
        let definition = self.schema(ty)?;
        self.uses.push((direction, definition.clone()));
        // `nullable` puts an `Option` around the type that `rust:` names.
        let named = match ty {
            _ if ty.is_native() => return Ok(definition),
            _ if ty.holds(&BASE64) => {
                return Err(format!("the bytes in `{}` cannot be base64", ty.short()));
            }
            Ty::Option(inner) => &**inner,
            ty => ty,
        };
        Ok(definition.with("rust", named.rust(&|path| self.index.public_path(path))))
    }

    /// The same as a type expression, which may need an entry called `name`.
    pub(super) fn expression(&mut self, ty: &Ty, name: &str) -> Described {
        let definition = self.exact(ty, Direction::Serialize)?;
        if definition.to_operand().is_some() {
            return Ok(definition);
        }
        let name = self.free_name(name);
        self.types.insert(Ty::Unknown(name.clone()));
        self.entries.insert(name.clone(), definition);
        Ok(Definition::named(&name))
    }

    /// Checks that generated code can name `ty` and pass it to serde. It does not look inside the user's types.
    fn require(&mut self, ty: &Ty, direction: Direction) -> Result<(), String> {
        let name = ty.short();
        match ty {
            Ty::Local { path, .. } => {
                let needed = if direction == Direction::Serialize {
                    "Serialize"
                } else {
                    "Deserialize"
                };
                match self.index.item(path) {
                    _ if !self.index.has_serde(path, needed) => {
                        return Err(format!("`{name}` does not implement `{needed}`"));
                    }
                    Some(item) if item.has_lifetime() => return Err(format!("`{name}` borrows")),
                    Some(_) if !self.index.is_visible(path) => {
                        return Err(format!("`{name}` is private"));
                    }
                    _ => {}
                }
                let definition = self.schema(ty)?;
                if self.behind(&definition).get("nullable").is_some() {
                    return Err(format!("`{name}` may be `null`, but is no `Option`"));
                }
                self.named.insert(ty.clone());
                Ok(())
            }
            Ty::Reference(_) => Err(format!(
                "it holds a reference, `{}`",
                name.replace("'static ", "")
            )),
            Ty::Pointer { rust, .. } if rust.ends_with("Arc") => {
                Err(format!("serde does not read or write `{name}` by default"))
            }
            _ => Ok(()),
        }?;
        let rust = ty.rust(&|_| String::new());
        let krate = rust
            .split('<')
            .next()
            .and_then(|path| path.split_once("::"));
        if let Some((krate, _)) = krate
            && is_known_crate(krate)
            && !self.index.can_use(krate)
        {
            return Err(format!(
                "`{name}` needs a dependency; run `cargo add {krate} --features serde`, and import again"
            ));
        }
        let mut parts = ty.parts().into_iter();
        parts.try_for_each(|part| self.require(part, direction))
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
            Ty::Clock {
                parts: [seconds, nanoseconds],
                ..
            } => Definition::closed(vec![
                Field::new(seconds, false, Definition::named("u64")),
                Field::new(
                    nanoseconds,
                    false,
                    Definition::named("u32").with("maximum", 999_999_999),
                ),
            ]),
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
            Ty::Local { .. } => self.local(ty)?,
            Ty::Unknown(text) if text.starts_with('&') => {
                return Err(format!("`{text}` is a mutable borrow"));
            }
            Ty::Unknown(text) if text.starts_with("dyn ") => {
                return Err(format!("`{text}` has no JSON form"));
            }
            Ty::Unknown(text) => {
                return Err(format!(
                    "`{text}` is not defined in the {}, and its JSON is not known",
                    if self.index.is_dependency() {
                        "crate"
                    } else {
                        "given files"
                    }
                ));
            }
            Ty::Result(..) | Ty::Bound(..) => {
                return Err(format!("`{}` has no JSON form", ty.short()));
            }
        })
    }

    fn local(&mut self, ty: &Ty) -> Described {
        let (place, is_new) = self.types.insert_full(ty.clone());
        if is_new {
            self.entries
                .insert(self.free_name(&ty.short()), Form::Opaque.into());
            let is_generic = matches!(ty, Ty::Local { arguments, .. } if !arguments.is_empty());
            match self.depth < DEEPEST || is_generic {
                true => self.describe(place)?,
                false => _ = self.waiting.insert(place),
            }
        }
        while self.depth == 0
            && let Some(place) = self.waiting.pop()
        {
            self.describe(place)?;
        }
        let name = self.entries.get_index(place).map_or("", |(name, _)| name);
        Ok(Definition::named(name))
    }

    /// Fills in the entry at `place`.
    fn describe(&mut self, place: usize) -> Result<(), String> {
        let ty = self.types[place].clone();
        let Ty::Local { path, arguments } = &ty else {
            return Ok(());
        };
        let unusable = || {
            format!(
                "`{}` nests too deeply, or lacks a type argument",
                ty.short()
            )
        };
        let item = self
            .index
            .item(path)
            .filter(|_| self.depth < 2 * DEEPEST)
            .ok_or_else(unusable)?;
        let scope = Scope::inside(self.index, path, arguments).ok_or_else(unusable)?;
        // A dependency may derive it with another version of `schemars` than the runtime's.
        if self.index.implements(path, "JsonSchema")
            && arguments.is_empty()
            && !self.index.is_dependency()
            && self.index.is_visible(path)
            && !item.has_lifetime()
        {
            return Ok(());
        }
        self.depth += 1;
        let definition = self.serde_form(path, item, &scope);
        self.depth -= 1;
        let mut definition =
            definition.map_err(|reason| format!("in `{}`, {reason}", ty.short()))?;
        definition.describe(attributes::docs(item.attributes()));
        self.entries[place] = definition;
        Ok(())
    }

    /// The form behind a name of this design, described now if it was waiting.
    pub(super) fn form_of<'d>(
        &'d mut self,
        definition: &'d Definition,
    ) -> Result<&'d Form, String> {
        if let Form::Named(name) = &definition.form
            && let Some(place) = self.entries.get_index_of(name)
            && self.waiting.swap_remove(&place)
        {
            self.describe(place)?;
        }
        Ok(&self.behind(definition).form)
    }

    fn behind<'d>(&'d self, definition: &'d Definition) -> &'d Definition {
        match &definition.form {
            Form::Named(name) => self.entries.get(name).unwrap_or(definition),
            _ => definition,
        }
    }

    fn free_name(&self, wanted: &str) -> String {
        unique(&type_name(wanted), |name| self.entries.contains_key(name))
    }
}
