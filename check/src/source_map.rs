//! From a place in a generated file to the design's Rust that it was printed from.

use std::ops::Range;

use mcp_gen_codegen::Origin;
use mcp_gen_dsl::outline::Outline;
use mcp_gen_dsl::source::{SourceFile, Span};

use crate::tokens::{self, Pair};

/// A place in the design.
pub(crate) struct Place {
    pub(crate) span: Span,
    pub(crate) fit: Fit,
    /// The whole value that it is in.
    pub(crate) value: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// Both ends are the design's own.
    Exact,
    /// The generator's code is part of it.
    Partial,
    /// It is only the generator's code around a value, for which the whole value stands.
    Around,
}

/// The place in the design of these `bytes` of a generated file.
pub(crate) fn place(
    file: &SourceFile,
    origins: &[Origin],
    bytes: Range<usize>,
    outline: &Outline,
) -> Option<Place> {
    let line = file.line_of(bytes.start);
    let (before, after) = origins.split_at(origins.partition_point(|origin| origin.line <= line));
    let origin = before.last()?;
    let extent = extent(file, origin, after.first());
    if bytes.start > extent.end {
        return None;
    }
    let value = outline.rust.iter().find(|one| one.span == origin.span)?;
    let pairs = tokens::pair(value, file.text().get(extent.clone())?);
    let printed = bytes.start - extent.start..bytes.end.saturating_sub(extent.start);
    let (span, fit) = match written(&pairs, &printed) {
        Some((part, fit)) => (outline.sources.within(value.span, value, part), fit),
        None => (value.span, Fit::Around),
    };
    Some(Place {
        span,
        fit,
        value: value.span,
    })
}

/// The lines that were printed for a value, which their indentation tells.
fn extent(file: &SourceFile, origin: &Origin, next: Option<&Origin>) -> Range<usize> {
    let text = |line| &file.text()[file.line_range(line)];
    let indent = |line| text(line).len() - text(line).trim_start().len();
    let belongs = |&line: &usize| match indent(line).cmp(&indent(origin.line)) {
        _ if text(line).is_empty() => origin.is_statements,
        std::cmp::Ordering::Equal => {
            origin.is_statements || text(line).trim_start().starts_with(['>', ')', ']', '}'])
        }
        order => order.is_gt(),
    };
    let end = next.map_or(file.line_of(file.text().len()), |next| next.line);
    let last = (origin.line + 1..end).take_while(belongs).last();
    file.line_range(origin.line).start..file.line_range(last.unwrap_or(origin.line)).end
}

/// The part of the value that these bytes were printed for.
fn written(pairs: &[Pair], printed: &Range<usize>) -> Option<(Range<usize>, Fit)> {
    // Only in a token that was printed as it is written does a place inside have its like.
    let inside = |pair: &Pair, offset: usize| {
        let is_within = (pair.printed.start..=pair.printed.end).contains(&offset);
        (is_within && pair.written.len() == pair.printed.len())
            .then(|| pair.written.start + offset - pair.printed.start)
    };
    if printed.is_empty() {
        let offset = pairs.iter().find_map(|pair| inside(pair, printed.start))?;
        return Some((offset..offset, Fit::Exact));
    }
    let overlaps =
        |pair: &&Pair| pair.printed.start < printed.end && printed.start < pair.printed.end;
    let (first, last) = (pairs.iter().find(overlaps)?, pairs.iter().rfind(overlaps)?);
    let (start, end) = (inside(first, printed.start), inside(last, printed.end));
    let fit = start.and(end).map_or(Fit::Partial, |_| Fit::Exact);
    Some((
        start.unwrap_or(first.written.start)..end.unwrap_or(last.written.end),
        fit,
    ))
}
