//! Doc comments, derives, and serde's attributes.

use pulldown_cmark::{BrokenLink, Event, Options, Parser, TagEnd};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

/// The doc comment up to its first heading or example, which are for callers in Rust; paragraphs are unwrapped.
pub(super) fn docs(attributes: &[Attribute]) -> Option<String> {
    let comments = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("doc"));
    let comments: Vec<String> = comments
        .filter_map(|attribute| text_of(&attribute.meta))
        .collect();
    let lines: Vec<_> = comments
        .iter()
        .flat_map(|comment| comment.split('\n'))
        .map(str::trim)
        .collect();
    let markdown = without_links(&lines.join("\n"));
    let is_prose =
        |line: &&str| !line.trim_start_matches('#').starts_with(' ') && !line.starts_with("```");
    let mut text = String::new();
    for line in markdown.lines().map(str::trim).take_while(is_prose) {
        let starts_a_line = line.is_empty() || line.starts_with("- ") || line.starts_with("* ");
        text += match text.chars().last() {
            None => "",
            Some('\n') if line.is_empty() => "",
            Some('\n') => "\n",
            _ if starts_a_line => "\n",
            _ => " ",
        };
        text += line;
    }
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A link to another item leads nowhere for a model, so only its text stays. An inline link to the web stays whole.
fn without_links(markdown: &str) -> String {
    // Rustdoc needs no definition for these, but `[DEFAULT]` may be plain text.
    let to_item = |link: BrokenLink<'_>| {
        let text = &markdown[link.span];
        (text.contains('`') || text.contains("::")).then(|| ("".into(), "".into()))
    };
    let parser = Parser::new_with_broken_link_callback(markdown, Options::empty(), Some(to_item));
    let definitions = parser.reference_definitions().iter();
    let mut cuts: Vec<_> = definitions.map(|(_, one)| one.span.clone()).collect();
    let mut text_end = 0;
    for (event, span) in parser.into_offset_iter() {
        if event == Event::End(TagEnd::Link)
            && markdown[span.start..].starts_with('[')
            && !markdown[text_end..].starts_with("](http")
        {
            cuts.extend([span.start..span.start + 1, text_end..span.end]);
        }
        text_end = span.end;
    }
    let letters = markdown.char_indices();
    let kept = letters.filter(|(place, _)| !cuts.iter().any(|cut| cut.contains(place)));
    kept.map(|(_, letter)| letter).collect()
}

pub(super) fn is_for_tests(attributes: &[Attribute]) -> bool {
    arguments(attributes, "cfg")
        .iter()
        .any(|condition| condition.path().is_ident("test"))
}

/// Whether an item is absent from every build but a test's.
pub(super) fn is_never_built(attributes: &[Attribute]) -> bool {
    arguments(attributes, "cfg")
        .iter()
        .any(|condition| holds(condition, &outside_tests) == Some(false))
}

/// The text of each `cfg` that may keep an item out of a server's build.
pub(super) fn conditions(attributes: &[Attribute]) -> Vec<String> {
    let all = arguments(attributes, "cfg");
    all.iter()
        .filter(|condition| holds(condition, &outside_tests) != Some(true))
        .map(condition_text)
        .collect()
}

pub(super) fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.path().is_ident(name))
}

/// The text of `#[name = "…"]`.
pub(super) fn text(attributes: &[Attribute], name: &str) -> Option<String> {
    let mut all = attributes.iter();
    text_of(&all.find(|one| one.path().is_ident(name))?.meta)
}

/// Whether `#[doc(hidden)]` keeps an item out of its crate's API.
pub(super) fn is_hidden(attributes: &[Attribute]) -> bool {
    let flags = arguments(attributes, "doc");
    flags.iter().any(|flag| flag.path().is_ident("hidden"))
}

fn outside_tests(setting: &Meta) -> Option<bool> {
    let name = setting.path();
    (name.is_ident("test") || name.is_ident("doctest")).then_some(false)
}

/// Whether a condition holds, given that of each single setting; none if that depends on the build.
pub(super) fn holds(condition: &Meta, is_set: &dyn Fn(&Meta) -> Option<bool>) -> Option<bool> {
    let parts = nested(condition);
    let parts: Vec<_> = parts.iter().map(|part| holds(part, is_set)).collect();
    let decided_by = |value: bool| match parts.contains(&Some(value)) {
        true => Some(value),
        false => (!parts.contains(&None)).then_some(!value),
    };
    match condition.path().get_ident()?.to_string().as_str() {
        "all" => decided_by(false),
        "any" => decided_by(true),
        "not" => parts.first()?.map(|value| !value),
        _ => is_set(condition),
    }
}

pub(super) fn condition_text(condition: &Meta) -> String {
    let name = condition
        .path()
        .get_ident()
        .map(ToString::to_string)
        .unwrap_or_default();
    let parts: Vec<_> = nested(condition).iter().map(condition_text).collect();
    match text_of(condition) {
        Some(value) => format!("{name} = {value:?}"),
        None if matches!(condition, Meta::List(_)) => format!("{name}({})", parts.join(", ")),
        None => name,
    }
}

/// The path of each derive whose last word is `name`.
pub(super) fn derives(attributes: &[Attribute], name: &str) -> Vec<syn::Path> {
    let all = arguments(attributes, "derive");
    let paths = all.iter().map(|derive| derive.path().clone());
    paths
        .filter(|path| path.segments.last().is_some_and(|last| last.ident == name))
        .collect()
}

/// The message of thiserror's `#[error("…")]`.
pub(super) fn error_message(attributes: &[Attribute]) -> Option<String> {
    let attribute = attributes
        .iter()
        .find(|attribute| attribute.path().is_ident("error"))?;
    attribute
        .parse_args::<syn::LitStr>()
        .ok()
        .map(|message| message.value())
}

/// What stands in the brackets of each `#[name(…)]`, inside `cfg_attr` too.
fn arguments(attributes: &[Attribute], name: &str) -> Vec<Meta> {
    let all = attributes
        .iter()
        .flat_map(|attribute| match attribute.path().is_ident("cfg_attr") {
            true => nested(&attribute.meta).into_iter().skip(1).collect(),
            false => vec![attribute.meta.clone()],
        });
    all.filter(|meta| meta.path().is_ident(name))
        .flat_map(|meta| nested(&meta))
        .collect()
}

pub(super) fn nested(meta: &Meta) -> Vec<Meta> {
    let list = meta
        .require_list()
        .and_then(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
    list.map(|list| list.into_iter().collect())
        .unwrap_or_default()
}

fn text_of(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

/// The `#[serde(…)]` attributes of one item, variant or field.
pub(super) struct Serde(Vec<Meta>);

impl Serde {
    pub(super) fn of(attributes: &[Attribute]) -> Self {
        let custom = attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("serde_as"));
        let custom = custom.map(|attribute| attribute.meta.clone());
        Self(
            arguments(attributes, "serde")
                .into_iter()
                .chain(custom)
                .collect(),
        )
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.0.iter().any(|meta| meta.path().is_ident(key))
    }

    pub(super) fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    /// The text of `key = "…"`, or of `key(serialize = "…", deserialize = "…")` where the two agree.
    pub(super) fn text(&self, key: &str) -> Result<Option<String>, String> {
        let Some(meta) = self.0.iter().find(|meta| meta.path().is_ident(key)) else {
            return Ok(None);
        };
        match (text_of(meta), nested(meta).as_slice()) {
            (Some(text), _) => Ok(Some(text)),
            (None, [one, other]) if text_of(one) == text_of(other) => Ok(text_of(one)),
            _ => Err(format!("its `{key}` differs between reading and writing")),
        }
    }
}

/// A name under a `rename_all` rule. Like serde, it splits a variant at each capital and a field at each `_`.
pub(super) fn renamed(name: &str, rule: Option<&str>, is_variant: bool) -> String {
    let mut snake = String::new();
    for (index, letter) in name.char_indices() {
        snake.extend((is_variant && index > 0 && letter.is_uppercase()).then_some('_'));
        snake.push(if is_variant {
            letter.to_ascii_lowercase()
        } else {
            letter
        });
    }
    let with_first = |word: &str, change: fn(&char) -> char| {
        let mut letters = word.chars();
        letters
            .next()
            .iter()
            .map(change)
            .chain(letters)
            .collect::<String>()
    };
    let pascal = match is_variant {
        true => name.to_owned(),
        false => name
            .split('_')
            .map(|word| with_first(word, char::to_ascii_uppercase))
            .collect(),
    };
    match rule {
        Some("lowercase") if is_variant => name.to_ascii_lowercase(),
        Some("UPPERCASE") => name.to_ascii_uppercase(),
        Some("PascalCase") => pascal,
        Some("camelCase") => with_first(&pascal, char::to_ascii_lowercase),
        Some("snake_case") => snake,
        Some("SCREAMING_SNAKE_CASE") => snake.to_ascii_uppercase(),
        Some("kebab-case") => snake.replace('_', "-"),
        Some("SCREAMING-KEBAB-CASE") => snake.replace('_', "-").to_ascii_uppercase(),
        _ => name.to_owned(),
    }
}

/// The description of an item with no doc comment: `Find all.` for `find_all`.
pub(super) fn sentence(name: &str) -> String {
    let words = name.replace('_', " ");
    let mut letters = words.trim().chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .chain(['.'])
        .collect()
}

/// Tokens as a person would write them.
pub(super) fn written(syntax: &impl ToTokens) -> String {
    let spaced = syntax.to_token_stream().to_string();
    [
        (" :: ", "::"),
        (" < ", "<"),
        (" >", ">"),
        (" ,", ","),
        ("& ", "&"),
    ]
    .iter()
    .fold(spaced, |text, (from, to)| text.replace(from, to))
}
