//! Pairs the tokens of a design's Rust with those that were printed for it.
//!
//! Printing lays the code out anew, adds and drops commas and braces, spells out imported names, and puts the
//! generator's own code around and between. So the written tokens stand in the printed ones in a few unbroken runs.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The bytes of one token in both texts.
pub(crate) struct Pair {
    pub(crate) written: Range<usize>,
    pub(crate) printed: Range<usize>,
}

struct Token {
    text: String,
    bytes: Range<usize>,
}

/// In the order of both texts.
pub(crate) fn pair(written: &str, printed: &str) -> Vec<Pair> {
    let (written, printed) = (tokens(written), tokens(printed));
    let mut pairs = Vec::new();
    let (mut written, mut printed) = (&written[..], &printed[..]);
    printed = longest_run(written, printed).unwrap_or(printed);
    while let ([ours, rest_written @ ..], [theirs, rest_printed @ ..]) = (written, printed) {
        if is_same(ours, theirs) {
            pairs.push(Pair {
                written: ours.bytes.clone(),
                printed: theirs.bytes.clone(),
            });
            (written, printed) = (rest_written, rest_printed);
            continue;
        }
        match (layout_rank(ours), layout_rank(theirs)) {
            (0, 0) => match longest_run(written, printed) {
                Some(run) => printed = run,
                None => written = rest_written,
            },
            (ours, theirs) if ours > theirs => written = rest_written,
            _ => printed = rest_printed,
        }
    }
    pairs
}

/// How likely it is that the printer added or dropped this token, with 0 for never.
fn layout_rank(token: &Token) -> u8 {
    match token.text.as_str() {
        "{" | "}" => 2,
        "(" | ")" | "|" => 1,
        _ => 0,
    }
}

/// `printed`, from the first place where it agrees for longest with the start of `written`.
fn longest_run<'a>(written: &[Token], printed: &'a [Token]) -> Option<&'a [Token]> {
    let length = |rest: &[Token]| {
        (written.iter().zip(rest))
            .take_while(|(ours, theirs)| is_same(ours, theirs))
            .count()
    };
    let rests = (0..printed.len()).rev().map(|start| &printed[start..]);
    rests
        .max_by_key(|rest| length(rest))
        .filter(|rest| length(rest) > 0)
}

/// A string of several lines is printed on one.
fn is_same(written: &Token, printed: &Token) -> bool {
    written.text == printed.text || (written.text.contains('\n') && printed.text.ends_with('"'))
}

/// All but commas and semicolons.
fn tokens(code: &str) -> Vec<Token> {
    let mut all = Vec::new();
    flatten(code.parse().unwrap_or_default(), &mut all);
    all.retain(|token| !matches!(token.text.as_str(), "," | ";"));
    all
}

fn flatten(stream: TokenStream, all: &mut Vec<Token>) {
    let token = |text: &str, span: proc_macro2::Span| Token {
        text: text.to_owned(),
        bytes: span.byte_range(),
    };
    for tree in stream {
        let TokenTree::Group(group) = &tree else {
            all.push(token(&tree.to_string(), tree.span()));
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Brace => ("{", "}"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
        };
        all.push(token(open, group.span_open()));
        flatten(group.stream(), all);
        all.push(token(close, group.span_close()));
    }
}
