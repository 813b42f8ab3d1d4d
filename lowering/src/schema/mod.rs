//! JSON Schemas that real hosts accept.

mod describe;
mod keywords;
mod measure;
mod raw;

use std::collections::HashMap;

use mcp_gen_dsl::model::{
    EnumValue, Field, Json, Kind, Model, PlaceId, Presence, Struct, TaggedUnion, Type, TypeId,
    mend_headers,
};

pub(crate) use describe::argument_description;
pub use describe::constraints_in_words;

use crate::definitions::Definitions;
use crate::json::Object;
use crate::naming::bare;
use measure::Measures;

/// Holds the name of a `rust:` type, whose schema the server fills in when it starts.
const PLACEHOLDER: &str = "x-rust-type";

/// Holds a field's old names, in a schema that is only compared and never published.
pub const ALIASES: &str = "x-aliases";

/// Writes the schemas of one design.
pub struct Schemas<'p, 'd> {
    definitions: &'p Definitions<'d>,
    measures: Measures,
    shows_aliases: bool,
}

/// Whether a tool's result is sent as it is, rather than as `{"result": …}`. For a `rust:` type
/// alone the server has the last word.
pub fn is_object(model: &Model, ty: &Type) -> bool {
    !model.is_nullable(ty)
        && match model.resolve(ty) {
            Kind::Struct(_) | Kind::Map(_) | Kind::Opaque => true,
            Kind::Schema(schema) => schema.get("type").and_then(Json::as_str) == Some("object"),
            _ => false,
        }
}

impl<'p, 'd> Schemas<'p, 'd> {
    pub fn new(definitions: &'p Definitions<'d>) -> Self {
        Self {
            definitions,
            measures: Measures::new(definitions.model),
            shows_aliases: false,
        }
    }

    /// Adds [`ALIASES`] to what clients send.
    pub fn with_aliases(self) -> Self {
        Self {
            shows_aliases: true,
            ..self
        }
    }

    pub fn input(&self, ty: Option<&'d Type>) -> Json {
        match ty {
            Some(ty) => {
                let mut schema = self.document(ty, true).root(ty);
                mend_headers(&mut schema);
                schema
            }
            None => closed_object(Vec::new(), Vec::new()).into(),
        }
    }

    pub(crate) fn output(&self, ty: &'d Type) -> Json {
        let mut document = self.result_document(ty);
        if is_object(self.definitions.model, ty) {
            return document.root(ty);
        }
        let result = document.schema(ty);
        document.finish(wrapper("result", result))
    }

    /// A value of any kind, with no wrapper.
    pub fn value(&self, ty: &'d Type) -> Json {
        let mut document = self.document(ty, false);
        let schema = document.schema(ty);
        document.finish(schema)
    }

    /// Like [`value`](Self::value), for one that the server gives.
    pub fn result(&self, ty: &'d Type) -> Json {
        let mut document = self.result_document(ty);
        let schema = document.schema(ty);
        document.finish(schema)
    }

    /// The result of a streaming tool that has no `output`.
    pub(crate) fn items(&self, ty: &'d Type) -> Json {
        let mut document = self.result_document(ty);
        let array = typed("array").with("items", document.schema(ty));
        document.finish(wrapper("items", array))
    }

    /// A form with all its keywords. The server keeps those that its client's revision has, and words the rest.
    pub(crate) fn form(&self, ty: &'d Type) -> Json {
        let mut document = Document {
            is_crowded: false,
            ..self.document(ty, false)
        };
        let fields = self.definitions.model.fields(ty);
        let properties = fields
            .iter()
            .map(|field| (field.name.value.clone(), document.schema(&field.ty).into()));
        let mut schema = closed_object(properties.collect(), required(fields.iter()));
        schema.remove("additionalProperties");
        schema.into()
    }

    fn result_document(&self, ty: &Type) -> Document<'_, 'd> {
        Document {
            is_result: true,
            shows_aliases: false,
            ..self.document(ty, false)
        }
    }

    fn document(&self, ty: &Type, has_headers: bool) -> Document<'_, 'd> {
        Document {
            definitions: self.definitions,
            measures: &self.measures,
            has_headers,
            is_result: false,
            shows_aliases: self.shows_aliases,
            is_crowded: self.measures.is_crowded(ty),
            shared: Vec::new(),
            names: HashMap::new(),
        }
    }
}

/// The key and the value that choose a variant.
type Tag<'d> = (&'d str, &'d str);

/// One schema with its `$defs`.
struct Document<'p, 'd> {
    definitions: &'p Definitions<'d>,
    measures: &'p Measures,
    has_headers: bool,
    is_result: bool,
    shows_aliases: bool,
    /// Whether inlining would make it too large.
    is_crowded: bool,
    /// What belongs in `$defs`, in the order of first use.
    shared: Vec<(String, &'d Type, Option<Tag<'d>>)>,
    names: HashMap<(PlaceId, Option<Tag<'d>>), String>,
}

impl<'d> Document<'_, 'd> {
    fn root(mut self, ty: &'d Type) -> Json {
        let layers: Vec<_> = self.definitions.model.layers(ty).collect();
        let base = layers.last().copied().unwrap_or(ty);
        let mut schema = match &base.kind {
            Kind::Schema(schema) => return raw::as_root(schema),
            Kind::Opaque => typed("object").merged(self.structure(base, None)),
            _ => self.structure(base, None),
        };
        self.add_keywords(&mut schema, &layers);
        schema.fill("properties", Json::Object(Vec::new()));
        self.finish(schema)
    }

    fn finish(mut self, mut root: Object) -> Json {
        let mut definitions = Vec::new();
        while let Some((name, ty, tag)) = self.shared.get(definitions.len()).cloned() {
            let mut schema = match &ty.kind {
                Kind::Schema(schema) => raw::relocated(schema, &name),
                _ => self.structure(ty, tag),
            };
            self.add_keywords(&mut schema, &[ty]);
            definitions.push((name, schema.into()));
        }
        if !definitions.is_empty() {
            root.set("$defs", Json::Object(definitions));
        }
        root.into()
    }

    fn schema(&mut self, ty: &'d Type) -> Object {
        self.variant_schema(ty, None)
    }

    fn variant_schema(&mut self, ty: &'d Type, tag: Option<Tag<'d>>) -> Object {
        let design = self.definitions.model;
        let mut layers: Vec<_> = design.layers(ty).collect();
        let base = layers.last().copied().unwrap_or(ty);
        let named = layers.iter().rev().find_map(|layer| match layer.kind {
            Kind::Named(id) => Some(id),
            _ => None,
        });
        let mut schema = if self.is_shared(base, named) {
            layers.pop();
            Object::default().with("$ref", format!("#/$defs/{}", self.share(base, tag)))
        } else {
            self.structure(base, tag)
        };
        keywords::constrain(&mut schema, &layers);
        if design.is_nullable(ty) {
            schema = keywords::or_null(schema, &base.kind);
        }
        self.annotate(&mut schema, &layers);
        schema
    }

    fn add_keywords(&self, schema: &mut Object, layers: &[&Type]) {
        keywords::constrain(schema, layers);
        self.annotate(schema, layers);
    }

    fn annotate(&self, schema: &mut Object, layers: &[&Type]) {
        keywords::annotate(
            schema,
            layers,
            self.definitions.model.server.describe_constraints,
        );
        let header = layers
            .iter()
            .find_map(|layer| layer.annotations.header.as_ref());
        if let Some(header) = header.filter(|_| self.has_headers) {
            schema.fill("x-mcp-header", header.as_str());
        }
    }

    fn is_shared(&self, base: &Type, named: Option<TypeId>) -> bool {
        match (&base.kind, named) {
            (Kind::Schema(schema), _) => raw::has_references(schema),
            (Kind::Opaque, _) | (_, None) => false,
            (_, Some(id)) => {
                self.definitions.model.named(id).recursive
                    || self.is_crowded && self.measures.is_worth_sharing(id, self.has_headers)
            }
        }
    }

    fn share(&mut self, ty: &'d Type, tag: Option<Tag<'d>>) -> String {
        let name = self.names.entry((ty.id, tag)).or_insert_with(|| {
            let own = self
                .definitions
                .at(ty.id)
                .map(|definition| bare(&definition.ident));
            // No Rust name has a hyphen, so the numbered ones are distinct.
            let name = match own.filter(|own| own.is_ascii()) {
                Some(own) if tag.is_none() => own,
                own => format!(
                    "{}-{}",
                    own.as_deref().unwrap_or("Schema"),
                    self.shared.len() + 1
                ),
            };
            self.shared.push((name.clone(), ty, tag));
            name
        });
        name.clone()
    }

    /// What the kind alone says.
    fn structure(&mut self, ty: &'d Type, tag: Option<Tag<'d>>) -> Object {
        match &ty.kind {
            Kind::String => typed("string"),
            Kind::Boolean => typed("boolean"),
            Kind::Integer(integer) => keywords::integer(*integer),
            Kind::Float(_) => typed("number"),
            Kind::Uuid => typed("string").with("format", "uuid"),
            Kind::Date => typed("string").with("format", "date"),
            Kind::DateTime => typed("string").with("format", "date-time"),
            Kind::Decimal => typed("string").with("pattern", r"^-?\d+(\.\d+)?$"),
            Kind::Bytes => typed("string").with("contentEncoding", "base64"),
            Kind::Any | Kind::Named(_) => Object::default(),
            Kind::Array(items) => typed("array").with("items", self.schema(items)),
            Kind::Map(values) => typed("object").with("additionalProperties", self.schema(values)),
            Kind::Struct(body) => self.record(body, tag),
            Kind::Enum(body) => {
                let values = body.members.iter().map(|member| match &member.value.value {
                    EnumValue::String(word) => word.as_str().into(),
                    EnumValue::Integer(code) => i128::from(*code).into(),
                });
                let keyword = if body.open && self.is_result {
                    "examples"
                } else {
                    "enum"
                };
                typed(if body.is_integer() {
                    "integer"
                } else {
                    "string"
                })
                .with(keyword, Json::Array(values.collect()))
            }
            Kind::Tagged(union) => self.tagged(union),
            Kind::Untagged(choices) => {
                let choices = choices.iter().map(|choice| self.schema(choice).into());
                Object::default().with("anyOf", Json::Array(choices.collect()))
            }
            Kind::Schema(schema) => Object::from(schema),
            Kind::Opaque => {
                let name = self
                    .definitions
                    .at(ty.id)
                    .map(|definition| bare(&definition.ident));
                Object::default().with(PLACEHOLDER, name.unwrap_or_default())
            }
        }
    }

    fn record(&mut self, body: &'d Struct, tag: Option<Tag<'d>>) -> Object {
        let (mut properties, mut needed) = (Vec::new(), Vec::new());
        if let Some((key, value)) = tag {
            properties.push((key.to_owned(), typed("string").with("const", value).into()));
            needed.push(key.into());
        }
        for field in &body.fields {
            let mut schema = self.schema(&field.ty);
            let aliases = &field.ty.annotations.aliases;
            if self.shows_aliases && !aliases.is_empty() {
                let names = aliases.iter().map(|name| name.as_str().into());
                schema.set(ALIASES, Json::Array(names.collect()));
            }
            properties.push((field.name.value.clone(), schema.into()));
        }
        let design = self.definitions.model;
        let is_sent = |field: &&Field| !(self.has_headers && design.is_null_when_absent(&field.ty));
        needed.extend(required(body.fields.iter().filter(is_sent)));
        let mut schema = closed_object(properties, needed);
        if body.open {
            schema.remove("additionalProperties");
        }
        schema
    }

    fn tagged(&mut self, union: &'d TaggedUnion) -> Object {
        let variants = union.variants.iter();
        let variants = variants.map(|one| {
            self.variant_schema(&one.ty, Some((&union.tag, &one.name)))
                .into()
        });
        Object::default().with("oneOf", Json::Array(variants.collect()))
    }
}

fn typed(name: &str) -> Object {
    Object::default().with("type", name)
}

fn required<'d>(fields: impl Iterator<Item = &'d Field>) -> Vec<Json> {
    let required = fields.filter(|field| field.presence == Presence::Required);
    required.map(|field| field.name.as_str().into()).collect()
}

fn closed_object(properties: Vec<(String, Json)>, required: Vec<Json>) -> Object {
    let mut schema = typed("object").with("properties", Json::Object(properties));
    if !required.is_empty() {
        schema.set("required", Json::Array(required));
    }
    schema.with("additionalProperties", false)
}

fn wrapper(key: &str, value: Object) -> Object {
    closed_object(vec![(key.to_owned(), value.into())], vec![key.into()])
}
