//! The format of types.

use std::collections::BTreeMap;

use mcp_gen_values::rule::KEYWORDS;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

use super::Text;
use super::apis::Placement;
use super::code::Hook;
use crate::read::BUILT_IN;

/// A type expression, or a definition with keywords.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Type {
    Expression(Expression),
    Definition(Box<Definition>),
}

/// A built-in type, a name from `types`, `array<T>` or `map<T>`.
#[derive(JsonSchema)]
pub struct Expression(#[schemars(schema_with = "expression")] pub String);

/// Editors offer the examples as completions.
fn expression(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "examples": BUILT_IN.map(|(name, _)| name)})
}

/// Wire names and their types. A name that ends in `?` is optional.
#[derive(JsonSchema)]
pub struct FieldMap(pub BTreeMap<String, Type>);

/// A type expression, or a field map.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Shape {
    Expression(Expression),
    Fields(FieldMap),
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields, transform = with_constraints)]
pub struct Definition {
    /// A type expression; or `array` with `items`, or `map` with `values`.
    pub r#type: Option<Expression>,
    /// The fields of a struct. A name that ends in `?` is optional.
    pub fields: Option<FieldMap>,
    /// Strings or integers: a list, or a map from each to its description.
    pub r#enum: Option<Members>,
    /// A union: a map from names to structs, with `tag`; or a list, where the first that fits wins.
    pub one_of: Option<Choices>,
    /// Any JSON Schema 2020-12 without remote references.
    pub schema: Option<Map<String, Value>>,
    /// An existing serde type to use, such as `crate::store::Ticket`.
    pub rust: Option<String>,
    /// The type of an array's items.
    pub items: Option<Type>,
    /// The type of a map's values.
    pub values: Option<Type>,
    /// Keeps a struct's unknown keys, rather than refusing them; or lets an enum in a result have other values.
    pub open: Option<bool>,
    /// The key that names a union's variant.
    pub tag: Option<Text>,
    /// Marks a named struct as a form that the server can ask a user to fill in.
    pub form: Option<bool>,
    /// Allows `null`.
    pub nullable: Option<bool>,
    /// What it means, for the model and for Rust's documentation.
    pub description: Option<Text>,
    /// A name for people.
    pub title: Option<Text>,
    /// The value of a field that is left out.
    pub default: Option<Value>,
    /// Values that show its use.
    pub examples: Option<Vec<Value>>,
    /// Tells clients to stop using it.
    pub deprecated: Option<bool>,
    /// Old names of this field, which an input may still use, and which are not listed.
    pub alias: Option<super::OneOrMore>,
    /// Its name in Rust; the wire name stays.
    pub rust_name: Option<String>,
    /// Keeps the value out of logs and errors.
    pub sensitive: Option<bool>,
    /// Has clients copy this input field to the HTTP header `Mcp-Param-<name>`.
    pub header: Option<Text>,
    /// Offers completions for this prompt argument or resource parameter.
    pub complete: Option<Hook>,
    #[schemars(flatten)]
    pub placement: Placement,
}

fn with_constraints(definition: &mut Schema) {
    if let Some(Value::Object(properties)) = definition.get_mut("properties") {
        properties.extend(
            KEYWORDS
                .iter()
                .map(|keyword| (keyword.name.to_owned(), keyword.schema())),
        );
    }
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum Members {
    Values(Vec<Text>),
    Described(BTreeMap<String, Option<Text>>),
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum Choices {
    Tagged(BTreeMap<String, Option<Type>>),
    Untagged(Vec<Type>),
}
