//! Input schemas in the parts of JSON Schema that model APIs accept.
//!
//! A schema is read into `Form`s, which can say only what the subset can. The forms are published,
//! and they turn arguments back into what the original schema describes. That schema still checks them.

mod keywords;
mod objects;
mod old_names;
mod read;
mod restore;
mod write;

use std::collections::BTreeSet;

use crate::{Member, Node};

/// The field that holds the keys that an object does not name.
pub const REST: &str = "other_properties";

/// The key of `{"set_null": true}`, which stands for `null` where `null` means "absent".
const SET_NULL: &str = "set_null";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subset {
    /// OpenAI's strict mode. Every object is closed, and every field is required.
    OpenAi,
    /// The `Schema` of Gemini's function declarations, which has no references and no maps.
    Gemini,
}

/// One input schema, within a subset.
pub struct Rewritten {
    subset: Subset,
    root: Form,
    /// The name and form of each [`Kind::Reference`].
    definitions: Vec<(String, Form)>,
    obstacles: BTreeSet<String>,
}

impl Rewritten {
    pub fn new(schema: &Node<'_>, subset: Subset) -> Self {
        read::schema(schema, subset)
    }

    /// What the original has that is outside the subset, such as "`uniqueItems`".
    pub fn obstacles(&self) -> impl Iterator<Item = &str> {
        self.obstacles.iter().map(String::as_str)
    }

    /// Whether a field has three states, for which `null` alone is not enough.
    fn needs_set_null(&self, field: &Property) -> bool {
        let is_nullable = field.form.is_nullable
            || matches!(field.form.kind, Kind::Reference(at) if self.definitions[at].1.is_nullable);
        self.subset == Subset::OpenAi && field.role == Role::Optional && is_nullable
    }
}

#[derive(Clone)]
struct Form {
    kind: Kind,
    is_nullable: bool,
    /// Those that the subset has, such as `minimum` and `enum`.
    keywords: Vec<Member<'static>>,
    /// The sentences of its description.
    notes: Vec<String>,
}

#[derive(Clone)]
enum Kind {
    Null,
    /// With its JSON Schema type.
    Scalar(&'static str),
    Array(Box<Form>),
    Object(Vec<Property>),
    /// A map, as a list of `{key, value}`.
    Pairs(Box<Form>),
    /// A value as JSON text, with its type if that is known.
    Text(Option<&'static str>),
    /// Of two or more forms, none of them a union or nullable.
    Union(Vec<Form>),
    Reference(usize),
}

#[derive(Clone)]
struct Property {
    name: String,
    old_names: BTreeSet<String>,
    form: Form,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Required,
    Optional,
    /// Holds the keys that its object does not name.
    Rest,
}

impl Form {
    fn of(kind: Kind) -> Self {
        Self {
            kind,
            is_nullable: false,
            keywords: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn noted(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    fn any_of(choices: Vec<Self>) -> Self {
        let (mut flat, mut is_nullable) = (Vec::new(), false);
        for mut choice in choices {
            is_nullable |= std::mem::take(&mut choice.is_nullable);
            match choice.kind {
                Kind::Null => is_nullable = true,
                Kind::Union(mut inner) => {
                    inner[0].notes.splice(..0, choice.notes);
                    flat.extend(inner);
                }
                _ => flat.push(choice),
            }
        }
        let form = match flat.len() {
            0 => return Self::of(Kind::Null),
            1 => flat.remove(0),
            _ => Self::of(Kind::Union(flat)),
        };
        Self {
            is_nullable,
            ..form
        }
    }

    fn choices(&self) -> Option<&[Node<'static>]> {
        let choices = self.keywords.iter().find(|one| one.key == "enum");
        choices.map(|choices| choices.value.items())
    }
}

/// A whole number is an `integer`, and no other type holds two kinds of value.
fn type_of(value: &Node<'_>) -> &'static str {
    match value.plain() {
        Node::Bool(_) => "boolean",
        Node::Number(number) if number.as_float().fract() == 0.0 => "integer",
        Node::Number(_) => "number",
        Node::String(_) => "string",
        Node::Array(_) => "array",
        Node::Object(_) => "object",
        Node::Null | Node::Chosen(..) => "null",
    }
}

fn is_within(name: &str, wider: &str) -> bool {
    name == wider || (name, wider) == ("integer", "number")
}
