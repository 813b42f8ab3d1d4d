//! From a JSON Schema to a type definition.

use std::collections::HashMap;

use heck::ToSnakeCase;
use mcp_gen_dsl::model::{Constraint, Json};

use super::keywords::{Keywords, integer, string};
use super::{Draft, NamedType, raw};
use crate::import::definition::{Definition, Field, Form};
use crate::import::yaml::Origin;
use crate::import::{type_name, unique};
use crate::json::Inspect;
use crate::schema::{Class, is_assertion, resolve};

/// References that lead deeper than this stay a `schema:`.
const DEEPEST: usize = 64;

/// Why a schema has no form of its own in the design language.
pub(super) type Converted = Result<Definition, String>;

/// Converts the input or the output schema of one tool.
pub(super) struct Converter<'c, 'a> {
    pub(super) draft: &'c mut Draft<'a>,
    pub(super) root: &'c Json,
    tool: &'c str,
    /// The way to the field in hand, from `input` or `output`.
    path: Vec<&'c str>,
    /// The name given to each schema that a `$ref` has led to.
    referred: HashMap<Origin, String>,
    depth: usize,
}

impl<'c, 'a> Converter<'c, 'a> {
    pub(super) fn new(
        draft: &'c mut Draft<'a>,
        root: &'c Json,
        tool: &'c str,
        operand: &'c str,
    ) -> Self {
        Self {
            draft,
            root,
            tool,
            path: vec![operand],
            referred: HashMap::new(),
            depth: 0,
        }
    }

    /// The whole schema, as a field map if that says it all, or else as a name.
    pub(super) fn operand(mut self) -> Definition {
        let wanted = format!("{} {}", self.tool, self.path.join(" "));
        let known = self.draft.types.len();
        let definition = self.definition(self.root, false);
        let operand = match self.referred.get(&(&raw const *self.root)) {
            Some(name) => Definition::named(name),
            None if definition.to_operand().is_some() => definition,
            None => {
                let title = definition
                    .get("title")
                    .and_then(Json::as_str)
                    .unwrap_or(&wanted);
                let name = unique(&type_name(title), |name| self.draft.has_type(name));
                let origin = Some(&raw const *self.root);
                self.draft.types.push(NamedType {
                    name: name.clone(),
                    definition,
                    origin,
                });
                Definition::named(&name)
            }
        };
        super::naming::merge_twins(&mut self.draft.types, known, operand)
    }

    /// The best form that the design language has not refused.
    fn definition(&mut self, schema: &'c Json, required: bool) -> Definition {
        let is_root = std::ptr::eq(schema, self.root);
        let mut reasons = self.draft.refusals(schema).to_vec();
        if reasons.is_empty() {
            let before = (self.draft.types.len(), self.draft.notes.particular.len());
            match self.convert(schema) {
                Ok(definition) if required && self.draft.has_default(&definition) => {
                    reasons.push("it is required, yet has a default".to_owned());
                }
                Ok(definition) => return definition,
                Err(reason) => reasons.push(reason),
            }
            self.draft.types.truncate(before.0);
            self.draft.notes.particular.truncate(before.1);
            self.referred.retain(|_, name| self.draft.has_type(name));
        }
        let place = format!("`{}` of the tool `{}`", self.path.join("."), self.tool);
        if let [.., _, reason] = reasons.as_slice() {
            self.draft.notes.particular.push(format!(
                "{place} now takes any value, as its schema is unusable: {reason}"
            ));
            let any = Definition::named("any");
            let any = if is_root {
                Form::Map(Box::new(any)).into()
            } else {
                any
            };
            return schema
                .text_at("description")
                .into_iter()
                .fold(any, |any, text| any.with("description", text));
        }
        self.draft
            .notes
            .particular
            .push(format!("{place} stays a `schema:`: {}", reasons.concat()));
        Form::Schema(raw::standalone(self.root, schema)).into()
    }

    pub(super) fn convert(&mut self, schema: &'c Json) -> Converted {
        let mut keywords = Keywords(Vec::new());
        keywords.absorb(schema)?;
        if std::ptr::eq(schema, self.root)
            && !schema
                .members()
                .iter()
                .any(|(key, _)| key == "type" || key == "$ref")
        {
            return self
                .of_type("object", &mut keywords)
                .and_then(|body| self.finish(body, keywords));
        }
        self.convert_keywords(keywords)
    }

    pub(super) fn convert_keywords(&mut self, mut keywords: Keywords<'c>) -> Converted {
        if self.depth > DEEPEST {
            return Err("it is nested too deeply".to_owned());
        }
        self.depth += 1;
        let converted = self
            .body(&mut keywords)
            .and_then(|body| self.finish(body, keywords));
        self.depth -= 1;
        converted
    }

    /// Takes the keywords that decide the form.
    fn body(&mut self, keywords: &mut Keywords<'c>) -> Converted {
        while let Some(parts) = keywords.take("allOf") {
            parts
                .items()
                .iter()
                .try_for_each(|part| keywords.absorb(part))?;
        }
        if let Some(reference) = keywords.take("$ref") {
            let (name, target) = self.referred_type(reference.as_str().unwrap_or_default())?;
            if keywords.get("type").is_some() && keywords.get("type") == target.get("type") {
                keywords.take("type");
            }
            return Ok(Definition::named(&name));
        }
        if let Some(union) = self.union(keywords) {
            return union;
        }
        let types = keywords.take("type");
        let types = types.map_or(&[][..], |types| match types {
            Json::Array(names) => names,
            name => std::slice::from_ref(name),
        });
        let mut names: Vec<&str> = types
            .iter()
            .map(|name| name.as_str().unwrap_or("?"))
            .collect();
        let constant = keywords.take("const").map(std::slice::from_ref);
        if let Some(values) = constant.or_else(|| keywords.take("enum").map(Inspect::items)) {
            return super::unions::enumeration(values, &names);
        }
        let nullable = names.contains(&"null");
        names.retain(|name| *name != "null");
        if types.is_empty() && keywords.get("properties").is_some() {
            names.push("object");
        }
        let body = match names.as_slice() {
            [] if nullable => return Err("it allows only null".to_owned()),
            [] => match keywords.0.iter().find(|(key, _)| is_assertion(key)) {
                Some((key, _)) => return Err(format!("it has `{key}` without a `type`")),
                None => Definition::named("any"),
            },
            [name] => self.of_type(name, keywords)?,
            names => {
                let choices = names.iter().map(|name| self.of_type(name, keywords));
                Form::Untagged(choices.collect::<Result<_, _>>()?).into()
            }
        };
        let is_idle = |key: &str| {
            Class::of_keyword(key).is_some_and(|class| {
                let is_integer = class == Class::Number && names.contains(&"integer");
                !(is_integer || names.contains(&class.name()))
            })
        };
        let idle = keywords.0.extract_if(.., |(key, _)| is_idle(key));
        self.draft
            .notes
            .dropped
            .extend(idle.map(|(key, _)| key.to_owned()));
        Ok(if nullable {
            body.with("nullable", true)
        } else {
            body
        })
    }

    /// Takes the keywords that apply to the JSON type `name`.
    fn of_type(&mut self, name: &str, keywords: &mut Keywords<'c>) -> Converted {
        const BOUNDS: &[&str] = &[
            "minimum",
            "exclusiveMinimum",
            "maximum",
            "exclusiveMaximum",
            "multipleOf",
        ];
        let (mut definition, constraints): (Definition, &[&str]) = match name {
            "string" => (
                string(keywords),
                &["format", "minLength", "maxLength", "pattern"],
            ),
            "integer" => (integer(keywords), BOUNDS),
            "number" => (Definition::named("number"), BOUNDS),
            "boolean" => (Definition::named("boolean"), &[]),
            "array" => {
                let items = match keywords.take("items") {
                    Some(Json::Array(_)) => return Err("it is a tuple".to_owned()),
                    Some(items) => self.convert(items)?,
                    None => Definition::named("any"),
                };
                (
                    Form::Array(Box::new(items)).into(),
                    &["minItems", "maxItems", "uniqueItems"],
                )
            }
            "object" => (
                self.object(keywords)?.into(),
                &["minProperties", "maxProperties"],
            ),
            other => return Err(format!("`{other}` is not a JSON type")),
        };
        for &keyword in constraints {
            match keywords.take(keyword) {
                None => {}
                Some(Json::Bool(false)) if keyword == "uniqueItems" => {}
                Some(value) => definition.set(keyword, value.clone()),
            }
        }
        Ok(definition)
    }

    fn object(&mut self, keywords: &mut Keywords<'c>) -> Result<Form, String> {
        let listed = keywords
            .take("properties")
            .map_or(&[][..], Inspect::members);
        let required: Vec<_> = keywords
            .take("required")
            .map_or(&[][..], Inspect::items)
            .iter()
            .filter_map(Json::as_str)
            .collect();
        let others = keywords.take("additionalProperties");
        if keywords
            .get("propertyNames")
            .is_some_and(|names| *names == crate::json::object([("type", "string".into())]))
        {
            keywords.take("propertyNames");
        }
        if let Some(name) = required
            .iter()
            .find(|name| listed.iter().all(|(key, _)| key != *name))
        {
            return Err(format!("it requires `{name}`, but does not describe it"));
        }
        // With the `?` of an optional field after it, the backslash would be an escape.
        if let Some((name, _)) = listed.iter().find(|(name, _)| name.ends_with('\\')) {
            return Err(format!("`{name}` cannot be written as a field"));
        }
        // An input with no properties takes no arguments; any other such object is free-form.
        let is_input = self.path == ["input"] && self.depth <= 1;
        let open = match others {
            Some(Json::Bool(false)) => false,
            None if !listed.is_empty() || is_input => {
                self.draft.notes.closed += 1;
                false
            }
            Some(others) if listed.is_empty() => {
                return Ok(Form::Map(Box::new(self.convert(others)?)));
            }
            None => return Ok(Form::Map(Box::new(Definition::named("any")))),
            Some(others) if *others == Json::Bool(true) || *others == Json::Object(Vec::new()) => {
                true
            }
            Some(_) => {
                return Err("it has both `properties` and a schema for other keys".to_owned());
            }
        };
        let mut fields = Vec::new();
        for (name, schema) in listed {
            let required = required.contains(&name.as_str());
            self.path.push(name);
            let definition = self.definition(schema, required);
            self.path.pop();
            fields.push(Field {
                origin: Some(schema),
                ..Field::new(name, !required, definition)
            });
        }
        Ok(Form::Struct { fields, open })
    }

    /// Adds the annotations; any other keyword that is left must restrict nothing.
    fn finish(&mut self, mut definition: Definition, mut keywords: Keywords<'c>) -> Converted {
        const ANNOTATIONS: [(&str, &str); 7] = [
            ("nullable", "nullable"),
            ("default", "default"),
            ("examples", "examples"),
            ("deprecated", "deprecated"),
            ("x-mcp-header", "header"),
            ("title", "title"),
            ("description", "description"),
        ];
        for (keyword, spelling) in ANNOTATIONS {
            match (keyword, keywords.take(keyword)) {
                (_, None) | ("nullable" | "deprecated", Some(Json::Bool(false))) => {}
                ("title", Some(Json::String(title))) if self.echoes(title) => {
                    self.draft.notes.echoing_titles += 1
                }
                ("title" | "description", Some(text))
                    if text.as_str().is_none_or(|text| text.trim().is_empty()) => {}
                (_, Some(value)) => definition.set(spelling, value.clone()),
            }
        }
        for (keyword, value) in keywords.0 {
            let narrows_a_name =
                matches!(definition.form, Form::Named(_)) && definition.get(keyword).is_none();
            match Constraint::KEYWORDS.iter().find(|known| **known == keyword) {
                Some(keyword) if narrows_a_name => definition.set(keyword, value.clone()),
                _ if is_assertion(keyword) => {
                    return Err(format!(
                        "the design language has no place for its `{keyword}`"
                    ));
                }
                _ if ["$defs", "definitions", "$schema"].contains(&keyword) => {}
                _ => drop(self.draft.notes.dropped.insert(keyword.to_owned())),
            }
        }
        Ok(definition)
    }

    /// Whether a title is what Python's libraries make of the name beside it.
    fn echoes(&self, title: &str) -> bool {
        let title = title.to_snake_case();
        match self.path.as_slice() {
            [_] => ["arguments", "output"]
                .iter()
                .any(|word| title == format!("{} {word}", self.tool).to_snake_case()),
            path => path
                .last()
                .is_some_and(|name| title == name.to_snake_case()),
        }
    }

    /// The name of the type that a `$ref` leads to, and its schema.
    fn referred_type(&mut self, reference: &'c str) -> Result<(String, &'c Json), String> {
        let target = resolve(self.root, reference)
            .ok_or_else(|| format!("nothing in it is at `{reference}`"))?;
        if let Some(name) = self.referred.get(&(&raw const *target)) {
            return Ok((name.clone(), target));
        }
        let key = reference.rsplit_once('/').map_or(self.tool, |(_, key)| key);
        let name = unique(&type_name(key), |name| self.draft.has_type(name));
        let place = self.draft.types.len();
        self.referred.insert(target, name.clone());
        self.draft.types.push(NamedType {
            name: name.clone(),
            definition: Definition::named("any"),
            origin: Some(target),
        });
        self.path.push(key);
        let definition = self.definition(target, false);
        self.path.pop();
        if let Some(named) = self.draft.types.get_mut(place) {
            named.definition = definition;
        }
        Ok((name, target))
    }
}
