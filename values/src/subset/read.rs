//! From a JSON Schema to the forms of a subset, within the sizes that OpenAI documents.

use std::collections::{BTreeSet, HashMap};

use super::keywords::{Keywords, applies, is_annotation, is_kept, sentence};
use super::{Form, Kind, Rewritten, Subset, is_within, type_of};
use crate::{Member, Node};

const MOST_LEVELS: usize = 10;
/// OpenAI takes 5,000 properties, and 120,000 characters of names and choices. The rest is for
/// what the rewriting adds.
const MOST_FIELDS: usize = 2000;
const MOST_CHARACTERS: usize = 80_000;
const MOST_CHOICES: usize = 1000;
/// The characters of an enum that has more than 250 choices.
const LONGEST_LARGE_ENUM: usize = 15_000;
/// Bounds the growth where references are written out.
const MOST_COPIES: usize = 4;
const LONGEST_CHAIN: usize = 64;

pub(super) struct Reader<'s> {
    pub(super) subset: Subset,
    root: &'s Node<'s>,
    /// The references that stay references, in the order of first use.
    shared: Vec<&'s str>,
    /// Those that are being written out, and how often each has been.
    open: Vec<&'s str>,
    copies: HashMap<&'s str, usize>,
    pub(super) fields: usize,
    pub(super) characters: usize,
    choices: usize,
    /// Whether a description quotes a `$ref`.
    quotes_references: bool,
    pub(super) obstacles: BTreeSet<String>,
}

pub(super) fn schema<'s>(root: &'s Node<'s>, subset: Subset) -> Rewritten {
    let mut reader = Reader {
        subset,
        root,
        shared: Vec::new(),
        open: vec!["#"],
        copies: HashMap::new(),
        fields: 0,
        characters: 0,
        choices: 0,
        quotes_references: false,
        obstacles: BTreeSet::new(),
    };
    let mut keywords = Keywords::default();
    reader.gather(root, &mut keywords);
    let notes = keywords.take_notes();
    let mut form = reader.typed("object", keywords, 0);
    form.notes.splice(..0, notes);

    let mut definitions: Vec<(String, Form)> = Vec::new();
    while let Some(target) = reader.shared.get(definitions.len()).copied() {
        let last = target.rsplit('/').next().unwrap_or_default();
        let mut name = last.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while name.is_empty() || definitions.iter().any(|(taken, _)| *taken == name) {
            name += &definitions.len().to_string();
        }
        let schema = reader.resolve(target).unwrap_or(&Node::Bool(true));
        definitions.push((name, reader.written_out(&[schema], Keywords::default(), 1)));
    }
    let quoted = ["$defs", "definitions"]
        .into_iter()
        .filter(|_| reader.quotes_references);
    let quoted =
        quoted.filter_map(|key| Some(format!("`#/{key}` is {}.", root.get(key)?.to_json())));
    form.notes.extend(quoted);
    Rewritten {
        subset,
        root: form,
        definitions,
        obstacles: reader.obstacles,
    }
}

impl<'s> Reader<'s> {
    /// The form of a value that fits all of `schemas`, inside `depth` objects and arrays.
    pub(super) fn form(&mut self, schemas: &[&'s Node<'s>], depth: usize) -> Form {
        let reference = match schemas {
            [only] if self.subset == Subset::OpenAi => self.reference(only),
            _ => None,
        };
        reference.unwrap_or_else(|| self.written_out(schemas, Keywords::default(), depth))
    }

    /// For a schema that is a `$ref` and annotations.
    fn reference(&mut self, schema: &'s Node<'s>) -> Option<Form> {
        let target = schema
            .text("$ref")
            .filter(|target| self.resolve(target).is_some())?;
        let members = schema.members().iter().filter(|one| one.key != "$ref");
        if !members.clone().all(|one| is_annotation(&one.key)) {
            return None;
        }
        let at = self
            .shared
            .iter()
            .position(|one| *one == target)
            .unwrap_or_else(|| {
                self.shared.push(target);
                self.shared.len() - 1
            });
        let notes = Keywords(members.map(|one| (&*one.key, &one.value)).collect()).take_notes();
        Some(Form {
            notes,
            ..Form::of(Kind::Reference(at))
        })
    }

    /// `inherited` are the keywords beside the union that this is a choice of.
    fn written_out(
        &mut self,
        schemas: &[&'s Node<'s>],
        inherited: Keywords<'s>,
        depth: usize,
    ) -> Form {
        let (mut keywords, outer) = (Keywords::default(), self.open.len());
        for schema in schemas {
            self.gather(schema, &mut keywords);
        }
        let notes = keywords.take_notes();
        keywords.0.extend(inherited.0);
        let mut form = self.untitled(keywords, depth);
        self.open.truncate(outer);
        form.notes.splice(..0, notes);
        form
    }

    /// Leaves a `$ref` among the keywords if it cannot be written out.
    pub(super) fn gather(&mut self, schema: &'s Node<'s>, into: &mut Keywords<'s>) {
        let members = schema.members().iter().map(|one| (&*one.key, &one.value));
        into.0
            .extend(members.filter(|(key, _)| !matches!(*key, "$ref" | "allOf")));
        for part in schema.get("allOf").into_iter().flat_map(Node::items) {
            self.obstacles.insert("`allOf`".into());
            self.gather(part, into);
        }
        let Some((reference, target)) = schema.get("$ref").zip(schema.text("$ref")) else {
            return;
        };
        self.obstacles.insert(match self.subset {
            Subset::OpenAi => "a `$ref` with other keywords".into(),
            Subset::Gemini => "`$ref`".into(),
        });
        let copies = self.copies.entry(target).or_default();
        *copies += 1;
        let may_copy = *copies <= MOST_COPIES
            && self.open.len() < LONGEST_CHAIN
            && !self.open.contains(&target);
        match self.resolve(target).filter(|_| may_copy) {
            Some(schema) => {
                self.open.push(target);
                self.gather(schema, into);
            }
            None => into.0.push(("$ref", reference)),
        }
    }

    fn resolve(&self, target: &str) -> Option<&'s Node<'s>> {
        let pointer = target
            .strip_prefix('#')
            .filter(|it| it.is_empty() || it.starts_with('/'))?;
        pointer
            .split('/')
            .skip(1)
            .try_fold(self.root, |node, segment| match node {
                Node::Array(items) => items.get(segment.parse::<usize>().ok()?),
                _ => node.get(&segment.replace("~1", "/").replace("~0", "~")),
            })
    }

    /// Takes keywords without annotations.
    fn untitled(&mut self, mut keywords: Keywords<'s>, depth: usize) -> Form {
        if keywords.first("$ref").is_some() {
            return self.text(None, keywords);
        }
        let has_fields = keywords
            .all("properties")
            .any(|it| !it.members().is_empty());
        let union = ["anyOf", "oneOf"]
            .into_iter()
            .filter(|_| !has_fields && !self.is_full());
        if let Some((key, choices)) = union
            .into_iter()
            .find_map(|key| Some((key, keywords.take(key)?)))
        {
            self.obstacles
                .extend((key == "oneOf").then(|| "`oneOf`".into()));
            self.fields += choices.items().len();
            let choices = choices
                .items()
                .iter()
                .filter(|one| !matches!(one, Node::Bool(false)));
            let choice = |schema| match keywords.0.is_empty() {
                true => self.form(&[schema], depth),
                false => self.written_out(&[schema], keywords.clone(), depth),
            };
            return Form::any_of(choices.map(choice).collect());
        }
        let Some(types) = keywords.types() else {
            self.obstacles.insert("a value of any type".into());
            return self.text(None, keywords);
        };
        if self.subset == Subset::Gemini && types.contains(&"null") {
            self.obstacles.insert("`null` as a type".into());
        }
        let forms = types
            .into_iter()
            .map(|name| self.typed(name, keywords.clone(), depth));
        Form::any_of(forms.collect())
    }

    fn typed(&mut self, name: &'static str, mut keywords: Keywords<'s>, depth: usize) -> Form {
        keywords
            .0
            .retain(|(key, _)| *key != "type" && applies(key, name));
        let mut form = match name {
            "null" => return Form::of(Kind::Null),
            "array" | "object" if depth > 0 && (depth >= MOST_LEVELS - 1 || self.is_full()) => {
                self.obstacles.insert("too many levels or fields".into());
                return self.text(Some(name), keywords);
            }
            "array" if keywords.first("prefixItems").is_some() => {
                self.obstacles.insert("`prefixItems`".into());
                return self.text(Some(name), keywords);
            }
            "array" => {
                let items = Vec::from_iter(std::iter::from_fn(|| keywords.take("items")));
                Form::of(Kind::Array(Box::new(self.form(&items, depth + 1))))
            }
            "object" => match self.object(&mut keywords, depth) {
                Some(form) => form,
                None => return self.text(Some(name), keywords),
            },
            _ => self.scalar(name, &mut keywords),
        };
        for (key, value) in keywords.0 {
            let is_repeated = form.keywords.iter().any(|one| one.key == key);
            if is_kept(self.subset, key, value) && !is_repeated {
                form.keywords
                    .push(Member::new(key.to_owned(), value.clone().into_owned()));
            } else if !matches!((key, value), ("uniqueItems", Node::Bool(false))) {
                self.obstacles.insert(format!("`{key}`"));
                form.notes.push(self.quote(sentence(key, value)));
            }
        }
        form
    }

    fn scalar(&mut self, name: &'static str, keywords: &mut Keywords<'s>) -> Form {
        let mut form = Form::of(Kind::Scalar(name));
        let Some(choices) = keywords.choices() else {
            return form;
        };
        if keywords.take("const").is_none() {
            keywords.take("enum");
        } else if self.subset == Subset::Gemini {
            self.obstacles.insert("`const`".into());
        }
        let choices = choices.iter().filter(|one| is_within(type_of(one), name));
        let choices = Vec::from_iter(choices.map(|one| one.clone().into_owned()));
        let characters: usize = choices.iter().map(|one| one.to_text().len()).sum();
        // One more is counted, since `null` may join them.
        let count = choices.len() + 1;
        let obstacle = match self.subset {
            Subset::Gemini => (name != "string").then_some("an enum that is not of strings"),
            Subset::OpenAi => (self.choices + count > MOST_CHOICES
                || self.characters + characters > MOST_CHARACTERS
                || count > 250 && characters > LONGEST_LARGE_ENUM)
                .then_some("too many enum values"),
        };
        if let Some(obstacle) = obstacle {
            self.obstacles.insert(obstacle.into());
            return form.noted(sentence("enum", &Node::Array(choices)));
        }
        self.choices += count;
        self.characters += characters;
        form.keywords
            .push(Member::new("enum", Node::Array(choices)));
        form
    }

    /// For what the subset has no form for.
    pub(super) fn text(&mut self, name: Option<&'static str>, mut keywords: Keywords<'s>) -> Form {
        let says_nothing = |(key, value): &(&str, &Node<'_>)| {
            matches!(*key, "additionalProperties" | "properties")
                && (matches!(value, Node::Bool(true)) || value.to_json() == "{}")
        };
        keywords.0.retain(|keyword| !says_nothing(keyword));
        let what = name.map_or("Any value".to_owned(), |name| format!("An {name}"));
        let note = match keywords.0.is_empty() {
            true => format!("{what}, written as JSON text."),
            false => format!(
                "{what} that fits {}, written as JSON text.",
                keywords.to_json()
            ),
        };
        Form::of(Kind::Text(name)).noted(self.quote(note))
    }

    fn quote(&mut self, note: String) -> String {
        self.quotes_references |= note.contains(r#""$ref":"#);
        note
    }

    pub(super) fn is_full(&self) -> bool {
        self.fields > MOST_FIELDS || self.characters > MOST_CHARACTERS
    }
}
