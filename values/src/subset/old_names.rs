//! Gives fields their old names, which no schema shows, so that what is sent under one is restored too.

use std::collections::HashSet;
use std::ptr;

use super::{Form, Kind, Rewritten};
use crate::Shape;
use crate::shape::Kind as ShapeKind;

impl Rewritten {
    /// `shape` is what the original schema describes.
    pub fn with_old_names<'a>(mut self, shape: &'a Shape<'a>) -> Self {
        if shape.contains(|one| one.fields().iter().any(|field| !field.old_names.is_empty())) {
            let mut walk = Walk::default();
            walk.visit(&mut self.root, shape);
            while let Some((at, shape)) = walk.references.pop() {
                walk.visit(&mut self.definitions[at].1, shape);
            }
        }
        self
    }
}

#[derive(Default)]
struct Walk<'a> {
    seen: HashSet<(*const Form, *const Shape<'a>)>,
    references: Vec<(usize, &'a Shape<'a>)>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, form: &mut Form, shape: &'a Shape<'a>) {
        if !self
            .seen
            .insert((ptr::from_ref(&*form), ptr::from_ref(shape)))
        {
            return;
        }
        match (&mut form.kind, shape.base()) {
            (Kind::Reference(at), _) => self.references.push((*at, shape)),
            // A subset flattens and merges choices, so each variant is tried on each of them.
            (_, ShapeKind::Union(variants)) => {
                variants.iter().for_each(|one| self.visit(form, one));
            }
            (_, ShapeKind::Tagged { variants, .. }) => {
                variants.iter().for_each(|(_, one)| self.visit(form, one));
            }
            (Kind::Union(choices), _) => choices.iter_mut().for_each(|one| self.visit(one, shape)),
            (Kind::Array(form), ShapeKind::Array(inner))
            | (Kind::Pairs(form), ShapeKind::Map(inner)) => self.visit(form, inner),
            (Kind::Object(properties), _) => {
                for property in properties {
                    if let Some(field) = shape.field(&property.name) {
                        let old_names = field.old_names.iter().copied().map(String::from);
                        property.old_names.extend(old_names);
                        self.visit(&mut property.form, &field.shape);
                    }
                }
            }
            _ => {}
        }
    }
}
