//! From tokens to text.
//!
//! Tokens have no blank lines and no comments. `prettyplease` prints a `#[comment]` attribute as a
//! comment line, so such attributes mark the places, and the lines are then put right. That is
//! safe because no literal spans lines.

use mcp_gen_dsl::model::Span;
use proc_macro2::TokenStream;
use quote::quote;

use super::{docs, layout};
use crate::Design;

const BLANK: &str = "//";
const NEXT_NODE: &str = "//@ ";
const FOLLOWING_STATEMENTS: &str = "//@@ ";

/// An attribute that puts a blank line before its item or statement.
pub(super) fn blank() -> TokenStream {
    quote!(#[comment = ""])
}

/// An attribute that ends each line of its item or field with the design key behind it, so that
/// rustc shows the key when it quotes the line.
pub(super) fn origin(design: &Design, span: Span, key: &str) -> TokenStream {
    let comment = format!("@ {}", place(design, span, key));
    quote!(#[comment = #comment])
}

/// Like [`origin`], for the statements that follow, up to a [`blank`] or the end of the block.
pub(super) fn origin_of_statements(design: &Design, span: Span, key: &str) -> TokenStream {
    let comment = format!("@@ {}", place(design, span, key));
    quote!(#[comment = #comment] let _;)
}

fn place(design: &Design, span: Span, key: &str) -> String {
    format!("{}: {}", file_name(design, span), docs::printable(key))
}

/// Without its folder, so that the output does not depend on where the generator runs.
pub(super) fn file_name(design: &Design, span: Span) -> String {
    let name = design
        .sources()
        .file(span.file)
        .and_then(|file| file.path().file_name());
    docs::printable(&name.unwrap_or_default().to_string_lossy())
}

pub(super) fn items(tokens: TokenStream) -> String {
    match syn::parse2(tokens.clone()) {
        Ok(file) => resolve_marks(&layout::hug_last_arguments(prettyplease::unparse(&file))),
        // rustc explains better than we could what it does not accept.
        Err(_) => format!("{tokens}\n"),
    }
}

/// A type as a person would write it, on one line.
pub(crate) fn type_text(ty: &TokenStream) -> String {
    let alias = items(quote!(type T = #ty;));
    let lines: String = alias.lines().map(str::trim).collect();
    let text = lines.trim_start_matches("type T =").trim_end_matches(';');
    text.trim().replace(",>", ">")
}

/// The lines that are getting a comment.
struct Marked<'a> {
    comment: &'a str,
    indent: usize,
    is_one_node: bool,
    has_begun: bool,
}

fn resolve_marks(printed: &str) -> String {
    let mut text = String::with_capacity(printed.len());
    let mut marked: Option<Marked<'_>> = None;
    let mut lines = printed.lines();
    while let Some(line) = lines.next() {
        let (code, indent) = (line.trim_start(), layout::indent(line));
        let mark = |comment, is_one_node| {
            Some(Marked {
                comment,
                indent,
                is_one_node,
                has_begun: false,
            })
        };
        if code == BLANK {
            let ends_statements = marked.take().is_some_and(|marked| !marked.is_one_node);
            if !ends_statements && !text.ends_with("{\n") {
                text.push('\n');
            }
        } else if let Some(comment) = code.strip_prefix(NEXT_NODE) {
            marked = mark(comment, true);
        } else if let Some(comment) = code.strip_prefix(FOLLOWING_STATEMENTS) {
            marked = mark(comment, false);
            // The statement that carried the mark.
            lines.next();
        } else {
            text.push_str(line);
            marked.take_if(|marked| !marked.covers(code, indent));
            if let Some(marked) = marked.as_mut().filter(|_| is_quotable(code)) {
                marked.has_begun = true;
                text.extend([" // ", marked.comment]);
            }
            text.push('\n');
        }
    }
    text
}

impl Marked<'_> {
    fn covers(&self, code: &str, indent: usize) -> bool {
        let is_next_node =
            self.has_begun && indent == self.indent && !code.starts_with(['>', ')', ']', '}']);
        indent >= self.indent && !(self.is_one_node && is_next_node)
    }
}

fn is_quotable(code: &str) -> bool {
    code.contains(char::is_alphanumeric) && !code.starts_with("//") && !code.starts_with("#[")
}
