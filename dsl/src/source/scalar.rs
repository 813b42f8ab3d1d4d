//! From a place in a YAML scalar's value to where it is written.
//!
//! Indenting and folding change only white space, so the other characters pair up in order.

use std::ops::Range;

/// The bytes of `written` that give `part` of `value`.
pub(super) fn find(written: &str, value: &str, part: Range<usize>) -> Option<Range<usize>> {
    if let Some(start) = written.find(value) {
        return Some(start + part.start..start + part.end);
    }
    let in_value = visible(value, None);
    let quote = written.chars().next().filter(|c| matches!(c, '"' | '\''));
    // The text of a block may start with a quote too.
    let mut readings = [None, quote]
        .into_iter()
        .map(|quote| visible(written, quote));
    let in_written = readings.find(|found| found.len() == in_value.len())?;

    let first = in_value.partition_point(|one| one.start < part.start);
    let after = in_value.partition_point(|one| one.start < part.end);
    if first < after {
        return Some(in_written.get(first)?.start..in_written.get(after - 1)?.end);
    }
    let end = in_written.get(first.checked_sub(1)?)?.end;
    Some(end..end)
}

/// Where each character that is not white space stands, in text that is within `quote`s or bare.
fn visible(text: &str, quote: Option<char>) -> Vec<Range<usize>> {
    let margin = usize::from(quote.is_some());
    let (mut start, mut found) = (margin, Vec::new());
    while let Some((length, is_space)) =
        (text.get(start..text.len() - margin)).and_then(|rest| next(rest, quote))
    {
        found.extend((!is_space).then_some(start..start + length));
        start += length;
    }
    found
}

/// How many bytes spell the first character of `rest`, and whether it is white space.
fn next(rest: &str, quote: Option<char>) -> Option<(usize, bool)> {
    let mut characters = rest.chars();
    let coded = |length: usize| {
        let code = u32::from_str_radix(rest.get(2..length)?, 16).ok()?;
        Some((length, char::from_u32(code)?.is_whitespace()))
    };
    match (quote, characters.next()?, characters.next()) {
        (Some('\''), '\'', _) => Some((2, false)),
        (Some('"'), '\\', Some('x')) => coded(4),
        (Some('"'), '\\', Some('u')) => coded(6),
        (Some('"'), '\\', Some('U')) => coded(10),
        (Some('"'), '\\', Some(escaped)) => Some((2, "tnvfr \t\nN_LP".contains(escaped))),
        (_, plain, _) => Some((plain.len_utf8(), plain.is_whitespace())),
    }
}
