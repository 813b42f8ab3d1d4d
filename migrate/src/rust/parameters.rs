//! From a method's parameters to a tool's input.

use heck::ToSnakeCase;
use syn::ext::IdentExt;
use syn::{FnArg, Pat};

use super::attributes;
use super::builder::{IN_SCOPE, ToolBuilder};
use super::describe::Direction;
use super::index::is_visible;
use super::resolve::Scope;
use super::ty::Ty;
use crate::definition::{Definition, Field};
use crate::unique;

/// Structs that serde cannot read are built from their fields down to this depth.
const DEEPEST_LITERAL: usize = 4;

impl ToolBuilder<'_> {
    /// The fields of the input, and the expression that passes each.
    pub(super) fn parameters(
        &mut self,
        signature: &syn::Signature,
        scope: &Scope<'_>,
    ) -> Result<(Vec<Field>, Vec<String>), String> {
        let (mut fields, mut arguments) = (Vec::<Field>::new(), Vec::new());
        for parameter in &signature.inputs {
            let FnArg::Typed(parameter) = parameter else {
                continue;
            };
            let wanted = match &*parameter.pat {
                Pat::Ident(binding) => binding
                    .ident
                    .unraw()
                    .to_string()
                    .trim_start_matches('_')
                    .to_owned(),
                _ => "argument".to_owned(),
            };
            let name = unique(&wanted, |name| {
                name.is_empty() || fields.iter().any(|field| field.name == name)
            });
            let passed = match is_static(&parameter.ty) {
                true => Err("it is borrowed for `'static`".to_owned()),
                false => self.field(&name, "", scope.ty(&parameter.ty)),
            };
            let (field, argument) = passed.map_err(|reason| {
                format!("its parameter `{name}` cannot be read from JSON: {reason}")
            })?;
            fields.push(field);
            arguments.push(argument);
        }
        Ok((fields, arguments))
    }

    /// A field that gives a `ty`, and the expression for that. `prefix` leads to the field, if it is a nested one.
    fn field(&mut self, name: &str, prefix: &str, ty: Ty) -> Result<(Field, String), String> {
        // `the_` is kept for the bindings made here, so that none stands for another field.
        let is_taken = name.starts_with("the_")
            || prefix.is_empty() && (IN_SCOPE.contains(&name) || name == self.service);
        let spellings = [name.to_owned(), format!("r#{name}")].into_iter();
        let plain = spellings
            .filter(|text| text != "gen")
            .find(|text| syn::parse_str::<syn::Ident>(text).is_ok());
        let plain = plain.filter(|_| !is_taken && name.is_ascii() && name == name.to_snake_case());
        let binding = plain
            .clone()
            .unwrap_or_else(|| format!("the_{}", name.to_snake_case()));
        let place = format!("{prefix}{binding}");

        let (mut definition, optional, argument) = match self.literal(&ty, &place)? {
            Some((definition, argument)) => (definition, false, argument),
            None => match self.passing(ty, &place) {
                (Ty::Option(inner), argument) => (
                    self.types.exact(&inner, Direction::Deserialize)?,
                    true,
                    argument,
                ),
                (owned, argument) => (
                    self.types.exact(&owned, Direction::Deserialize)?,
                    false,
                    argument,
                ),
            },
        };
        if plain.is_none() {
            definition.set("rustName", binding);
        }
        Ok((Field::new(name, optional, definition), argument))
    }

    /// A type that serde cannot read is built in the `call`: by `FromStr`, or from its fields if all are public.
    fn literal(&mut self, ty: &Ty, place: &str) -> Result<Option<(Definition, String)>, String> {
        let (borrow, target) = match ty {
            Ty::Reference(target) => ("&", &**target),
            ty => ("", ty),
        };
        let Ty::Local { path, arguments } = target else {
            return Ok(None);
        };
        if self.index.has_serde(path, "Deserialize") || !self.index.is_visible(path) {
            return Ok(None);
        }
        if arguments.is_empty() && self.index.implements(path, "FromStr") {
            let description = format!("A `{}`, as text.", target.short());
            let definition = Definition::named("string").with("description", description);
            let parsed = self.failures.parse(place, &self.index.public_path(path));
            return Ok(Some((definition, format!("{borrow}{parsed}"))));
        }
        let (Some(item), Some(scope)) = (
            self.index.item(path),
            Scope::inside(self.index, path, arguments),
        ) else {
            return Ok(None);
        };
        let syn::Item::Struct(syn::ItemStruct {
            fields: syn::Fields::Named(body),
            ..
        }) = &item.syntax
        else {
            return Ok(None);
        };
        let members = || {
            body.named
                .iter()
                .filter(|field| !attributes::is_never_built(&field.attrs))
        };
        let is_closed =
            self.index.is_dependency() && attributes::has(item.attributes(), "non_exhaustive");
        let is_open = !is_closed
            && members().all(|field| {
                is_visible(&field.vis)
                    && !is_static(&field.ty)
                    && attributes::conditions(&field.attrs).is_empty()
            });
        if !is_open || place.matches('.').count() >= DEEPEST_LITERAL {
            return Ok(None);
        }
        let (mut fields, mut text) = (
            Vec::new(),
            format!("{borrow}{} {{\n", self.index.public_path(path)),
        );
        for (ident, member) in members().filter_map(|member| Some((member.ident.as_ref()?, member)))
        {
            let (mut field, value) = self.field(
                &ident.unraw().to_string(),
                &format!("{place}."),
                scope.ty(&member.ty),
            )?;
            field.definition.describe(attributes::docs(&member.attrs));
            fields.push(field);
            text += &format!("    {ident}: {},\n", value.replace('\n', "\n    "));
        }
        let mut definition = Definition::closed(fields);
        definition.describe(attributes::docs(item.attributes()));
        Ok(Some((definition, text + "}")))
    }
}

/// An argument lives only as long as its call.
fn is_static(ty: &syn::Type) -> bool {
    attributes::written(ty).contains("&'static")
}
