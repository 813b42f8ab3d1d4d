//! The keys that hold Rust.

use std::collections::HashSet;
use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};

use super::Reader;
use super::keys::{HOOK, Keys, SERVICE};
use super::values::name_of;
use crate::diagnostic::Code;
use crate::model::{Call, Handler, Rust, Service, When};
use crate::source::Spanned;
use crate::yaml::{self, Entry, Node};

/// `syn` and its printers recurse on each operator and bracket. A method call counts for 2 of this.
const DEEPEST_RUST: usize = 400;
/// What an operator or a keyword that may nest counts for.
const NESTING: usize = 3;
const BRACKETS: usize = 10;

/// A key that holds a block, and what removing it does.
const CALL: (&str, &str) = ("call", "implement a method");
const BUILD: (&str, &str) = ("build", "supply the service from the program");

impl Reader<'_> {
    /// `call` and `blocking`.
    pub(super) fn handler(&mut self, keys: &Keys) -> Handler {
        let blocking = self.flag(keys, "blocking");
        if blocking && !keys.has("call") {
            self.misplaced(keys, "blocking", "beside a `call`");
        }
        match self.optional(keys, "call", |reader, node| reader.block(node, CALL)) {
            Some(body) => Handler::Call(Call { body, blocking }),
            None => Handler::Method,
        }
    }

    /// `true`, `false` or `{call: …}`.
    pub(super) fn hook(&mut self, node: &Node) -> Option<Spanned<Handler>> {
        if let Some(enabled) = node.as_bool() {
            return enabled.then(|| node.span.with(Handler::Method));
        }
        if node.as_map().is_none() {
            self.wrong_shape(node, "`true`, `false` or `{call: …}`", None);
            return None;
        }
        let keys = self.keys(node, node.span, &HOOK);
        if !keys.has("call") {
            self.missing(
                &keys,
                "`call`",
                "add `call: …`, or write `true` for a method of your own",
            );
        }
        Some(node.span.with(self.handler(&keys)))
    }

    fn block(&mut self, node: &Node, (key, instead): (&str, &str)) -> Option<Rust<Vec<syn::Stmt>>> {
        let mut empty = Code::EmptyCall.error(format!("this `{key}` is empty"));
        empty = match node.unused_anchor() {
            Some(anchor) => empty
                .at(anchor, "YAML reads this as an anchor")
                .help(yaml::quoting_help(self.file_text(anchor), anchor))
                .fixes(yaml::quoting_fix(self.file_text(anchor), anchor)),
            None => empty
                .at(node.span, "")
                .help(format!("write Rust here, or remove `{key}` to {instead}")),
        };
        if node.is_null() {
            return self.fail(empty);
        }
        let body = self.rust(node, "the body of a block", syn::Block::parse_within)?;
        if body.syntax.is_empty() {
            return self.fail(empty);
        }
        Some(body)
    }

    pub(super) fn when(&mut self, node: &Node) -> Option<Rust<When>> {
        let when = self.rust(node, "a pattern", |input| {
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<syn::Token![if]>>()?;
            let guard = guard.map(|_| input.parse()).transpose()?;
            Ok(When { pattern, guard })
        })?;
        if matches!(when.syntax.pattern, syn::Pat::Wild(_) | syn::Pat::Lit(_)) {
            let error = Code::BadRust.error("this pattern names no error type");
            let help = "write one such as `StoreError::Locked { .. }`";
            return self.fail(error.at(node.span, "").help(help));
        }
        Some(when)
    }

    pub(super) fn rust_type(&mut self, node: &Node) -> Option<Rust<syn::Type>> {
        self.rust(node, "a type", syn::Type::parse)
    }

    pub(super) fn uses(&mut self, files: &[&Keys]) -> Vec<Rust<syn::UseTree>> {
        let mut uses = Vec::new();
        for file in files {
            let node = file.get("use").filter(|node| !node.is_null());
            uses.extend(self.one_or_more(node, |reader, node| {
                reader.rust(
                    node,
                    "a path to import, such as `futures::StreamExt`",
                    Parse::parse,
                )
            }));
        }
        let mut seen = HashSet::new();
        uses.retain(|one| seen.insert(one.source.clone()));
        uses
    }

    pub(super) fn service(&mut self, entry: &Entry) -> Option<Service> {
        let name = name_of(entry);
        let (ty, build) = match entry.value.as_map() {
            None => (self.rust_type(&entry.value), None),
            Some(_) => {
                let keys = self.keys(&entry.value, entry.key.span, &SERVICE);
                (
                    self.required(&keys, ("type", "crate::Store"), Self::rust_type),
                    self.optional(&keys, "build", |reader, node| reader.block(node, BUILD)),
                )
            }
        };
        let ident = self.identifier(&name)?;
        if matches!(name.as_str(), "ctx" | "stream" | "input") {
            let error = Code::ShadowedName.error(format!("a service cannot be named `{name}`"));
            let error = error.at(name.span, "every `call` has this name already");
            return self.fail(error.help("rename the service"));
        }
        Some(Service {
            name,
            ident,
            ty: ty?,
            build,
        })
    }

    /// An identifier, made raw if it is a keyword.
    pub(super) fn identifier(&mut self, name: &Spanned<String>) -> Option<syn::Ident> {
        let bare = name.strip_prefix("r#").unwrap_or(name);
        let parse = |text: &str| {
            let one_word =
                !bare.contains(|c: char| c.is_ascii() && c != '_' && !c.is_alphanumeric());
            let ident = one_word.then(|| syn::parse_str::<syn::Ident>(text).ok())?;
            // Newer editions reserve these, whatever `syn` makes of them.
            ident.filter(|ident| ident == text && !matches!(text, "gen" | "try"))
        };
        parse(bare).or_else(|| parse(&format!("r#{bare}"))).or_else(|| {
            let error = Code::BadRustName
                .error(format!("`{name}` is not a Rust identifier"))
                .at(name.span, "")
                .help("use letters, digits and `_`, with no digit first, and not `self`, `Self`, `super` or `crate`");
            self.fail(error)
        })
    }

    fn rust<T>(
        &mut self,
        node: &Node,
        what: &str,
        parse: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
    ) -> Option<Rust<T>> {
        let Spanned {
            value: source,
            span,
        } = self.prose(node)?;
        self.outline.rust.push(span.with(source.clone()));
        let parsed = match source.parse::<TokenStream>() {
            Ok(tokens) if is_too_deep(tokens.clone(), 0) => {
                let error = Code::LimitExceeded.error("this Rust nests too deeply");
                let help = "split it into statements, or move it to a function";
                return self.fail(error.at(span, "").help(help));
            }
            Ok(tokens) => parse.parse2(tokens).map_err(|error| {
                // The end of the input has no place of its own.
                let last = source
                    .trim_end()
                    .char_indices()
                    .next_back()
                    .unwrap_or_default();
                let part = bytes_of(error.span()).map(|part| {
                    if part.is_empty() {
                        character_at(&source, last.0)
                    } else {
                        part
                    }
                });
                (error.to_string(), part)
            }),
            Err(error) => Err((
                "a bracket, quote or comment is not closed, or a character is not Rust's".into(),
                bytes_of(error.span()).map(|part| character_at(&source, part.start)),
            )),
        };
        match parsed {
            Ok(syntax) => Some(Rust {
                syntax,
                source,
                span,
            }),
            Err((cause, part)) => {
                let place = part.map_or(span, |part| self.sources.within(span, &source, part));
                let mut error = Code::BadRust
                    .error(format!("invalid Rust: {cause}"))
                    .at(place, format!("the value must be {what}"));
                if let Some((comment, _)) = self.comment_after(node) {
                    error = error
                        .at(comment, "YAML reads the rest of the line as a comment")
                        .help(yaml::quoting_help(self.file_text(span), span))
                        .fixes(yaml::quoting_fix(self.file_text(span), span));
                }
                self.fail(error)
            }
        }
    }
}

#[cfg(feature = "locations")]
fn bytes_of(span: proc_macro2::Span) -> Option<Range<usize>> {
    Some(span.byte_range())
}

#[cfg(not(feature = "locations"))]
fn bytes_of(_: proc_macro2::Span) -> Option<Range<usize>> {
    None
}

fn character_at(text: &str, offset: usize) -> Range<usize> {
    let character = text.get(offset..).and_then(|rest| rest.chars().next());
    offset..offset + character.map_or(0, char::len_utf8)
}

/// Bounds the depth of the syntax tree from above, by counting operators since the start of each statement.
fn is_too_deep(tokens: TokenStream, outer: usize) -> bool {
    const NESTING_WORDS: [&str; 8] = [
        "become", "break", "for", "if", "match", "return", "while", "yield",
    ];
    let mut depth = outer;
    // After `<` or `|`, a comma may be inside the same expression.
    let mut commas_end = true;
    let (mut after_block, mut after_equals) = (false, false);
    for token in tokens {
        let sign = match &token {
            TokenTree::Punct(punct) => Some(punct.as_char()),
            _ => None,
        };
        let starts_afresh = match &token {
            TokenTree::Ident(word) => after_block && word != "else" && word != "as" && word != "in",
            _ => {
                sign == Some(';')
                    || (sign == Some('>') && after_equals)
                    || (sign == Some(',') && commas_end)
            }
        };
        if starts_afresh {
            (depth, commas_end) = (outer, true);
        }
        depth += match (&token, sign) {
            (TokenTree::Ident(word), _) if NESTING_WORDS.iter().any(|nests| word == nests) => {
                NESTING
            }
            (TokenTree::Ident(word), _) => usize::from(word == "as"),
            (TokenTree::Literal(_), _) | (_, Some(',' | ':' | ';')) => 0,
            (_, Some('<')) => BRACKETS,
            (_, Some('.' | '?' | '>')) | (TokenTree::Group(_), _) => 1,
            _ => NESTING,
        };
        commas_end &= !matches!(sign, Some('<' | '|'));
        after_equals = sign == Some('=');
        after_block = false;
        if depth > DEEPEST_RUST {
            return true;
        }
        if let TokenTree::Group(group) = token {
            after_block = group.delimiter() == Delimiter::Brace;
            if is_too_deep(group.stream(), depth + BRACKETS) {
                return true;
            }
        }
    }
    false
}
