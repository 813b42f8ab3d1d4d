//! Definitions, references and completion of type names.

use std::collections::BTreeSet;
use std::path::Path;

use mcp_gen_dsl::built_in_types;
use mcp_gen_dsl::outline::Outline;
use mcp_gen_dsl::source::{Span, Spanned, identity};
use serde_json::{Value, json};

use crate::documents::Documents;
use crate::project::Project;
use crate::protocol::{Location, Position};

/// Typed in at the cursor. If the reader then takes it for a type's name, a type belongs there.
const PROBE: &str = "McpGenCursor";

/// The protocol's `CompletionItemKind`s.
const KEYWORD: u8 = 14;
const STRUCT: u8 = 22;

/// A position in a file of a design.
pub(crate) struct Cursor<'a> {
    pub(crate) project: &'a Project,
    pub(crate) documents: &'a Documents,
    pub(crate) file: &'a Path,
    pub(crate) position: Position,
}

impl Cursor<'_> {
    /// The type name here, and the outline that it is from.
    pub(crate) fn name(&self) -> Option<(Spanned<String>, Outline)> {
        let outline = self.project.outline(self.documents, None);
        let (id, source) =
            (outline.sources.files()).find(|(_, one)| identity(one.path()) == self.file)?;
        let offset = self
            .documents
            .offset(self.file, source.text(), self.position);
        let is_here = |name: &&Spanned<String>| {
            let bytes = name.span.range();
            name.span.file == id && (bytes.start..=bytes.end).contains(&offset)
        };
        let name = (outline.definitions.iter().chain(&outline.references))
            .find(is_here)?
            .clone();
        Some((name, outline))
    }

    pub(crate) fn definition(&self) -> Option<Vec<Location>> {
        let (name, outline) = self.name()?;
        Some(self.locations(&name, outline.definitions.iter(), &outline))
    }

    pub(crate) fn references(&self, with_definition: bool) -> Option<Vec<Location>> {
        let (name, outline) = self.name()?;
        let definitions = outline.definitions.iter().filter(|_| with_definition);
        Some(self.locations(&name, definitions.chain(&outline.references), &outline))
    }

    fn locations<'n>(
        &self,
        name: &str,
        among: impl Iterator<Item = &'n Spanned<String>>,
        outline: &Outline,
    ) -> Vec<Location> {
        let spans: BTreeSet<Span> = among
            .filter(|one| one.value == name)
            .map(|one| one.span)
            .collect();
        let locate = |span| self.documents.location(&outline.sources, span);
        spans.into_iter().filter_map(locate).collect()
    }

    pub(crate) fn completions(&self) -> Option<Vec<Value>> {
        let mut text = self.documents.text(self.file)?;
        let offset = self.documents.offset(self.file, &text, self.position);
        text.insert_str(offset, PROBE);
        let outline = self
            .project
            .outline(self.documents, Some((self.file, &text)));
        let typed = outline.references.iter().find(|one| one.contains(PROBE))?;
        let mut range = self.documents.location(&outline.sources, typed.span)?.range;
        if range.start.line != range.end.line {
            return None;
        }
        range.end.character = range.end.character.checked_sub(PROBE.len())?;

        let item = |name: &str, kind: u8, detail: &str| {
            json!({
                "label": name,
                "kind": kind,
                "detail": detail,
                // The design's own types come first.
                "sortText": format!("{}{name}", u8::from(kind == KEYWORD)),
                "textEdit": {"range": range, "newText": name},
            })
        };
        let defined = outline.definitions.iter().map(|name| {
            let file = outline
                .sources
                .file(name.span.file)
                .and_then(|file| file.path().file_name());
            item(name, STRUCT, &file.unwrap_or_default().to_string_lossy())
        });
        let before = outline.sources.text(Span {
            start: 0,
            end: typed.span.start,
            ..typed.span
        });
        let is_output = before.trim_end().ends_with("output:");
        let words = built_in_types()
            .chain(["array", "map"])
            .chain(["text", "content"].into_iter().filter(|_| is_output));
        Some(
            defined
                .chain(words.map(|word| item(word, KEYWORD, "built in")))
                .collect(),
        )
    }
}
