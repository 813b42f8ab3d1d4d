//! The objects that serde makes when it writes one value's keys among another's.

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::object;

use super::describe::Types;
use crate::definition::{Definition, Field, Form};

/// Flattened enums multiply. Past this many objects, their keys go undescribed.
const MOST_OBJECTS: usize = 64;

/// How many names and choices are followed on the way to an object.
const DEEPEST: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Object {
    pub(super) fields: Vec<Field>,
    open: bool,
}

impl Object {
    pub(super) fn tag(&mut self, key: &str, value: &str) {
        self.fields
            .insert(0, Field::new(key, false, constant(value)));
    }
}

impl Types<'_> {
    /// Each of `objects`, with the keys of each object that `inner` can be.
    pub(super) fn flattened(
        &mut self,
        objects: Vec<Object>,
        inner: &Definition,
        may_be_absent: bool,
        name: &str,
    ) -> Result<Vec<Object>, String> {
        let known = self.objects_of(inner, DEEPEST)?;
        let known = known.filter(|known| known.len() * objects.len() <= MOST_OBJECTS);
        let mut additions = known.unwrap_or_else(|| {
            self.notes.push(format!(
                "the keys of the flattened `{name}` are not known, so its schema allows any; serde may still refuse a value"
            ));
            vec![any_object()]
        });
        match additions.as_mut_slice() {
            [only] if may_be_absent => only.fields.iter_mut().for_each(|field| {
                (field.optional, field.is_needed_to_read) = (true, false);
            }),
            _ => additions.extend(may_be_absent.then(Object::default)),
        }
        let joined = objects.iter().flat_map(|object| {
            additions.iter().map(|addition| Object {
                fields: [&object.fields[..], &addition.fields].concat(),
                open: object.open || addition.open,
            })
        });
        Ok(joined.collect())
    }

    fn objects_of(
        &mut self,
        definition: &Definition,
        depth: usize,
    ) -> Result<Option<Vec<Object>>, String> {
        let Some(depth) = depth.checked_sub(1) else {
            return Ok(None);
        };
        let parts: Vec<(Option<(String, String)>, Definition)> = match self
            .form_of(definition)?
            .clone()
        {
            Form::Struct { fields, open } => return Ok(Some(vec![Object { fields, open }])),
            Form::Map(_) => return Ok(Some(vec![any_object()])),
            Form::Schema(_) => return Ok(Some(vec![Object::default()])),
            Form::Enum(values) => return Ok(unit_variants(&values)),
            Form::Tagged { tag, variants } => {
                let tagged = |(name, variant)| (Some((tag.clone(), name)), variant);
                variants.into_iter().map(tagged).collect()
            }
            Form::Untagged(choices) => choices.into_iter().map(|choice| (None, choice)).collect(),
            named @ Form::Named(_) if named != definition.form => vec![(None, named.into())],
            _ => return Ok(None),
        };
        let mut all = Vec::new();
        for (tag, part) in parts {
            let objects = self.objects_of(&part, depth)?;
            let Some(mut objects) = objects.filter(|_| all.len() < MOST_OBJECTS) else {
                return Ok(None);
            };
            if let Some((key, value)) = tag {
                objects
                    .iter_mut()
                    .for_each(|object| object.tag(&key, &value));
            }
            all.extend(objects);
        }
        Ok(Some(all))
    }
}

fn any_object() -> Object {
    Object {
        fields: Vec::new(),
        open: true,
    }
}

/// Flattened, a variant with no data is its name with the value `null`.
fn unit_variants(values: &Json) -> Option<Vec<Object>> {
    let names: Option<Vec<&str>> = match values {
        Json::Array(names) => names.iter().map(Json::as_str).collect(),
        Json::Object(described) => Some(described.iter().map(|(name, _)| &**name).collect()),
        _ => None,
    };
    let null = || Form::Schema(object([("type", "null".into())])).into();
    let objects = names?.into_iter().map(|name| Object {
        fields: vec![Field::new(name, false, null())],
        open: false,
    });
    Some(objects.collect())
}

pub(super) fn one_of(objects: Vec<Object>) -> Definition {
    let definition = |Object { fields, open }| Definition::from(Form::Struct { fields, open });
    match <[Object; 1]>::try_from(objects) {
        Ok([only]) => definition(only),
        Err(objects) => Form::Untagged(objects.into_iter().map(definition).collect()).into(),
    }
}

pub(super) fn constant(text: &str) -> Definition {
    Form::Enum(Json::Array(vec![text.into()])).into()
}
