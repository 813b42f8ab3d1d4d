//! The Rust that a design holds on purpose: `call`, `when` and `use`.

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, Lit, Stmt};

use super::module::Module;

/// The same code, with every literal on one line, so that lines can be indented and commented.
pub(super) fn tokens(code: &impl ToTokens) -> TokenStream {
    let token = |token| match token {
        TokenTree::Group(group) => Group::new(group.delimiter(), tokens(&group.stream())).into(),
        TokenTree::Literal(literal) if literal.to_string().contains('\n') => {
            TokenTree::Literal(match Lit::new(literal.clone()) {
                Lit::Str(text) => Literal::string(&text.value()),
                Lit::ByteStr(bytes) => Literal::byte_string(&bytes.value()),
                Lit::CStr(text) => Literal::c_string(&text.value()),
                _ => literal,
            })
        }
        other => other,
    };
    code.to_token_stream().into_iter().map(token).collect()
}

/// A block's leading statements, and the expression that gives its value, if there is one.
pub(super) fn split_tail(statements: &[Stmt]) -> (TokenStream, Option<TokenStream>) {
    let (leading, tail) = match statements.split_last() {
        Some((
            tail @ (Stmt::Expr(_, None)
            | Stmt::Macro(syn::StmtMacro {
                semi_token: None, ..
            })),
            leading,
        )) => (leading, Some(tokens(tail))),
        _ => (statements, None),
    };
    (leading.iter().map(tokens).collect(), tail)
}

/// Whether code after these statements would be reported as unreachable.
pub(super) fn diverges(statements: &[Stmt]) -> bool {
    match statements.last() {
        Some(Stmt::Expr(expression, _)) => never_ends(expression),
        Some(Stmt::Macro(statement)) => panics(&statement.mac),
        _ => false,
    }
}

fn never_ends(expression: &Expr) -> bool {
    match expression {
        Expr::Return(_) => true,
        Expr::Macro(call) => panics(&call.mac),
        Expr::Loop(endless) => !breaks(endless.body.to_token_stream()),
        Expr::Block(block) => block.label.is_none() && diverges(&block.block.stmts),
        Expr::If(choice) => {
            let otherwise = choice.else_branch.as_ref();
            diverges(&choice.then_branch.stmts)
                && otherwise.is_some_and(|(_, otherwise)| never_ends(otherwise))
        }
        Expr::Match(choice) => choice.arms.iter().all(|arm| never_ends(&arm.body)),
        _ => false,
    }
}

fn panics(call: &syn::Macro) -> bool {
    let name = call
        .path
        .segments
        .last()
        .map(|segment| segment.ident.to_string());
    matches!(
        name.as_deref(),
        Some("panic" | "todo" | "unimplemented" | "unreachable")
    )
}

fn breaks(code: TokenStream) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == "break",
        TokenTree::Group(group) => breaks(group.stream()),
        _ => false,
    })
}

/// Whether the code may await, if only inside a macro. If not, it needs no future of its own,
/// which is slow to compile.
///
/// A `?` counts: where its `.await` was forgotten, rustc says so only in an `async fn`.
pub(super) fn may_await(statements: &[Stmt]) -> bool {
    fn search(code: TokenStream) -> bool {
        let tokens = Vec::from_iter(code);
        (0..tokens.len()).any(|at| match &tokens[at..] {
            [TokenTree::Group(group), ..] => search(group.stream()),
            [TokenTree::Punct(mark), ..] => matches!(mark.as_char(), '#' | '?'),
            [TokenTree::Ident(word), ..] if word == "await" => true,
            [
                TokenTree::Ident(name),
                TokenTree::Punct(mark),
                TokenTree::Group(_),
                ..,
            ] => mark.as_char() == '!' && name != "format" && name != "vec",
            _ => false,
        })
    }
    search(quote!(#(#statements)*))
}

/// The design's `use …::*` entries, for a module that spells the user's types. Other entries are
/// expanded in those types.
pub(super) fn glob_imports(module: &Module<'_, '_>) -> TokenStream {
    let globs = module.plan.imports.globs.iter();
    globs
        .map(|path| optional_import(&quote!(#(#path::)* *)))
        .collect()
}

pub(super) fn optional_import(tree: &TokenStream) -> TokenStream {
    let allow = may_be_unneeded();
    quote!(#allow use #tree;)
}

pub(super) fn may_be_unneeded() -> TokenStream {
    quote!(#[allow(unused_imports, reason = "the design's Rust may not need it")])
}
