//! The editor's buffers, and places as it counts them.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use mcp_gen_dsl::encoding::read_text;
use mcp_gen_dsl::source::{SourceFile, Sources, Span, identity};
use mcp_gen_dsl::yaml::LARGEST_FILE;

use crate::protocol::{Location, Position, Range, uri_of};

/// The open documents, by the [`identity`] of their files.
#[derive(Default)]
pub(crate) struct Documents(HashMap<PathBuf, Document>);

struct Document {
    /// As the editor spells it.
    uri: String,
    /// As a [`SourceFile`] has it.
    text: String,
    /// Whether the editor counts a byte order mark as the first character.
    has_mark: bool,
}

impl Documents {
    pub(crate) fn set(&mut self, file: PathBuf, uri: String, text: &str) {
        let document = Document {
            uri,
            text: normalized(text),
            has_mark: text.starts_with('\u{feff}'),
        };
        self.0.insert(file, document);
    }

    pub(crate) fn close(&mut self, file: &Path) {
        self.0.remove(file);
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub(crate) fn unsaved(&self, file: &Path) -> Option<String> {
        self.0.get(file).map(|document| document.text.clone())
    }

    /// From its buffer, or else from the disk.
    pub(crate) fn text(&self, file: &Path) -> Option<String> {
        self.unsaved(file).or_else(|| {
            // A pipe or a device could keep the server waiting for ever.
            let file = file.is_file().then(|| File::open(file))?.ok()?;
            Some(normalized(
                &read_text(file.take(LARGEST_FILE as u64 + 1)).ok()?,
            ))
        })
    }

    pub(crate) fn uri(&self, file: &Path) -> String {
        (self.0.get(file)).map_or_else(|| uri_of(file), |document| document.uri.clone())
    }

    /// The byte of `text` at a position in `file`. A position past the end of a line or of the text is that end.
    pub(crate) fn offset(&self, file: &Path, text: &str, position: Position) -> usize {
        let mut lines = text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(position.line).map(str::len).sum();
        let line = lines.next().unwrap_or_default().trim_end_matches('\n');
        let mut units = self.margin(file, position.line);
        let before = line.chars().take_while(|character| {
            units += character.len_utf16();
            units <= position.character
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub(crate) fn location(&self, sources: &Sources, span: Span) -> Option<Location> {
        let source = sources.file(span.file)?;
        let file = identity(source.path());
        let range = Range {
            start: self.position(&file, source, span.range().start),
            end: self.position(&file, source, span.range().end),
        };
        let uri = self.uri(&file);
        Some(Location { uri, range })
    }

    fn position(&self, file: &Path, source: &SourceFile, offset: usize) -> Position {
        let line = source.line_of(offset);
        let before = source.text().get(source.line_range(line).start..offset);
        Position {
            line: line - 1,
            character: self.margin(file, line - 1)
                + before.map_or(0, |text| text.encode_utf16().count()),
        }
    }

    /// The units that the editor counts at the start of a line, and a design does not.
    fn margin(&self, file: &Path, line: usize) -> usize {
        usize::from(line == 0 && self.0.get(file).is_some_and(|document| document.has_mark))
    }
}

fn normalized(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    text.replace("\r\n", "\n").replace('\r', "\n")
}
