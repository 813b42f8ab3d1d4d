//! From a document's schemas to those of tools' inputs, which share one `$defs`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexSet;
use mcp_gen_dsl::model::{Json, Subschemas};
use mcp_gen_listing::json::{Inspect, object};
use mcp_gen_listing::schema::{Schema, is_assertion};

use super::merge::{self, Keywords, to_json};
use super::source::Source;
use super::tidy::tidy;
use super::{text_of, unions};
use crate::{type_name, unique};

const DEEPEST: usize = 40;
/// Inheritance copies, so that a small document can ask for much.
const MOST_COPIED: usize = 20_000_000;
const ANNOTATIONS: [&str; 8] = [
    "description",
    "title",
    "default",
    "deprecated",
    "nullable",
    "x-nullable",
    "format",
    "contentEncoding",
];

pub(super) struct Schemas<'a> {
    pub(super) source: Source<'a>,
    /// The tool or type that is being read.
    pub(super) place: String,
    pub(super) notes: IndexSet<String>,
    /// The name for each reference, and for the text of each schema that extends another.
    names: HashMap<String, String>,
    taken: HashSet<String>,
    extensions: HashSet<String>,
    pending: VecDeque<(String, Cow<'a, Json>)>,
    copied: usize,
}

impl<'a> Schemas<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        Self {
            source,
            place: String::new(),
            notes: IndexSet::new(),
            names: HashMap::new(),
            taken: HashSet::new(),
            extensions: HashSet::new(),
            pending: VecDeque::new(),
            copied: 0,
        }
    }

    pub(super) fn note(&mut self, text: impl std::fmt::Display) {
        self.notes.insert(format!("`{}` {text}", self.place));
    }

    fn loosen(&mut self, cause: &str) {
        self.note(format_args!("has a part that now takes any value: {cause}"));
    }

    /// Counts copies against the limit, and gives whether they are within it.
    pub(super) fn can_copy<'j>(
        &mut self,
        values: impl IntoIterator<Item = &'j Json>,
        times: usize,
    ) -> bool {
        if self.copied <= MOST_COPIED {
            let all = values.into_iter().flat_map(Inspect::descendants);
            let size: usize = all
                .map(|one| 1 + one.as_str().map_or(0, |text| text.len() / 64))
                .sum();
            self.copied = self.copied.saturating_add((size + 1).saturating_mul(times));
        }
        self.copied <= MOST_COPIED
    }

    /// A schema that cannot be read has no keywords.
    pub(super) fn merged(&mut self, schema: &Json) -> Keywords {
        if self.copied > MOST_COPIED {
            return Keywords::new();
        }
        let merged = merge::merged(self.source, schema);
        let keywords = merged
            .inspect_err(|cause| self.loosen(cause))
            .unwrap_or_default();
        self.can_copy(keywords.values(), 1);
        keywords
    }

    /// Whether a property says `readOnly` or `writeOnly`, itself or through its type.
    pub(super) fn has_flag(&self, schema: &Json, flag: &str) -> bool {
        Schema::within(self.source.document, [schema]).annotation(flag) == Some(&Json::Bool(true))
    }

    /// Everything that has been referred to.
    pub(super) fn definitions(&mut self) -> Result<Vec<(String, Json)>, String> {
        let mut all = Vec::new();
        while let Some((name, schema)) = self.pending.pop_front() {
            self.place.clone_from(&name);
            let schema = match schema {
                Cow::Borrowed(schema) => {
                    self.alias(schema).unwrap_or_else(|| self.inline(schema, 0))
                }
                Cow::Owned(schema) => self.inline(&schema, 0),
            };
            all.push((name, schema));
        }
        match self.copied > MOST_COPIED {
            true => Err(format!(
                "the document's schemas expand to more than {MOST_COPIED} values; import fewer operations"
            )),
            false => Ok(all),
        }
    }

    /// A reference to the definition that `key` stands for.
    pub(super) fn define(&mut self, key: &str, wanted: &str, schema: Cow<'a, Json>) -> Json {
        let name = self.names.entry(key.to_owned()).or_insert_with(|| {
            let name = unique(&type_name(wanted), |name| self.taken.contains(name));
            self.taken.insert(name.clone());
            self.pending.push_back((name.clone(), schema));
            name
        });
        object([("$ref", format!("#/$defs/{name}").into())])
    }

    pub(super) fn schema(&mut self, schema: &Json, depth: usize) -> Json {
        if !matches!(schema, Json::Object(_)) {
            return schema.clone();
        }
        if let Some(alias) = self.alias(schema) {
            return alias;
        }
        // An extension that comes again is named, which ends any recursion through it.
        if let Some(base) = parts(schema).find_map(|part| part.text_at("$ref")) {
            let key = schema.to_string();
            if depth > DEEPEST / 2 || !self.extensions.insert(key.clone()) {
                return self.define(&key, last_step(base), Cow::Owned(schema.clone()));
            }
        }
        self.inline(schema, depth)
    }

    /// A reference, if the schema adds nothing but annotations to the one that it names.
    fn alias(&mut self, schema: &Json) -> Option<Json> {
        let mut naming = parts(schema).filter(|part| part.text_at("$ref").is_some());
        let (only, None) = (naming.next()?, naming.next()) else {
            return None;
        };
        let members = || parts(schema).flat_map(Inspect::members);
        let restricts = |key: &str| is_assertion(key) && !["$ref", "allOf", "type"].contains(&key);
        if members().any(|(key, _)| restricts(key) || key == "discriminator")
            || parts(schema)
                .skip(1)
                .any(|part| part.get("allOf").is_some())
        {
            return None;
        }
        let reference = only.text_at("$ref")?;
        let target = self
            .source
            .follow(only)
            .and_then(|_| self.source.target(reference));
        let named = match target {
            Ok(target) => self.define(reference, last_step(reference), Cow::Borrowed(target)),
            Err(cause) => {
                self.loosen(&cause);
                object([])
            }
        };
        let mut keywords: Keywords = named.members().iter().cloned().collect();
        for (key, value) in
            members().filter(|(key, _)| ANNOTATIONS.contains(&&**key) && key != "format")
        {
            keywords.entry(key.clone()).or_insert_with(|| value.clone());
        }
        tidy(&mut keywords);
        Some(to_json(keywords))
    }

    fn inline(&mut self, schema: &Json, depth: usize) -> Json {
        let keywords = self.merged(schema);
        self.keywords(keywords, depth)
    }

    pub(super) fn keywords(&mut self, mut keywords: Keywords, depth: usize) -> Json {
        if depth > DEEPEST {
            self.loosen(&format!("it is nested more than {DEEPEST} deep"));
            return object([]);
        }
        let choices = ["oneOf", "anyOf", "family"]
            .iter()
            .filter_map(|key| keywords.get(*key))
            .map(|all| all.items().len());
        let mapped = keywords
            .get("discriminator")
            .map(|one| one.members_at("mapping").len());
        let shared = keywords.iter().filter(|(key, _)| {
            !["oneOf", "anyOf", "family", "discriminator"].contains(&key.as_str())
        });
        if let Some(times) = choices.chain(mapped).max()
            && !self.can_copy(shared.map(|(_, value)| value), times)
        {
            return object([]);
        }
        unions::spell_out(self.source, &mut keywords);
        if let Some(rest) = keywords.shift_remove("unmerged") {
            keywords.insert("allOf".to_owned(), rest);
        }
        keywords.retain(|key, _| is_assertion(key) || ANNOTATIONS.contains(&&**key));
        let required = self.writable(&mut keywords);
        tidy(&mut keywords);
        for (key, value) in &mut keywords {
            let inner: Vec<_> = match (Subschemas::of(key), value) {
                (None, _) => continue,
                (Some(Subschemas::Map), named) => {
                    named.members_mut().iter_mut().map(|(_, one)| one).collect()
                }
                (_, Json::Array(all)) => all.iter_mut().collect(),
                (_, one) => vec![one],
            };
            inner
                .into_iter()
                .for_each(|one| *one = self.schema(one, depth + 1));
        }
        // In a design, a default would make the field optional.
        for (name, field) in keywords
            .get_mut("properties")
            .into_iter()
            .flat_map(Inspect::members_mut)
        {
            if let (true, Json::Object(members)) = (required.contains(name), field) {
                members.retain(|(key, _)| key != "default");
            }
        }
        to_json(keywords)
    }

    /// Takes out the properties that a request must not have, and describes each required one. Gives those.
    pub(super) fn writable(&self, keywords: &mut Keywords) -> IndexSet<String> {
        let required = keywords.get("required").map_or(&[][..], Inspect::items);
        let mut required: IndexSet<_> = required.iter().map(text_of).collect();
        let Some(Json::Object(fields)) = keywords.get_mut("properties") else {
            return required;
        };
        let listed: HashSet<_> = fields.iter().map(|(name, _)| name.clone()).collect();
        fields.retain(|(_, field)| !self.has_flag(field, "readOnly"));
        let is_emptied = fields.is_empty() && !listed.is_empty();
        let unlisted = required.iter().filter(|name| !listed.contains(*name));
        fields.extend(unlisted.map(|name| (name.clone(), object([]))));
        let kept: HashSet<_> = fields.iter().map(|(name, _)| name).collect();
        required.retain(|name| kept.contains(name));
        if is_emptied {
            keywords
                .entry("additionalProperties".to_owned())
                .or_insert(false.into());
        }
        if let Some(Json::Array(names)) = keywords.get_mut("required") {
            *names = required.iter().map(|name| name.as_str().into()).collect();
        }
        required
    }
}

fn parts(schema: &Json) -> impl Iterator<Item = &Json> {
    std::iter::once(schema).chain(schema.items_at("allOf"))
}

fn last_step(reference: &str) -> &str {
    reference.rsplit('/').next().unwrap_or_default()
}
