//! What serde's derives make of a struct or an enum.

use mcp_gen_dsl::model::Json;
use syn::ext::IdentExt;
use syn::{Fields, ItemEnum, Variant};

use super::attributes::{self, Serde, renamed, written};
use super::describe::{Described, Types};
use super::flatten::{Object, constant, one_of};
use super::index::Item;
use super::resolve::Scope;
use super::ty::{Ty, UNIT};
use crate::definition::{Definition, Field, Form};

/// With one of these, a function of the user's decides what the JSON is.
const CUSTOM: [&str; 4] = ["with", "serialize_with", "deserialize_with", "serde_as"];

/// What a container says about all its fields.
#[derive(Clone, Copy)]
struct Container<'a> {
    rule: Option<&'a str>,
    has_default: bool,
}

impl Types<'_> {
    pub(super) fn serde_form(&mut self, path: &str, item: &Item, scope: &Scope<'_>) -> Described {
        let serde = &Serde::of(item.attributes());
        for key in ["into", "from", "try_from"] {
            if let Some(proxy) = serde.text(key)?.and_then(|text| syn::parse_str(&text).ok()) {
                return self.schema(&scope.ty(&proxy));
            }
        }
        let derives = |names: [&str; 2]| {
            names
                .iter()
                .any(|name| self.index.derives_serde(path, name))
        };
        match &item.syntax {
            syn::Item::Enum(body) if derives(["Serialize_repr", "Deserialize_repr"]) => {
                Ok(discriminants(body))
            }
            // Its implementation is written by hand, so it could be anything.
            _ if !derives(["Serialize", "Deserialize"]) => Ok(Definition::named("any")),
            syn::Item::Enum(body) => self.variants(body, serde, scope),
            syn::Item::Struct(body) if serde.has("transparent") => {
                let field = body
                    .fields
                    .iter()
                    .find(|field| !Serde::of(&field.attrs).has("skip"));
                self.schema(&field.map_or(UNIT, |field| scope.ty(&field.ty)))
            }
            syn::Item::Struct(body) => {
                let rule = serde.text("rename_all")?;
                let container = Container {
                    rule: rule.as_deref(),
                    has_default: serde.has("default"),
                };
                let mut definition = self.fields(&body.fields, container, scope)?;
                if let (Some(tag), Form::Struct { fields, .. }) =
                    (serde.text("tag")?, &mut definition.form)
                {
                    let name = serde
                        .text("rename")?
                        .unwrap_or_else(|| body.ident.to_string());
                    fields.insert(0, Field::new(&tag, false, constant(&name)));
                }
                Ok(definition)
            }
            _ => Ok(Definition::named("any")),
        }
    }

    fn fields(
        &mut self,
        fields: &Fields,
        container: Container<'_>,
        scope: &Scope<'_>,
    ) -> Described {
        let is_kept = |field: &&syn::Field| {
            let serde = Serde::of(&field.attrs);
            !(serde.has("skip") || serde.has("skip_serializing") && serde.has("skip_deserializing"))
        };
        let built = || {
            fields
                .iter()
                .filter(|field| !attributes::is_never_built(&field.attrs))
        };
        let kept: Vec<_> = built().filter(is_kept).collect();
        if !matches!(fields, Fields::Named(_)) {
            return match kept.as_slice() {
                parts
                    if parts
                        .iter()
                        .any(|part| Serde::of(&part.attrs).has_any(&CUSTOM)) =>
                {
                    Ok(Definition::named("any"))
                }
                [only] if built().count() == 1 => self.schema(&scope.ty(&only.ty)),
                parts => self.schema(&Ty::Tuple(
                    parts.iter().map(|part| scope.ty(&part.ty)).collect(),
                )),
            };
        }
        let mut objects = vec![Object::default()];
        for field in kept {
            let (serde, ty) = (Serde::of(&field.attrs), scope.ty(&field.ty));
            let (ty, is_option) = match ty {
                Ty::Option(inner) => (*inner, true),
                ty => (ty, false),
            };
            let may_be_absent = is_option || !attributes::conditions(&field.attrs).is_empty();
            let mut definition = match serde.has_any(&CUSTOM) {
                true => Definition::named("any"),
                false => self.schema(&ty)?,
            };
            if serde.has("flatten") {
                objects = self.flattened(objects, &definition, may_be_absent, &ty.short())?;
                continue;
            }
            definition.describe(attributes::docs(&field.attrs));
            let ident = field
                .ident
                .as_ref()
                .map(|ident| ident.unraw().to_string())
                .unwrap_or_default();
            let name = serde
                .text("rename")?
                .unwrap_or_else(|| renamed(&ident, container.rule, false));
            let is_filled_in = may_be_absent
                || container.has_default
                || serde.has_any(&["default", "skip_deserializing"]);
            let may_go_unwritten = serde.has_any(&["skip_serializing", "skip_serializing_if"]);
            let field = Field {
                is_needed_to_read: may_go_unwritten && !is_filled_in,
                ..Field::new(&name, is_filled_in || may_go_unwritten, definition)
            };
            objects
                .iter_mut()
                .for_each(|object| object.fields.push(field.clone()));
        }
        Ok(one_of(objects))
    }

    fn variants(&mut self, body: &ItemEnum, serde: &Serde, scope: &Scope<'_>) -> Described {
        let (rule, field_rule) = (serde.text("rename_all")?, serde.text("rename_all_fields")?);
        let (tag, content) = (serde.text("tag")?, serde.text("content")?);
        let (mut units, mut tagged, mut choices) = (Vec::new(), Vec::new(), Vec::new());
        for variant in body.variants.iter().filter(|variant| {
            !Serde::of(&variant.attrs).has("skip") && !attributes::is_never_built(&variant.attrs)
        }) {
            let own = Serde::of(&variant.attrs);
            let name = own.text("rename")?.unwrap_or_else(|| {
                renamed(&variant.ident.unraw().to_string(), rule.as_deref(), true)
            });
            let own_rule = own.text("rename_all")?.or_else(|| field_rule.clone());
            let payload = match own.has_any(&CUSTOM) {
                true => Definition::named("any"),
                false => self.fields(
                    &variant.fields,
                    Container {
                        rule: own_rule.as_deref(),
                        has_default: false,
                    },
                    scope,
                )?,
            };
            let is_unit = matches!(variant.fields, Fields::Unit);
            let holding =
                |key: &str| Definition::closed(vec![Field::new(key, false, payload.clone())]);
            match (&tag, &content) {
                _ if serde.has("untagged") || own.has("untagged") => {
                    choices.push(with_docs(payload, variant))
                }
                (Some(_), _) if is_unit => {
                    tagged.push((name, with_docs(Definition::closed(Vec::new()), variant)))
                }
                (Some(_), Some(content)) => {
                    tagged.push((name, with_docs(holding(content), variant)))
                }
                (Some(tag), None) => {
                    let mut objects =
                        self.flattened(vec![Object::default()], &payload, false, &name)?;
                    if objects.len() == 1 {
                        tagged.push((name, with_docs(one_of(objects), variant)));
                        continue;
                    }
                    objects.iter_mut().for_each(|object| object.tag(tag, &name));
                    choices.push(with_docs(one_of(objects), variant));
                }
                (None, _) if is_unit => units.push((name, attributes::docs(&variant.attrs))),
                (None, _) => choices.push(with_docs(holding(&name), variant)),
            }
        }
        let first = match tag {
            Some(tag) if !tagged.is_empty() => Some(Form::Tagged {
                tag,
                variants: tagged,
            }),
            _ if units.is_empty() => None,
            _ if units.iter().all(|(_, docs)| docs.is_none()) => Some(Form::Enum(Json::Array(
                units.into_iter().map(|(name, _)| name.into()).collect(),
            ))),
            _ => Some(Form::Enum(Json::Object(
                units
                    .into_iter()
                    .map(|(name, docs)| (name, docs.map_or(Json::Null, Json::from)))
                    .collect(),
            ))),
        };
        choices.splice(..0, first.map(Definition::from));
        match <[Definition; 1]>::try_from(choices) {
            Ok([only]) => Ok(only),
            Err(choices) if choices.is_empty() => Err("there is no variant".to_owned()),
            Err(choices) => Ok(Form::Untagged(choices).into()),
        }
    }
}

fn with_docs(definition: Definition, variant: &Variant) -> Definition {
    attributes::docs(&variant.attrs)
        .into_iter()
        .fold(definition, |definition, text| {
            definition.with("description", text)
        })
}

/// The numbers that `serde_repr` writes; any integer where one of them is not a literal.
fn discriminants(body: &ItemEnum) -> Definition {
    let mut previous = -1_i128;
    let values = body.variants.iter().map(|variant| {
        previous = match &variant.discriminant {
            Some((_, value)) => written(value).replace([' ', '_'], "").parse().ok()?,
            None => previous.checked_add(1)?,
        };
        Some(Json::from(previous))
    });
    values.collect::<Option<_>>().map_or_else(
        || Definition::named("integer"),
        |values| Form::Enum(Json::Array(values)).into(),
    )
}
