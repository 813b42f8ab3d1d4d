//! Forms as the schema that is published.

use std::collections::BTreeSet;

use super::{Form, Kind, Property, Rewritten, Role, SET_NULL, Subset};
use crate::{Member, Node};

type Json = Node<'static>;

impl Rewritten {
    pub fn schema(&self) -> Json {
        let mut schema = self.write(self.root.clone());
        let definition =
            |(name, form): &(String, Form)| Member::new(name.clone(), self.write(form.clone()));
        if let (Node::Object(members), [_, ..]) = (&mut schema, &self.definitions[..]) {
            let definitions = self.definitions.iter().map(definition).collect();
            members.push(Member::new("$defs", Node::Object(definitions)));
        }
        schema
    }

    fn write(&self, form: Form) -> Json {
        let Form {
            kind,
            is_nullable,
            mut keywords,
            mut notes,
        } = form;
        let is_openai = self.subset == Subset::OpenAi;
        let (name, parts) = match kind {
            Kind::Null if is_openai => return object([("type", text("null"))], notes),
            Kind::Null => {
                notes.push("Only null.".into());
                return object(
                    [("type", text("string")), ("nullable", Node::Bool(true))],
                    notes,
                );
            }
            Kind::Reference(at) if notes.is_empty() && !is_nullable => {
                return object(
                    [("$ref", text(format!("#/$defs/{}", self.definitions[at].0)))],
                    notes,
                );
            }
            // OpenAI takes no keyword beside a `$ref`.
            Kind::Reference(_) => return self.union(vec![Form::of(kind)], is_nullable, notes),
            Kind::Union(choices) => return self.union(choices, is_nullable, notes),
            Kind::Scalar(name) => (name, Vec::new()),
            Kind::Text(_) => ("string", Vec::new()),
            Kind::Array(items) => ("array", vec![Member::new("items", self.write(*items))]),
            Kind::Pairs(values) => {
                notes.push("A map, as a list of its keys and values.".into());
                let pair = vec![
                    required("key", Form::of(Kind::Scalar("string"))),
                    required("value", *values),
                ];
                (
                    "array",
                    vec![Member::new(
                        "items",
                        self.write(Form::of(Kind::Object(pair))),
                    )],
                )
            }
            Kind::Object(fields) => ("object", self.fields(fields)),
        };
        let mut types = text(name);
        if is_nullable && is_openai {
            types = Node::Array(vec![types, text("null")]);
            for keyword in &mut keywords {
                if let ("enum", Node::Array(choices)) = (&*keyword.key, &mut keyword.value) {
                    choices.push(Node::Null);
                }
            }
        } else if is_nullable {
            keywords.push(Member::new("nullable", Node::Bool(true)));
        }
        let head = [Member::new("type", types)]
            .into_iter()
            .chain(description(notes));
        Node::Object(head.chain(keywords).chain(parts).collect())
    }

    fn union(&self, mut choices: Vec<Form>, is_nullable: bool, mut notes: Vec<String>) -> Json {
        match self.subset {
            Subset::OpenAi => choices.extend(is_nullable.then(|| Form::of(Kind::Null))),
            // Vertex AI takes no keyword beside `anyOf`.
            Subset::Gemini => {
                choices[0].is_nullable = is_nullable;
                choices[0].notes.splice(..0, std::mem::take(&mut notes));
            }
        }
        let choices = choices.into_iter().map(|choice| self.write(choice));
        object([("anyOf", Node::Array(choices.collect()))], notes)
    }

    fn fields(&self, fields: Vec<Property>) -> Vec<Member<'static>> {
        let is_openai = self.subset == Subset::OpenAi;
        let needed = fields
            .iter()
            .filter(|field| is_openai || field.role == Role::Required);
        let needed = Vec::from_iter(needed.map(|field| text(field.name.clone())));
        let property = |mut field: Property| {
            if self.needs_set_null(&field) {
                field.form = or_set_null(field.form);
            }
            field.form.is_nullable |= is_openai && field.role != Role::Required;
            Member::new(field.name, self.write(field.form))
        };
        let properties = Node::Object(fields.into_iter().map(property).collect());
        let mut parts = vec![Member::new("properties", properties)];
        if is_openai || !needed.is_empty() {
            parts.push(Member::new("required", Node::Array(needed)));
        }
        parts.extend(is_openai.then(|| Member::new("additionalProperties", Node::Bool(false))));
        parts
    }
}

fn or_set_null(mut form: Form) -> Form {
    let notes = std::mem::take(&mut form.notes);
    let marker = Kind::Object(vec![required(SET_NULL, Form::of(Kind::Scalar("boolean")))]);
    let either = Form {
        notes,
        ..Form::any_of(vec![form, Form::of(marker)])
    };
    either.noted(format!(
        r#"Here null leaves this out. To give null as its value, send {{"{SET_NULL}":true}}."#
    ))
}

fn required(name: &str, form: Form) -> Property {
    Property {
        old_names: BTreeSet::new(),
        name: name.to_owned(),
        form,
        role: Role::Required,
    }
}

fn text(text: impl Into<String>) -> Json {
    Node::String(text.into().into())
}

fn object<const N: usize>(members: [(&'static str, Json); N], notes: Vec<String>) -> Json {
    let members = members
        .into_iter()
        .map(|(key, value)| Member::new(key, value));
    Node::Object(description(notes).into_iter().chain(members).collect())
}

fn description(notes: Vec<String>) -> Option<Member<'static>> {
    let join = |mut all: String, next: String| {
        all.truncate(all.trim_end().len());
        let stop = if all.ends_with(char::is_alphanumeric) {
            "."
        } else {
            ""
        };
        format!("{all}{stop} {next}")
    };
    Some(Member::new(
        "description",
        text(notes.into_iter().reduce(join)?),
    ))
}
