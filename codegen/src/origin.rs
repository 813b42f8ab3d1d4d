//! Where a design's own Rust stands in a generated file.
//!
//! This is kept in memory only: a line number in the code would change it whenever the design's lines move.

use mcp_gen_dsl::source::{FileId, Span};

/// Starts what a line carries through the printer. The design's texts have their control characters escaped.
const MARK: char = '\u{1}';

/// The start of one piece of a design's Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// In the generated file, from 1.
    pub line: usize,
    /// The value in the design.
    pub span: Span,
    /// Whether it goes on to the end of the block around it, and not just of one item or field.
    pub is_statements: bool,
}

impl Origin {
    /// What to put at the end of a line, for [`Self::take_marks`] to find.
    pub(crate) fn mark(Span { file, start, end }: Span, is_statements: bool) -> String {
        format!(
            "{MARK}{},{start},{end},{}",
            file.0,
            u32::from(is_statements)
        )
    }

    /// The text without its marks, and what they said.
    pub(crate) fn take_marks(marked: &str) -> (String, Vec<Self>) {
        let (mut text, mut origins) = (String::with_capacity(marked.len()), Vec::new());
        for (index, line) in marked.split_inclusive('\n').enumerate() {
            let parts = line.rsplit_once(MARK);
            match parts.and_then(|(code, mark)| Some((code, Self::read(mark, index + 1)?))) {
                Some((code, origin)) => {
                    text.extend([code, "\n"]);
                    origins.push(origin);
                }
                None => text.push_str(line),
            }
        }
        (text, origins)
    }

    fn read(mark: &str, line: usize) -> Option<Self> {
        let mut numbers = mark.trim_end().split(',').map(str::parse::<u32>);
        let mut next = || numbers.next()?.ok();
        let span = Span {
            file: FileId(next()?),
            start: next()?,
            end: next()?,
        };
        Some(Self {
            line,
            span,
            is_statements: next()? == 1,
        })
    }
}
