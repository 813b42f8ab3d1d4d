//! What a tool says of itself, in parts that count for more or less.

use crate::value::Node;

/// The HTML in which some APIs write their descriptions. Any other `<word>` is a placeholder.
const TAGS: [&str; 11] = [
    "a", "b", "br", "code", "em", "i", "li", "ol", "p", "strong", "ul",
];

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
    pub(super) aliases: Vec<String>,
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
            aliases: Vec::new(),
            title: text("title"),
            description: text("description"),
            tags,
            route: route.to_owned(),
            fields: fields.join(" "),
            field_descriptions: descriptions.join(" "),
        }
    }

    /// Its old names, which no listing shows.
    pub(crate) fn aliases(self, aliases: Vec<String>) -> Self {
        Self { aliases, ..self }
    }

    pub(super) fn parts(&self) -> [Part; PARTS] {
        let description = prose(after_deprecation(&self.description).unwrap_or(&self.description));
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
                format!(
                    "{} {} {}",
                    self.aliases.join(" "),
                    self.tags.join(" "),
                    self.route
                ),
                0.7,
                false,
            ),
            part(self.fields.clone(), 0.4, false),
            part(prose(&self.field_descriptions), 0.1, false),
        ]
    }

    /// What its score is multiplied by, whatever the query.
    pub(super) fn standing(&self) -> f32 {
        after_deprecation(&self.description).map_or(1.0, |_| 0.8)
    }
}

/// What follows the notice that a design or an import puts first, if there is one.
fn after_deprecation(description: &str) -> Option<&str> {
    match description.strip_prefix("Deprecated: ") {
        Some(advice) => Some(advice.split_once("\n\n").map_or(advice, |(_, rest)| rest)),
        None => description.strip_prefix("Deprecated."),
    }
}

/// Without markup, and without the addresses of links, which are about other pages.
fn prose(text: &str) -> String {
    let is_known = |tag: &str| {
        let name = tag.trim_matches('/').split(' ').next();
        name.is_some_and(|name| TAGS.contains(&name))
    };
    let mut pieces = Vec::from_iter(text.split('<'));
    for piece in &mut pieces[1..] {
        let tagged = piece.split_once('>').filter(|(tag, _)| is_known(tag));
        *piece = tagged.map_or(*piece, |(_, after)| after);
    }
    let text = pieces.join(" ");
    let pieces = text.trim().split_inclusive([' ', '\n', '(', ')']);
    pieces.filter(|piece| !piece.contains("://")).collect()
}
