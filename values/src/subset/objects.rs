//! Objects, which a subset can describe only by naming every key.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::keywords::Keywords;
use super::read::Reader;
use super::{Form, Kind, Property, REST, Role, Subset};
use crate::Node;

/// The schemas of each field, in the order in which the fields are first named.
#[derive(Default)]
struct Fields<'s> {
    order: Vec<&'s str>,
    schemas: HashMap<&'s str, Vec<&'s Node<'s>>>,
}

impl<'s> Fields<'s> {
    fn add(&mut self, properties: &'s Node<'s>) {
        for field in properties.members() {
            let schemas = self.schemas.entry(&field.key).or_default();
            self.order.extend(schemas.is_empty().then_some(&*field.key));
            if schemas
                .iter()
                .all(|one| one.to_json() != field.value.to_json())
            {
                schemas.push(&field.value);
            }
        }
    }
}

impl<'s> Reader<'s> {
    /// Takes the keywords that it uses. `None` for an object that can only be JSON text.
    pub(super) fn object(&mut self, keywords: &mut Keywords<'s>, depth: usize) -> Option<Form> {
        let mut own = Fields::default();
        keywords
            .all("properties")
            .for_each(|fields| own.add(fields));
        let conditional = self.conditional_fields(keywords);
        let required = keywords.all("required").flat_map(Node::items);
        let required = Vec::from_iter(required.filter_map(Node::as_str));
        let others = keywords.first("additionalProperties");
        let is_closed = matches!(others, Some(Node::Bool(false)));
        let has_patterns = keywords.first("patternProperties").is_some();
        let values = others.filter(|it| !it.members().is_empty() && !has_patterns);

        let is_nameless = own.order.is_empty() && conditional.order.is_empty();
        if is_nameless && depth > 0 && (!is_closed || has_patterns || self.subset == Subset::Gemini)
        {
            self.obstacles.insert("an object that names no key".into());
            let pairs = self.pairs(values?, depth);
            keywords
                .0
                .retain(|(key, _)| !matches!(*key, "properties" | "additionalProperties"));
            return Some(pairs);
        }

        let is_required: HashSet<_> = required.iter().copied().collect();
        let mut named = HashSet::new();
        let mut fields = Vec::new();
        let names = own.order.iter().chain(&conditional.order).chain(&required);
        for name in names.filter(|name| named.insert(**name)) {
            self.fields += 1;
            self.characters += name.len();
            let form = match (own.schemas.get(name), conditional.schemas.get(name)) {
                (Some(all), _) if all.iter().any(|one| is_forbidden(one)) => continue,
                (Some(all), _) => self.form(all, depth + 1),
                (None, Some(any)) => Form::any_of(
                    any.iter()
                        .map(|one| self.form(&[*one], depth + 1))
                        .collect(),
                ),
                (None, None) => self.form(values.as_slice(), depth + 1),
            };
            let role = if is_required.contains(name) {
                Role::Required
            } else {
                Role::Optional
            };
            fields.push(Property {
                name: (*name).to_owned(),
                old_names: BTreeSet::new(),
                form,
                role,
            });
        }
        if self.subset == Subset::OpenAi {
            let has_optional = fields.iter().any(|field| field.role == Role::Optional);
            self.obstacles
                .extend(has_optional.then(|| "an optional field".into()));
            self.obstacles
                .extend((!is_closed).then(|| "an open object".into()));
        }
        if others.is_some() && !is_closed || has_patterns {
            let form = match values {
                Some(values) => self.pairs(values, depth + 1),
                None => self.text(Some("object"), Keywords::default()),
            };
            let mut name = REST.to_owned();
            while named.contains(&*name) {
                name.push('_');
            }
            let form = form.noted("Its keys are added to those beside it.");
            fields.push(Property {
                name,
                old_names: BTreeSet::new(),
                form,
                role: Role::Rest,
            });
        }
        keywords
            .0
            .retain(|(key, _)| !matches!(*key, "properties" | "required" | "additionalProperties"));
        Some(Form::of(Kind::Object(fields)))
    }

    fn pairs(&mut self, values: &'s Node<'s>, depth: usize) -> Form {
        self.fields += 2;
        Form::of(Kind::Pairs(Box::new(self.form(&[values], depth + 2))))
    }

    /// The fields that only some branch of an object names. The object must offer them all.
    fn conditional_fields(&mut self, keywords: &Keywords<'s>) -> Fields<'s> {
        let branches = |keywords: &Keywords<'s>| -> Vec<&'s Node<'s>> {
            let of = |(key, value): &(&str, &'s Node<'s>)| match *key {
                "anyOf" | "oneOf" => value.items().iter().collect(),
                "dependentSchemas" => value.members().iter().map(|one| &one.value).collect(),
                "then" | "else" => vec![*value],
                _ => Vec::new(),
            };
            keywords.0.iter().flat_map(of).collect()
        };
        let (mut fields, mut pending) = (Fields::default(), branches(keywords));
        let mut next = 0;
        while let Some(branch) = pending.get(next).copied() {
            let mut inner = Keywords::default();
            self.gather(branch, &mut inner);
            inner
                .all("properties")
                .for_each(|properties| fields.add(properties));
            pending.extend(branches(&inner));
            next += 1;
        }
        fields
    }
}

fn is_forbidden(schema: &Node<'_>) -> bool {
    matches!(schema, Node::Bool(false))
        || schema.get("not").is_some_and(|not| not.to_json() == "{}")
}
