//! From tokens to text, with the blank lines and comments that tokens cannot hold.

use mcp_gen_dsl::model::Span;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{ImplItem, Item, Stmt, TraitItem};

use super::docs;
use crate::Design;
use crate::origin::Origin;

/// A statement that is printed as a blank line.
pub(super) fn blank() -> TokenStream {
    quote!(__blank_line!();)
}

/// An attribute that ends the first line of its item or field with the design key behind it.
/// There, rustc shows the key when it quotes the line.
pub(super) fn origin(design: &Design, span: Span, key: &str) -> TokenStream {
    origin_comment(design, span, key, false)
}

/// Like [`origin`], for the statement that follows. Not every statement can take an attribute.
pub(super) fn origin_of_statements(design: &Design, span: Span, key: &str) -> TokenStream {
    let origin = origin_comment(design, span, key, true);
    quote!(#origin let _;)
}

fn origin_comment(design: &Design, span: Span, key: &str, is_statements: bool) -> TokenStream {
    let (name, mark) = (file_name(design, span), Origin::mark(span, is_statements));
    let comment = format!("@ {name}: {}{mark}", docs::printable(key));
    quote!(#[comment = #comment])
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
        Ok(mut file) => {
            BlankLines.visit_file_mut(&mut file);
            with_trailing_origins(&prettyplease::unparse(&file))
        }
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

/// Puts an empty item, which `prettyplease` prints as a blank line, between methods and at each [`blank`].
struct BlankLines;

impl VisitMut for BlankLines {
    fn visit_item_mut(&mut self, item: &mut Item) {
        visit_mut::visit_item_mut(self, item);
        match item {
            Item::Impl(block) => separate(&mut block.items, ImplItem::Verbatim),
            Item::Trait(block) => separate(&mut block.items, TraitItem::Verbatim),
            _ => {}
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Macro(call) if call.mac.path.is_ident("__blank_line") => {
                *statement = Stmt::Item(Item::Verbatim(TokenStream::new()));
            }
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }
}

fn separate<T>(items: &mut Vec<T>, verbatim: fn(TokenStream) -> T) {
    let spaced = (items.drain(..)).flat_map(|item| [verbatim(TokenStream::new()), item]);
    *items = spaced.skip(1).collect();
}

/// Moves each [`origin`] to the end of the next line, as `prettyplease` gives a comment a line of its own.
/// No literal spans lines, so this cannot change one.
fn with_trailing_origins(printed: &str) -> String {
    let (mut text, mut origin) = (String::with_capacity(printed.len()), None);
    for line in printed.lines() {
        match (line.trim_start().strip_prefix("//@ "), origin.take()) {
            (Some(next), _) => origin = Some(next),
            (None, pending @ Some(_)) if line.trim_start() == "let _;" => origin = pending,
            (None, Some(origin)) => text.extend([line, " // ", origin, "\n"]),
            (None, None) => text.extend([line, "\n"]),
        }
    }
    text
}
