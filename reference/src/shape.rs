//! A type as a line of words and a table of its fields.

use std::fmt;

use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{
    Constraint, EnumValue, Field, FloatType, Json, Kind, Presence, Takes, Type,
};

use crate::markdown::{anchor, code, text};

/// Every text in here is Markdown already.
#[derive(Default)]
pub(crate) struct Shape {
    pub(crate) summary: String,
    pub(crate) constraints: String,
    pub(crate) rows: Vec<Row>,
    /// The members of an enum, where some have a description.
    pub(crate) members: Vec<[String; 2]>,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.constraints.is_empty() {
            ""
        } else {
            "; "
        };
        writeln!(f, "{}{separator}{}", self.summary, self.constraints)?;
        if !self.rows.is_empty() {
            writeln!(
                f,
                "\n| Field | Type | Required | Constraints | Description |"
            )?;
            writeln!(f, "|---|---|---|---|---|")?;
        }
        for row in &self.rows {
            let cells = [
                &row.name,
                &row.summary,
                &row.required,
                &row.constraints,
                &row.description,
            ];
            writeln!(f, "| {} |", cells.map(String::as_str).join(" | "))?;
        }
        if !self.members.is_empty() {
            writeln!(f, "\n| Value | Meaning |\n|---|---|")?;
        }
        (self.members.iter())
            .try_for_each(|[value, meaning]| writeln!(f, "| {value} | {meaning} |"))
    }
}

pub(crate) struct Row {
    name: String,
    summary: String,
    required: String,
    constraints: String,
    description: String,
}

pub(crate) struct Shapes<'d> {
    pub(crate) design: &'d Design,
}

impl Shapes<'_> {
    /// With the fields of a named struct spelled out, as a caller needs them.
    pub(crate) fn expanded(&self, ty: &Type) -> Shape {
        let mut shape = self.of(ty);
        shape.rows = self.rows(self.design.fields(ty));
        shape
    }

    pub(crate) fn of(&self, ty: &Type) -> Shape {
        let mut shape = Shape {
            summary: self.summary(ty),
            constraints: self.constraints(ty),
            ..Shape::default()
        };
        self.add_rows(ty, "", None, &mut shape.rows);
        if let Kind::Enum(body) = &ty.kind
            && body
                .members
                .iter()
                .any(|member| member.description.is_some())
        {
            let members = body.members.iter();
            shape.members = members
                .map(|member| {
                    [
                        value(&member.value),
                        text(member.description.as_deref().unwrap_or("")),
                    ]
                })
                .collect();
        }
        shape
    }

    pub(crate) fn rows(&self, fields: &[Field]) -> Vec<Row> {
        let mut rows = Vec::new();
        self.add_fields(fields, "", None, &mut rows);
        rows
    }

    /// The fields of the unnamed structs in `ty`. `condition` says when they apply, if not always.
    fn add_rows(&self, ty: &Type, path: &str, condition: Option<&str>, rows: &mut Vec<Row>) {
        match &ty.kind {
            Kind::Struct(body) => self.add_fields(&body.fields, path, condition, rows),
            Kind::Array(items) => self.add_rows(items, &format!("{path}[]"), condition, rows),
            Kind::Map(values) => self.add_rows(values, &member(path, "*"), condition, rows),
            Kind::Tagged(union) => {
                let names = union.variants.iter().map(|variant| quoted(&variant.name));
                let meanings = union.variants.iter().filter_map(|variant| {
                    Some(format!(
                        "{}: {}",
                        quoted(&variant.name),
                        text(variant.ty.annotations.description.as_ref()?)
                    ))
                });
                rows.push(Row {
                    name: code(&member(path, &union.tag)),
                    summary: format!("one of {}", names.collect::<Vec<_>>().join(", ")),
                    required: when("yes", condition),
                    constraints: String::new(),
                    description: meanings.collect::<Vec<_>>().join(" "),
                });
                for variant in &union.variants {
                    let condition = format!("with {} {}", code(&union.tag), quoted(&variant.name));
                    match &variant.ty.kind {
                        Kind::Struct(body) => {
                            self.add_fields(&body.fields, path, Some(&condition), rows)
                        }
                        _ => rows.push(Row {
                            name: code(&member(path, "…")),
                            summary: format!("the fields of {}", self.summary(&variant.ty)),
                            required: condition,
                            constraints: String::new(),
                            description: String::new(),
                        }),
                    }
                }
            }
            Kind::Untagged(choices) => {
                for (place, choice) in choices.iter().enumerate() {
                    self.add_rows(
                        choice,
                        path,
                        Some(&format!("in choice {}", place + 1)),
                        rows,
                    );
                }
            }
            _ => {}
        }
    }

    fn add_fields(
        &self,
        fields: &[Field],
        path: &str,
        condition: Option<&str>,
        rows: &mut Vec<Row>,
    ) {
        for field in fields {
            let path = member(path, &field.name);
            rows.push(Row {
                name: code(&path),
                summary: self.summary(&field.ty),
                required: when(
                    if field.presence == Presence::Required {
                        "yes"
                    } else {
                        "no"
                    },
                    condition,
                ),
                constraints: self.constraints(&field.ty),
                description: self.description(&field.ty),
            });
            self.add_rows(&field.ty, &path, None, rows);
        }
    }

    fn description(&self, ty: &Type) -> String {
        let mut layers = self.design.layers(ty).map(|layer| &layer.annotations);
        let own = layers.find_map(|said| said.description.as_ref().or(said.title.as_ref()));
        let mut parts = Vec::from_iter(own.map(|own| text(own)));
        if let Kind::Enum(body) = &ty.kind {
            let members = body.members.iter();
            parts.extend(members.filter_map(|member| {
                Some(format!(
                    "{}: {}",
                    value(&member.value),
                    text(member.description.as_ref()?)
                ))
            }));
        }
        parts.join(" ")
    }

    fn summary(&self, ty: &Type) -> String {
        // What lies inside has no row of its own, so its constraints go beside it.
        let inner = |inner: &Type| match self.constraints(inner) {
            constraints if constraints.is_empty() || matches!(inner.kind, Kind::Named(_)) => {
                self.summary(inner)
            }
            constraints => format!("{} ({constraints})", self.summary(inner)),
        };
        let summary = match &ty.kind {
            Kind::String => "string".to_owned(),
            Kind::Boolean => "boolean".to_owned(),
            Kind::Integer(integer) if integer.rust() == "i64" => "integer".to_owned(),
            Kind::Integer(integer) => format!("integer ({})", integer.rust()),
            Kind::Float(FloatType::F32 | FloatType::F64) => "number".to_owned(),
            Kind::Uuid => "string (UUID)".to_owned(),
            Kind::Date => "string (YYYY-MM-DD)".to_owned(),
            Kind::DateTime => "string (RFC 3339 date and time)".to_owned(),
            Kind::Decimal => "string (decimal number)".to_owned(),
            Kind::Bytes => "string (base64)".to_owned(),
            Kind::Any => "any JSON".to_owned(),
            Kind::Array(items) => format!("array of {}", inner(items)),
            Kind::Map(values) => format!("map of {}", inner(values)),
            Kind::Named(id) => link("type", &self.design.named(*id).name),
            Kind::Struct(body) if body.open => "object that takes other keys too".to_owned(),
            Kind::Struct(_) | Kind::Tagged(_) => "object".to_owned(),
            Kind::Enum(body) => {
                let values: Vec<_> = body
                    .members
                    .iter()
                    .map(|member| value(&member.value))
                    .collect();
                let others = if body.open {
                    "; in a result, perhaps another"
                } else {
                    ""
                };
                format!("one of {}{others}", values.join(", "))
            }
            Kind::Untagged(choices) => choices.iter().map(inner).collect::<Vec<_>>().join(" or "),
            Kind::Schema(schema) => format!("JSON that fits {}", code(&schema.to_string())),
            Kind::Opaque => "a Rust type, whose schema the server's `--catalog` shows".to_owned(),
        };
        if ty.nullable {
            format!("{summary} or null")
        } else {
            summary
        }
    }

    fn constraints(&self, ty: &Type) -> String {
        let shown = |json: &Json| {
            code(
                &json
                    .as_str()
                    .map_or_else(|| json.to_string(), str::to_owned),
            )
        };
        let constraint = |constraint: &Constraint| match constraint.keyword.takes {
            Takes::Flag(_) => constraint.keyword.name.to_owned(),
            _ => format!("{} {}", constraint.keyword.name, shown(&constraint.operand)),
        };
        let mut all: Vec<_> = self
            .design
            .constraints(ty)
            .map(|one| constraint(one))
            .collect();
        all.extend(
            self.design
                .default_of(ty)
                .map(|default| format!("default {}", code(&default.to_string()))),
        );
        let said = || self.design.layers(ty).map(|layer| &layer.annotations);
        all.extend(
            said()
                .any(|said| said.deprecated)
                .then(|| "deprecated".to_owned()),
        );
        all.extend(self.design.is_sensitive(ty).then(|| "sensitive".to_owned()));
        all.extend(
            said()
                .find_map(|said| said.header.as_ref())
                .map(|name| format!("header {}", code(&format!("Mcp-Param-{name}")))),
        );
        all.join(", ")
    }
}

/// A link to the heading of a type or an error.
pub(crate) fn link(kind: &str, name: &str) -> String {
    format!("[{}](#{})", code(name), anchor(&format!("{kind} {name}")))
}

fn member(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}

fn when(answer: &str, condition: Option<&str>) -> String {
    condition.map_or_else(
        || answer.to_owned(),
        |condition| format!("{answer}, {condition}"),
    )
}

fn quoted(name: &str) -> String {
    code(&Json::from(name).to_string())
}

fn value(value: &EnumValue) -> String {
    match value {
        EnumValue::String(word) => quoted(word),
        EnumValue::Integer(number) => code(&number.to_string()),
    }
}
