//! Naming each repeated shape once.

use std::collections::{BTreeSet, HashMap, HashSet};

use mcp_gen_dsl::model::Placement;
use mcp_gen_listing::json::Inspect;

use super::{Draft, NamedType};
use crate::definition::{Definition, Form};
use crate::yaml::YamlText;
use crate::{type_name, unique};

/// A scalar with keywords gets a name once this many fields of one name have it.
const COMMON: usize = 3;

/// Moves every struct, enum and union that is written twice into `types`, and the commonest scalars too.
pub(super) fn name_repeats(draft: &mut Draft<'_>) {
    let mut namer = Namer {
        taken: std::mem::take(&mut draft.type_names),
        ..Namer::default()
    };
    let operands = draft.tools.iter_mut().flat_map(|tool| &mut tool.operands);
    for (_, operand) in operands {
        namer.number(operand);
    }
    for named in &mut draft.types {
        namer.number(&mut named.definition);
        // What has a name already counts as repeated wherever else it is written out.
        if let Some(key) = namer
            .shape_key(&named.definition)
            .filter(|_| named.definition.keywords.is_empty())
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

#[derive(Default)]
struct Namer {
    /// A number for each form, by its text with the numbers of the forms within it.
    numbers: HashMap<String, usize>,
    forms: HashMap<*const Definition, usize>,
    counts: HashMap<String, isize>,
    /// For each name of a field, its scalars by their counts.
    ranks: HashMap<String, BTreeSet<(isize, String)>>,
    names: HashMap<String, String>,
    taken: HashSet<String>,
    types: Vec<NamedType>,
}

impl Namer {
    /// Gives equal forms equal numbers, from the inside out. Returns a short placeholder for the definition,
    /// so that the text of a nested form is not written again at each level.
    fn number(&mut self, definition: &mut Definition) -> Definition {
        let mut inner = Vec::new();
        for (_, child) in definition.children() {
            let stand_in = self.number(child);
            inner.push(std::mem::replace(child, stand_in));
        }
        let (text, next) = (text(&definition.form.clone().into()), self.numbers.len());
        for ((_, child), original) in definition.children().into_iter().zip(inner) {
            *child = original;
        }
        let number = *self.numbers.entry(text).or_insert(next);
        self.forms.insert(definition, number);
        Definition {
            form: Form::Named(format!("T{number}")),
            keywords: definition.keywords.clone(),
        }
    }

    /// The same for two definitions that differ only in the keywords beside their form.
    fn shape_key(&self, definition: &Definition) -> Option<String> {
        let deserves_a_name = match &definition.form {
            Form::Struct { fields, .. } => !fields.is_empty(),
            Form::Enum(values) => values.items().len() + values.members().len() > 1,
            Form::Tagged { .. } | Form::Untagged(_) => true,
            _ => false,
        };
        let number = self.forms.get(&&raw const *definition);
        number.filter(|_| deserves_a_name).map(usize::to_string)
    }

    fn count(&mut self, definition: &mut Definition, field: &str, by: isize) {
        if let Some(key) = self.shape_key(definition) {
            *self.counts.entry(key).or_default() += by;
        } else if let Some(key) = scalar_key(definition, field) {
            let count = self.counts.entry(key.clone()).or_default();
            let ranks = self.ranks.entry(field.to_owned()).or_default();
            ranks.remove(&(*count, key.clone()));
            *count += by;
            ranks.insert((*count, key));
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
        } else if let Some(key) = self
            .shape_key(definition)
            .filter(|key| count(key) > 1 || self.names.contains_key(key))
        {
            let mut shape = Definition::from(std::mem::replace(&mut definition.form, Form::Opaque));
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
        let best = self.ranks.get(field).and_then(BTreeSet::last);
        self.names.contains_key(key)
            || best.is_some_and(|(count, best)| best == key && count.unsigned_abs() >= COMMON)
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

pub(super) fn text(definition: &Definition) -> String {
    YamlText::document(&[(String::new(), definition.to_node())]).text
}

fn scalar_key(definition: &Definition, field: &str) -> Option<String> {
    let is_built_in =
        matches!(&definition.form, Form::Named(name) if name.starts_with(char::is_lowercase));
    // These say how a field is sent, so a named type cannot have them.
    let mut field_keys = Placement::KEYS.into_iter().chain(["header"]);
    let is_placed = field_keys.any(|key| definition.get(key).is_some());
    let is_movable = !definition.keywords.is_empty() && !is_placed;
    (is_built_in && is_movable).then(|| format!("{field:?}{}", text(definition)))
}
