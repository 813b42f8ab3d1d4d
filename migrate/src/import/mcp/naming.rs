//! Naming each repeated shape once.

use std::collections::{HashMap, HashSet};

use super::{Draft, NamedType};
use crate::import::definition::{Definition, Form};
use crate::import::yaml::Written;
use crate::import::{type_name, unique};
use crate::json::Inspect;

/// A scalar with keywords gets a name once this many fields of one name have it.
const COMMON: usize = 3;

/// Replaces each type from `known` on that equals an earlier one, as the `$defs` of two tools often do.
pub(super) fn merge_twins(
    types: &mut Vec<NamedType>,
    known: usize,
    mut operand: Definition,
) -> Definition {
    let mut fresh = types.split_off(known.min(types.len()));
    let stem = |name: &str| {
        name.trim_end_matches(|c: char| c.is_ascii_digit())
            .to_owned()
    };
    let outline = |definition: &Definition| renamed(definition, &|name| Some(stem(name)));
    let twin_of = |new: &NamedType| {
        let mut namesakes = types
            .iter()
            .filter(|old| stem(&old.name) == stem(&new.name));
        namesakes.find(|old| outline(&old.definition) == outline(&new.definition))
    };
    // Types may refer to each other, so all are taken for twins until one is shown not to be.
    let mut twins: HashMap<String, &NamedType> = fresh
        .iter()
        .filter_map(|new| Some((new.name.clone(), twin_of(new)?)))
        .collect();
    loop {
        let twin_name = |name: &str| twins.get(name).map(|old| old.name.clone());
        let differs = |new: &&NamedType| {
            twins
                .get(&new.name)
                .is_some_and(|old| old.definition != renamed(&new.definition, &twin_name))
        };
        match fresh.iter().find(differs) {
            Some(new) => twins.remove(&new.name),
            None => break,
        };
    }
    let twin_name = |name: &str| twins.get(name).map(|old| old.name.clone());
    fresh.retain(|new| !twins.contains_key(&new.name));
    for definition in fresh
        .iter_mut()
        .map(|new| &mut new.definition)
        .chain([&mut operand])
    {
        *definition = renamed(definition, &twin_name);
    }
    types.append(&mut fresh);
    operand
}

fn renamed(definition: &Definition, new_name: &dyn Fn(&str) -> Option<String>) -> Definition {
    fn rename(definition: &mut Definition, new_name: &dyn Fn(&str) -> Option<String>) {
        if let Form::Named(name) = &mut definition.form {
            *name = new_name(name).unwrap_or_else(|| name.clone());
        }
        definition
            .children()
            .into_iter()
            .for_each(|(_, child)| rename(child, new_name));
    }
    let mut copy = definition.clone();
    rename(&mut copy, new_name);
    copy
}

/// Moves every struct, enum and union that is written twice into `types`, and the commonest scalars too.
pub(super) fn name_repeats(draft: &mut Draft<'_>) {
    let mut namer = Namer {
        counts: HashMap::new(),
        names: HashMap::new(),
        taken: draft.types.iter().map(|named| named.name.clone()).collect(),
        types: Vec::new(),
    };
    for named in &draft.types {
        // What has a name already counts as repeated wherever else it is written out.
        if let Some(key) =
            shape_key(&named.definition).filter(|_| named.definition.keywords.is_empty())
        {
            namer.names.entry(key).or_insert_with(|| named.name.clone());
        }
    }
    let mut places = Vec::new();
    for named in &mut draft.types {
        let owner = named.name.as_str();
        places.extend(
            named
                .definition
                .children()
                .into_iter()
                .map(|(field, child)| (owner, field.unwrap_or("item"), child)),
        );
    }
    for tool in &mut draft.tools {
        let owner = tool.name.as_str();
        for (key, operand) in &mut tool.operands {
            match *key {
                "output" => places.push((owner, "output", operand)),
                _ => places.extend(
                    operand
                        .children()
                        .into_iter()
                        .map(|(field, child)| (owner, field.unwrap_or("item"), child)),
                ),
            }
        }
    }
    for (_, field, definition) in &mut places {
        namer.count(definition, field, 1);
    }
    for (owner, field, definition) in places {
        namer.visit(definition, owner, field);
    }
    draft.types.append(&mut namer.types);
}

struct Namer {
    counts: HashMap<String, isize>,
    names: HashMap<String, String>,
    taken: HashSet<String>,
    types: Vec<NamedType>,
}

impl Namer {
    fn count(&mut self, definition: &mut Definition, field: &str, by: isize) {
        if let Some(key) = shape_key(definition).or_else(|| scalar_key(definition, field)) {
            *self.counts.entry(key).or_default() += by;
        }
        for (name, child) in definition.children() {
            self.count(child, name.unwrap_or(field), by);
        }
    }

    fn visit(&mut self, definition: &mut Definition, owner: &str, field: &str) {
        let count = |key: &String| self.counts.get(key).copied().unwrap_or_default();
        if let Some(key) = scalar_key(definition, field).filter(|key| self.is_commonest(key, field))
        {
            let name = self.name(key, definition.clone(), owner, field);
            *definition = Definition::named(&name);
        } else if let Some(key) =
            shape_key(definition).filter(|key| count(key) > 1 || self.names.contains_key(key))
        {
            let mut shape = Definition::from(definition.form.clone());
            if !self.names.contains_key(&key) {
                // From now on, what lies inside is written once.
                let copies = count(&key) - 1;
                for (name, child) in shape.children() {
                    self.count(child, name.unwrap_or(field), -copies);
                }
                self.visit_children(&mut shape, owner, field);
            }
            definition.form = Form::Named(self.name(key, shape, owner, field));
        } else {
            self.visit_children(definition, owner, field);
        }
    }

    fn visit_children(&mut self, definition: &mut Definition, owner: &str, field: &str) {
        let item = format!("{field} item");
        let unnamed = if matches!(definition.form, Form::Untagged(_)) {
            field
        } else {
            &item
        };
        let is_tagged = matches!(definition.form, Form::Tagged { .. });
        for (name, child) in definition.children() {
            match (name, scalar_key(child, field)) {
                (Some(name), _) if is_tagged => self.visit_children(child, owner, name),
                (Some(name), _) => self.visit(child, owner, name),
                (None, Some(_)) => {}
                (None, None) => self.visit(child, owner, unnamed),
            }
        }
    }

    /// Only one scalar is named after a field: a second would need a name that says nothing.
    fn is_commonest(&self, key: &str, field: &str) -> bool {
        let prefix = format!("{field:?}");
        let rivals = self
            .counts
            .iter()
            .filter(|(other, _)| other.starts_with(&prefix));
        let best = rivals.max_by_key(|(other, count)| (**count, *other));
        self.names.contains_key(key)
            || best.is_some_and(|(best, count)| best == key && count.unsigned_abs() >= COMMON)
    }

    fn name(&mut self, key: String, definition: Definition, owner: &str, field: &str) -> String {
        if let Some(name) = self.names.get(&key) {
            return name.clone();
        }
        let short =
            Some(type_name(field)).filter(|name| field != "output" && !self.taken.contains(name));
        let name = short.unwrap_or_else(|| {
            unique(&type_name(&format!("{owner} {field}")), |name| {
                self.taken.contains(name)
            })
        });
        self.taken.insert(name.clone());
        self.names.insert(key, name.clone());
        self.types.push(NamedType {
            name: name.clone(),
            definition,
            origin: None,
        });
        name
    }
}

fn text(definition: &Definition) -> String {
    Written::document(&[(String::new(), definition.to_node())]).text
}

/// The same for two definitions that differ only in the keywords beside their form.
fn shape_key(definition: &Definition) -> Option<String> {
    let deserves_a_name = match &definition.form {
        Form::Struct { fields, .. } => !fields.is_empty(),
        Form::Enum(values) => values.items().len() + values.members().len() > 1,
        Form::Tagged { .. } | Form::Untagged(_) => true,
        _ => false,
    };
    deserves_a_name.then(|| text(&definition.form.clone().into()))
}

fn scalar_key(definition: &Definition, field: &str) -> Option<String> {
    let is_built_in =
        matches!(&definition.form, Form::Named(name) if name.starts_with(char::is_lowercase));
    let is_movable = !definition.keywords.is_empty() && definition.get("header").is_none();
    (is_built_in && is_movable).then(|| format!("{field:?}{}", text(definition)))
}
