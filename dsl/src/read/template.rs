//! minijinja templates.

use std::ops::Range;

use minijinja::{Environment, ErrorKind, Value};

use super::Reader;
use crate::diagnostic::Code;
use crate::model::{Template, TemplateForm, TemplatePart};
use crate::yaml::Node;

/// minijinja recurses on each operator of a tag, and on each `elif`.
const MOST_TOKENS: usize = 256;
const MOST_BRANCHES: usize = 64;
const AS_TEXT: &str = "to keep braces as text, wrap them in `{% raw %}` and `{% endraw %}`";

struct Mistake {
    range: Option<Range<usize>>,
    cause: String,
    help: &'static str,
}

impl Reader<'_> {
    pub(super) fn template(&mut self, node: &Node) -> Option<Template> {
        let source = self.prose(node)?.value;
        let span = node.span;
        match analyse(&self.templates, &source) {
            Ok((form, variables)) => Some(Template {
                source,
                form,
                variables,
                span,
            }),
            Err(Mistake { range, cause, help }) => {
                let span = range.map_or(span, |range| self.sources.within(span, &source, range));
                let error = Code::BadTemplate.error(format!("invalid template: {cause}"));
                self.fail(error.at(span, "").help(help))
            }
        }
    }
}

fn analyse<'s>(
    environment: &'s Environment<'s>,
    source: &'s str,
) -> Result<(TemplateForm, Vec<String>), Mistake> {
    if next_tag(source).is_none() {
        return Ok((TemplateForm::Plain, Vec::new()));
    }
    check_tags(environment, source)?;
    let template = environment
        .template_from_str(source)
        .map_err(|error| Mistake {
            range: error.range(),
            cause: error
                .detail()
                .map_or_else(|| error.kind().to_string(), str::to_owned),
            help: AS_TEXT,
        })?;
    let mut variables: Vec<_> = template.undeclared_variables(false).into_iter().collect();
    variables.sort();
    if let Some(parts) = holes(source, &variables) {
        return Ok((TemplateForm::Holes(parts), variables));
    }
    let is_called = |name: &str| source.contains(&format!("{name}("));
    variables.retain(|name| {
        !environment
            .globals()
            .any(|(global, _)| global == name && is_called(name))
    });
    Ok((TemplateForm::Jinja, variables))
}

fn next_tag(text: &str) -> Option<usize> {
    let mut pairs = text.as_bytes().windows(2);
    pairs.position(|pair| matches!(pair, [b'{', b'{' | b'%' | b'#']))
}

/// The parts of a template that has only `{{ name }}` tags.
fn holes(source: &str, variables: &[String]) -> Option<Vec<TemplatePart>> {
    let mut parts = Vec::new();
    let mut rest = source;
    while !rest.is_empty() {
        let (text, tag) = rest.split_at_checked(next_tag(rest).unwrap_or(rest.len()))?;
        if !text.is_empty() {
            parts.push(TemplatePart::Text(text.to_owned()));
        }
        if tag.is_empty() {
            break;
        }
        let (name, after) = tag.strip_prefix("{{")?.split_once("}}")?;
        let name = name.trim().to_owned();
        variables.binary_search(&name).ok()?;
        parts.push(TemplatePart::Hole(name));
        rest = after;
    }
    Some(parts)
}

/// Finds what minijinja would refuse only while rendering, and what would nest too deeply for it.
fn check_tags(environment: &Environment<'_>, source: &str) -> Result<(), Mistake> {
    let mut offset = 0;
    let mut branches = 0;
    while let Some(found) = source.get(offset..).and_then(next_tag) {
        let start = offset + found;
        let skip_to = |from: usize, needle: &str| {
            let found = source.get(from..).and_then(|rest| rest.find(needle));
            found.map_or(source.len(), |found| from + found)
        };
        if source.as_bytes().get(start + 1) == Some(&b'#') {
            offset = skip_to(start, "#}");
            continue;
        }
        let (tokens, end) = tokens(source, start);
        let is_statement = source.as_bytes().get(start + 1) == Some(&b'%');
        let word = tokens
            .iter()
            .map(|(_, token)| *token)
            .find(|token| !matches!(*token, "-" | "+"));
        let word = word.filter(|_| is_statement);
        let mistake = |cause: &str, help| Mistake {
            range: Some(start..end),
            cause: cause.to_owned(),
            help,
        };
        branches += usize::from(word == Some("elif"));
        if tokens.len() > MOST_TOKENS || branches > MOST_BRANCHES {
            return Err(mistake("it is too intricate", "build this text in Rust"));
        }
        if matches!(word, Some("include" | "extends" | "import" | "from")) {
            return Err(mistake(
                "a template cannot load another",
                "write the text here",
            ));
        }
        check_names(environment, &tokens, word == Some("filter"))?;
        offset = if word == Some("raw") {
            skip_to(end, "endraw")
        } else {
            end
        };
    }
    Ok(())
}

fn check_names(
    environment: &Environment<'_>,
    tokens: &[(usize, &str)],
    is_filter_block: bool,
) -> Result<(), Mistake> {
    let mut state = environment.empty_state();
    let is = |result: Result<(), minijinja::Error>, kind| {
        result.is_err_and(|error| error.kind() == kind)
    };
    let nothing: &[Value] = &[];
    let text = |index: Option<usize>| tokens.get(index?).map(|(_, token)| *token);
    for (index, &(start, name)) in tokens.iter().enumerate() {
        if !name.starts_with(char::is_alphabetic) {
            continue;
        }
        let before = (text(index.checked_sub(2)), text(index.checked_sub(1)));
        let filters = before.1 == Some("|") || (is_filter_block && before.1 == Some("filter"));
        let tests = matches!(before, (_, Some("is")) | (Some("is"), Some("not"))) && name != "not";
        let calls =
            before.1 == Some(".") && before.0 != Some("loop") && text(Some(index + 1)) == Some("(");
        let (noun, help) = if filters
            && is(
                state.apply_filter(name, nothing).map(drop),
                ErrorKind::UnknownFilter,
            ) {
            (
                "filter",
                "use one of minijinja's, such as `upper`, `default`, `join` or `tojson`",
            )
        } else if tests
            && is(
                state.perform_test(name, nothing).map(drop),
                ErrorKind::UnknownTest,
            )
        {
            ("test", "use one of minijinja's, such as `defined` or `odd`")
        } else if calls {
            (
                "method",
                "values have no methods; use a filter, as in `name | upper`",
            )
        } else {
            continue;
        };
        return Err(Mistake {
            range: Some(start..start + name.len()),
            cause: format!("there is no {noun} `{name}`"),
            help,
        });
    }
    Ok(())
}

/// The words, strings and signs of the tag that opens at `start`, each with its offset, and where the tag ends.
fn tokens(source: &str, start: usize) -> (Vec<(usize, &str)>, usize) {
    let closer = if source.as_bytes().get(start + 1) == Some(&b'%') {
        "%}"
    } else {
        "}}"
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut braces = 0_usize;
    let mut offset = start + 2;
    while let Some(rest) = source.get(offset..)
        && let Some(first) = rest.chars().next()
    {
        if braces == 0 && rest.starts_with(closer) {
            return (tokens, offset + 2);
        }
        let length = match first {
            '"' | '\'' => {
                let mut escaped = true;
                let closes = |c: char| {
                    let closes = c == first && !escaped;
                    escaped = c == '\\' && !escaped;
                    closes
                };
                rest.find(closes).map_or(rest.len(), |close| close + 1)
            }
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        braces = (braces + usize::from(first == '{')).saturating_sub(usize::from(first == '}'));
        if !first.is_whitespace() {
            tokens.extend(rest.get(..length).map(|token| (offset, token)));
        }
        offset += length;
    }
    (tokens, source.len())
}
