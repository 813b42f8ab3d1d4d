//! Turns arguments that fit the published schema into those that the original describes.
//!
//! It refuses nothing. Whatever it does not recognise is left for the checker, so arguments in
//! their original form pass through.

use super::{Form, Kind, Property, Rewritten, Role, SET_NULL, Subset, is_within, type_of};
use crate::{DEFAULT_NESTING, Member, Node};

/// How far into a value the choices of a union are compared.
const LEVELS_COMPARED: usize = 4;

impl Rewritten {
    pub fn restore(&self, arguments: &mut Node<'_>) {
        self.restore_as(&self.root, arguments, 2 * DEFAULT_NESTING);
    }

    /// `steps` ends references that lead in a circle.
    fn restore_as(&self, form: &Form, value: &mut Node<'_>, steps: usize) {
        let Some(steps) = steps.checked_sub(1) else {
            return;
        };
        match (&form.kind, &mut *value) {
            (Kind::Reference(at), _) => self.restore_as(&self.definitions[*at].1, value, steps),
            (Kind::Union(choices), _) => {
                let fit = |choice| Some((self.fit(choice, value, LEVELS_COMPARED)?, choice));
                // The last of equals is taken, so the order is reversed.
                let best = choices
                    .iter()
                    .rev()
                    .filter_map(fit)
                    .max_by_key(|(fit, _)| *fit);
                if let Some((_, choice)) = best {
                    self.restore_as(choice, value, steps);
                }
            }
            (Kind::Text(name), Node::String(text)) => {
                if let Some(spelled) = spelled(text, *name) {
                    *value = spelled;
                }
            }
            (Kind::Array(form), Node::Array(items)) => {
                (items.iter_mut()).for_each(|item| self.restore_as(form, item, steps))
            }
            (Kind::Pairs(form), Node::Array(pairs)) if pairs.iter().all(is_pair) => {
                let member = |pair: &mut Node<'_>| {
                    let mut value = pair.take("value").unwrap_or_default().into_owned();
                    self.restore_as(form, &mut value, steps);
                    Member::new(pair.text("key").unwrap_or_default().to_owned(), value)
                };
                *value = Node::Object(pairs.iter_mut().map(member).collect());
            }
            (Kind::Object(fields), Node::Object(members)) => {
                self.restore_fields(fields, members, steps)
            }
            _ => {}
        }
    }

    fn restore_fields(&self, fields: &[Property], members: &mut Vec<Member<'_>>, steps: usize) {
        let mut others = Vec::new();
        members.retain_mut(|Member { key, value, .. }| {
            let named = fields.iter().find(|field| field.name == *key);
            let renamed = || fields.iter().find(|field| field.old_names.contains(&**key));
            let Some(field) = named.or_else(renamed) else {
                return true;
            };
            if value.is_null() {
                return self.subset == Subset::Gemini || field.role == Role::Required;
            }
            if let [
                Member {
                    key,
                    value: Node::Bool(is_set),
                    ..
                },
            ] = value.members()
                && key == SET_NULL
                && self.needs_set_null(field)
            {
                let is_set = *is_set;
                *value = Node::Null;
                return is_set;
            }
            self.restore_as(&field.form, value, steps);
            match (field.role, value) {
                (Role::Rest, Node::Object(rest)) => others.append(rest),
                _ => return true,
            }
            false
        });
        members.append(&mut others);
    }

    /// `None` if the value is not of this form. The form that it follows more closely scores higher.
    fn fit(&self, form: &Form, value: &Node<'_>, levels: usize) -> Option<usize> {
        let Some(levels) = levels.checked_sub(1) else {
            return Some(0);
        };
        match (&form.kind, value) {
            (_, Node::Null) => Some(0),
            (Kind::Reference(at), _) => self.fit(&self.definitions[*at].1, value, levels),
            (Kind::Union(choices), _) => choices
                .iter()
                .filter_map(|one| self.fit(one, value, levels))
                .max(),
            (Kind::Scalar(name), _) => {
                let is_it = |choice: &Node<'_>| choice.fingerprint() == value.fingerprint();
                let is_chosen = form.choices().is_none_or(|all| all.iter().any(is_it));
                (is_within(type_of(value), name) && is_chosen).then_some(1)
            }
            (Kind::Text(None), _) => Some(0),
            (Kind::Text(name), Node::String(text)) => spelled(text, *name).map(|_| 2),
            (Kind::Array(form), Node::Array(items)) => items
                .first()
                .map_or(Some(1), |item| self.fit(form, item, levels)),
            (Kind::Pairs(_), Node::Array(pairs)) => pairs.iter().all(is_pair).then_some(1),
            (Kind::Object(fields), Node::Object(members)) => {
                let mut named = 0;
                for field in fields {
                    let renamed = || field.old_names.iter().find_map(|name| value.get(name));
                    match value.get(&field.name).or_else(renamed) {
                        Some(value) => named += 1 + self.fit(&field.form, value, levels)?,
                        None if field.role == Role::Required => return None,
                        None => {}
                    }
                }
                Some(2 * named + usize::from(members.len() == fields.len()))
            }
            _ => None,
        }
    }
}

fn spelled(text: &str, name: Option<&str>) -> Option<Node<'static>> {
    let value = Node::parse(text, DEFAULT_NESTING / 2).ok()?;
    name.is_none_or(|name| type_of(&value) == name)
        .then(|| value.into_owned())
}

fn is_pair(pair: &Node<'_>) -> bool {
    pair.members().len() == 2 && pair.text("key").is_some() && pair.get("value").is_some()
}
