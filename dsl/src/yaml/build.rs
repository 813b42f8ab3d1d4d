//! Parser events to a tree, without recursion.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use granit_parser::{self as granit, Event, Parser, ScalarStyle};

use super::node::{Anchor, Entry, Node, Scalar, Value};
use super::syntax::{self, Failure};
use super::{DEEPEST_NESTING, LARGEST_FILE, MOST_ALIASED_VALUES};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Span};

/// The root, unless the file is empty, and the mistakes that did not stop the reading.
/// `mended` holds the offsets of values that were reported and blanked out.
pub(super) fn build(
    text: &str,
    file: FileId,
    mended: &[usize],
) -> Result<(Option<Node>, Vec<Diagnostic>), Failure> {
    let options = granit::options! {
        emit_unresolved_aliases: true,
        emit_anchor_events: true,
        emit_comments: false,
    };
    let mut builder = Builder {
        text,
        file,
        mended,
        open: Vec::new(),
        anchored: HashMap::new(),
        aliased: Size::default(),
        root: None,
        found: Vec::new(),
    };
    let mut events = Parser::new_from_str_with_options(text, options);
    while let Some(event) = events.next() {
        let (event, place) = event.map_err(|error| syntax::explain(&error, text, file))?;
        let anchor = match (&event, event.anchor_id(), events.peek()) {
            (Event::Scalar { .. }, Some(_), Some(Ok((Event::Anchor { .. }, place)))) => {
                Some(builder.span(place))
            }
            _ => None,
        };
        builder.event(&event, &place, anchor)?;
    }
    Ok((builder.root, builder.found))
}

/// How much a value holds once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    height: usize,
}

impl Size {
    fn leaf(bytes: usize) -> Self {
        Self {
            values: 1,
            bytes,
            height: 0,
        }
    }

    fn add(&mut self, child: Self) {
        self.values += child.values;
        self.bytes += child.bytes;
        self.height = self.height.max(child.height + 1);
    }
}

/// A list or a map whose end has not come. A map's children are keys and values in turn.
struct Open {
    span: Span,
    anchor: Option<usize>,
    children: Vec<Node>,
    size: Size,
}

struct Builder<'a> {
    text: &'a str,
    file: FileId,
    mended: &'a [usize],
    open: Vec<Open>,
    anchored: HashMap<usize, (Node, Size)>,
    aliased: Size,
    root: Option<Node>,
    found: Vec<Diagnostic>,
}

impl Builder<'_> {
    fn span(&self, place: &granit::Span) -> Span {
        Span::new(self.file, place.byte_range().unwrap_or_default())
    }

    fn event(
        &mut self,
        event: &Event<'_>,
        place: &granit::Span,
        anchor: Option<Span>,
    ) -> Result<(), Failure> {
        let span = self.span(place);
        if event.tag().is_some() {
            let tag = place.tag_span().map_or(span, |tag| self.span(&tag));
            self.found.push(syntax::tag_error(self.text, tag));
        }
        match event {
            Event::Scalar { .. } if event.tag().is_some() => {
                self.push(invalid(span), Size::leaf(0), event.anchor_id())
            }
            Event::Scalar { value, style, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let unwritten = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let used = AtomicBool::new(false);
                let scalar = Scalar {
                    text: if unwritten { "" } else { value.as_ref() }.into(),
                    plain,
                    anchor: anchor.map(|span| Arc::new(Anchor { span, used })),
                };
                let previous = self.open.last().and_then(|open| open.children.last());
                let span = previous.filter(|_| unwritten).map_or(span, |key| key.span);
                let size = Size::leaf(value.len());
                let value = Value::Scalar(scalar);
                self.push(Node { value, span }, size, event.anchor_id())
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                self.open.push(Open {
                    span,
                    anchor: event.anchor_id(),
                    children: Vec::new(),
                    size: Size::leaf(0),
                });
                self.check_depth(0, span)
            }
            Event::SequenceEnd { .. } => self.close(span, false),
            Event::MappingEnd { .. } => self.close(span, true),
            Event::Alias { anchor_id, .. } => self.alias(*anchor_id, span),
            Event::UnresolvedAlias { name, .. } => {
                if !self.mended.contains(&span.range().start) {
                    self.found.push(syntax::alias_error(self.text, name, span));
                }
                self.push(invalid(span), Size::leaf(0), None)
            }
            _ => Ok(()),
        }
    }

    fn check_depth(&self, height: usize, span: Span) -> Result<(), Failure> {
        if self.open.len() + height > DEEPEST_NESTING {
            return Err(Failure::fatal(syntax::too_deep(span)));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Failure> {
        let Some((node, size)) = self.anchored.get(&anchor).cloned() else {
            let error = Code::UnknownAnchor.error("an alias is inside the value that it names");
            self.found.push(error.at(span, "this would never end"));
            return self.push(invalid(span), Size::leaf(0), None);
        };
        if let Value::Scalar(Scalar {
            anchor: Some(anchor),
            ..
        }) = &node.value
        {
            anchor.used.store(true, Ordering::Relaxed);
        }
        self.aliased.add(size);
        if self.aliased.values > MOST_ALIASED_VALUES || self.aliased.bytes > LARGEST_FILE {
            let error = Code::LimitExceeded
                .error("aliases make this file too large")
                .at(span, "the limit is passed here")
                .note(format!(
                    "aliases may add {MOST_ALIASED_VALUES} values and {} MiB of text",
                    LARGEST_FILE >> 20
                ));
            return Err(Failure::fatal(error));
        }
        self.check_depth(size.height, span)?;
        self.push(node, size, None)
    }

    fn close(&mut self, end: Span, is_map: bool) -> Result<(), Failure> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let mut span = open.span;
        let last_child = open.children.last().map_or(0, |child| child.span.end);
        span.end = match self.text.get(end.range()).map(str::trim_start) {
            Some(closer) if closer.starts_with([']', '}']) => end.start + 1,
            _ => span.end.max(last_child),
        };
        let value = if is_map {
            Value::Map(self.entries(open.children)?.into())
        } else {
            Value::List(open.children.into())
        };
        self.push(Node { value, span }, open.size, open.anchor)
    }

    fn push(&mut self, node: Node, size: Size, anchor: Option<usize>) -> Result<(), Failure> {
        if let Some(anchor) = anchor {
            self.anchored.insert(anchor, (node.clone(), size));
        }
        match (self.open.last_mut(), &self.root) {
            (Some(parent), _) => {
                parent.size.add(size);
                parent.children.push(node);
            }
            (None, _) if node.plain() == Some("") => {}
            (None, None) => self.root = Some(node),
            (None, Some(_)) => {
                let error = Code::SeveralDocuments
                    .error("the file holds more than one YAML document")
                    .at(node.span, "a second one starts here")
                    .help("remove the `---` above it, or move it to a file of its own");
                return Err(Failure::fatal(error));
            }
        }
        Ok(())
    }

    /// Pairs keys with values. Merged keys stand where `<<` does, and a map's own value wins.
    fn entries(&mut self, children: Vec<Node>) -> Result<Vec<Entry>, Failure> {
        let mut entries: Vec<Entry> = Vec::with_capacity(children.len() / 2);
        let mut places: HashMap<Arc<str>, (usize, bool)> = HashMap::new();
        let mut children = children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            let scalar = match key.value {
                Value::Scalar(scalar) => scalar,
                Value::Invalid => continue,
                _ => return Err(syntax::complex_key(key.span)),
            };
            if scalar.plain && &*scalar.text == "<<" {
                for entry in self.merged(&value) {
                    if let Slot::Vacant(slot) = places.entry(entry.key.value.clone()) {
                        slot.insert((entries.len(), true));
                        entries.push(entry.clone());
                    }
                }
                continue;
            }
            let entry = Entry {
                key: key.span.with(scalar.text.clone()),
                plain_key: scalar.plain,
                value,
            };
            let (index, merged) = places.entry(scalar.text).or_insert((entries.len(), false));
            match entries.get_mut(*index) {
                None => entries.push(entry),
                Some(earlier) if std::mem::take(merged) => *earlier = entry,
                Some(earlier) => self.found.push(
                    Code::DuplicateKey
                        .error(format!("the key `{}` comes twice", entry.key))
                        .at(entry.key.span, "again here")
                        .at(earlier.key.span, "first here")
                        .help("remove or rename one of them"),
                ),
            }
        }
        Ok(entries)
    }

    fn merged<'n>(&mut self, value: &'n Node) -> Vec<&'n Entry> {
        let mut entries = Vec::new();
        for source in value.as_list().unwrap_or(std::slice::from_ref(value)) {
            match &source.value {
                Value::Map(more) => entries.extend(more.iter()),
                Value::Invalid => {}
                _ => self.found.push(
                    Code::BadMerge
                        .error("`<<` merges only maps")
                        .at(source.span, format!("this is {}", source.describe()))
                        .help("write `<<: *name`, where `&name` marks a map"),
                ),
            }
        }
        entries
    }
}

fn invalid(span: Span) -> Node {
    let value = Value::Invalid;
    Node { value, span }
}
