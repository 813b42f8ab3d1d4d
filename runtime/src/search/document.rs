//! What a tool says of itself, in parts that count for more or less.

use crate::value::Node;

/// How an import marks an operation that its API has given up.
const DEPRECATED: &str = "Deprecated. ";

/// A text and its weight.
pub(super) struct Part {
    pub(super) text: String,
    pub(super) weight: f32,
    /// Whether it says what the tool is, and little else.
    pub(super) is_heading: bool,
}

pub(super) const PARTS: usize = 6;

#[derive(Debug)]
pub(crate) struct Document {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) description: String,
    pub(super) tags: Vec<String>,
    /// The method and path of its request, if it has one.
    route: String,
    /// The names of its arguments, and their choices.
    fields: String,
    field_descriptions: String,
}

impl Document {
    /// `listing` is the tool's entry in `tools/list`.
    pub(crate) fn new(listing: &Node<'_>, tags: Vec<String>, route: &str) -> Self {
        let text = |key| listing.text(key).unwrap_or_default().to_owned();
        let schema = listing.get("inputSchema");
        let properties = schema.and_then(|schema| schema.get("properties"));
        let (mut fields, mut descriptions) = (Vec::new(), Vec::new());
        for field in properties.into_iter().flat_map(Node::members) {
            let choices = field.value.get("enum").into_iter().flat_map(Node::items);
            fields.push(&*field.key);
            fields.extend(choices.filter_map(Node::as_str));
            descriptions.extend(field.value.text("description"));
        }
        Self {
            name: text("name"),
            title: text("title"),
            description: text("description"),
            tags,
            route: route.to_owned(),
            fields: fields.join(" "),
            field_descriptions: descriptions.join(" "),
        }
    }

    pub(super) fn parts(&self) -> [Part; PARTS] {
        let description = without_links(self.description.trim_start_matches(DEPRECATED));
        let ends = [description.find('\n'), description.find(". ")];
        let end = ends.into_iter().flatten().min();
        let (summary, details) = description.split_at(end.unwrap_or(description.len()));
        let part = |text, weight, is_heading| Part {
            text,
            weight,
            is_heading,
        };
        [
            part(self.name.clone(), 2.0, true),
            part(format!("{} {summary}", self.title), 1.2, true),
            part(details.to_owned(), 0.8, false),
            part(
                format!("{} {}", self.tags.join(" "), self.route),
                0.7,
                false,
            ),
            part(self.fields.clone(), 0.4, false),
            part(without_links(&self.field_descriptions), 0.1, false),
        ]
    }

    /// What its score is multiplied by, whatever the query.
    pub(super) fn standing(&self) -> f32 {
        match self.description.starts_with(DEPRECATED) {
            true => 0.8,
            false => 1.0,
        }
    }
}

/// A link's address is about another page.
fn without_links(text: &str) -> String {
    let pieces = text.trim().split_inclusive([' ', '\n', '(', ')']);
    pieces.filter(|piece| !piece.contains("://")).collect()
}
