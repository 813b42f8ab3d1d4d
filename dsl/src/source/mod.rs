//! The texts that were read, and places in them.

mod scalar;

use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Names one file of a [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in one file. It is not an identity: YAML aliases give many values the same span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self {
            file,
            start: narrow(range.start),
            end: narrow(range.end.max(range.start)),
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Attaches this span to a value.
    pub fn with<T>(self, value: T) -> Spanned<T> {
        Spanned { value, span: self }
    }
}

/// A value, and where it was written.
#[derive(Clone, Copy, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: std::fmt::Display> std::fmt::Display for Spanned<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value.fmt(f)
    }
}

/// The decoded files of one run. A clone shares their texts.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<SourceFile>>);

impl Sources {
    pub fn add(&mut self, path: impl Into<PathBuf>, text: String) -> FileId {
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let id = FileId(u32::try_from(self.0.len()).unwrap_or(u32::MAX));
        self.0.push(Arc::new(SourceFile {
            path: path.into(),
            text,
            line_starts,
        }));
        id
    }

    /// Replaces the text under a span with stars, so that no message can quote it.
    pub fn conceal(&mut self, span: Span) {
        let stars = |c: char| {
            if c == '\n' {
                "\n".to_owned()
            } else {
                "*".repeat(c.len_utf8())
            }
        };
        let concealed: String = self.text(span).chars().map(stars).collect();
        if let Some(file) = (self.0.get_mut(span.file.0 as usize)).filter(|_| !concealed.is_empty())
        {
            Arc::make_mut(file)
                .text
                .replace_range(span.range(), &concealed);
        }
    }

    pub fn file(&self, id: FileId) -> Option<&SourceFile> {
        self.0.get(id.0 as usize).map(Arc::as_ref)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|file| file.path())
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        ((0..).map(FileId)).zip(self.0.iter().map(Arc::as_ref))
    }

    /// The text under a span.
    pub fn text(&self, span: Span) -> &str {
        let text = self.file(span.file).map(SourceFile::text);
        text.and_then(|text| text.get(span.range())).unwrap_or("")
    }

    /// Where a span starts.
    pub fn location(&self, span: Span) -> Option<Location<'_>> {
        Some(self.file(span.file)?.location(span.range().start))
    }

    /// Where `part` of `value` is written, `span` being the place of the whole value, in any style of YAML scalar.
    pub fn within(&self, span: Span, value: &str, part: Range<usize>) -> Span {
        let offset = span.range().start;
        match scalar::find(self.text(span), value, part) {
            Some(found) => Span::new(span.file, offset + found.start..offset + found.end),
            None => span,
        }
    }

    /// The first `needle` inside a span, or the whole span where escapes or folding hide it.
    pub fn narrow(&self, span: Span, needle: &str) -> Span {
        match self.text(span).find(needle) {
            Some(offset) if !needle.is_empty() => {
                let start = span.range().start + offset;
                Span::new(span.file, start..start + needle.len())
            }
            _ => span,
        }
    }
}

/// One file, as UTF-8 with `\n` line ends.
#[derive(Clone, Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn location(&self, offset: usize) -> Location<'_> {
        let line = self.line_of(offset);
        let before = self.text.get(self.line_range(line).start..offset);
        Location {
            path: &self.path,
            line,
            column: before.map_or(0, |text| text.chars().count()) + 1,
        }
    }

    /// The line, counted from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let length = self.text.len();
        let start = self.line_starts.get(line.saturating_sub(1));
        let end = self.line_starts.get(line).map_or(length, |next| next - 1);
        start.copied().unwrap_or(length)..end
    }
}

/// A place as people count it, from line 1 and column 1. Displays as `path:line:column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub path: &'a Path,
    pub line: usize,
    pub column: usize,
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

/// What all spellings of a file's path have in common.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
