//! The results of a search, with as much of each tool as their size allows.

use std::sync::{Arc, OnceLock};

use crate::base::char_boundary;
use crate::server::registry::Tool;
use crate::value::subschemas::Subschemas;
use crate::value::{Member, Node};

/// How much of a tool is shown. Depth is counted in fields: an argument is at 1.
struct Detail {
    description_bytes: usize,
    field_description_bytes: usize,
    described_depth: usize,
    depth: usize,
}

const fn detail(bytes: [usize; 2], described_depth: usize, depth: usize) -> Detail {
    Detail {
        description_bytes: bytes[0],
        field_description_bytes: bytes[1],
        described_depth,
        depth,
    }
}

const ALL: usize = usize::MAX;
const DETAILS: [Detail; 5] = [
    detail([ALL, ALL], ALL, ALL),
    detail([2000, 400], 1, ALL),
    detail([1000, 200], 1, 2),
    detail([500, 100], 1, 1),
    detail([200, 0], 0, 1),
];

/// A tool's entry in a result, at each level of detail.
pub(super) struct Excerpts {
    pub(super) tool: Arc<Tool>,
    rendered: [OnceLock<String>; DETAILS.len()],
}

/// `{"tools": […]}`. The largest entries lose detail first, but the best match counts as smaller
/// than it is. When none has detail left to lose, the last ones go.
pub(super) fn within<'e>(found: impl Iterator<Item = &'e Excerpts>, bytes: usize) -> String {
    const FAVOUR: usize = 4;
    let bytes = bytes.saturating_sub(r#"{"tools":[]}"#.len());
    let size = |(tool, level): &(&Excerpts, usize)| tool.json(*level).len() + 1;
    let mut entries = Vec::from_iter(found.map(|tool| (tool, 0)));
    let mut total: usize = entries.iter().map(size).sum();
    while total > bytes {
        let reducible = entries.iter_mut().enumerate();
        let reducible = reducible.filter(|(_, (_, level))| level + 1 < DETAILS.len());
        let largest =
            reducible.max_by_key(|(rank, entry)| size(entry) / if *rank == 0 { FAVOUR } else { 1 });
        if let Some((_, entry)) = largest {
            total -= size(entry);
            entry.1 += 1;
            total += size(entry);
        } else if entries.len() > 1 {
            total -= entries.pop().as_ref().map_or(0, size);
        } else {
            break;
        }
    }
    let entries = Vec::from_iter(entries.iter().map(|(tool, level)| tool.json(*level)));
    format!(r#"{{"tools":[{}]}}"#, entries.join(","))
}

impl Excerpts {
    pub(super) fn new(tool: Arc<Tool>) -> Self {
        let rendered = Default::default();
        Self { tool, rendered }
    }

    fn json(&self, level: usize) -> &str {
        self.rendered[level].get_or_init(|| {
            const KEYS: [&str; 5] = ["name", "title", "description", "annotations", "inputSchema"];
            let (listing, detail) = (&self.tool.listing.node, &DETAILS[level]);
            let member = |key| Some(Member::new(key, listing.get(key)?.clone()));
            let mut entry = Node::Object(KEYS.into_iter().filter_map(member).collect());
            if level > 0 {
                cut_description(&mut entry, detail.description_bytes);
                if let Some(schema) = entry.get_mut("inputSchema") {
                    prune(schema, 0, detail);
                }
            }
            let json = entry.to_json();
            match json.strip_suffix('}') {
                Some(open) if level > 0 && json != self.json(0) => {
                    format!(r#"{open},"shortened":true}}"#)
                }
                _ => json,
            }
        })
    }
}

fn cut_description(object: &mut Node<'_>, bytes: usize) {
    if let Some(Node::String(text)) = object.get_mut("description")
        && text.len() > bytes
    {
        *text = format!("{}…", &text[..char_boundary(text, bytes)]).into();
    }
}

fn prune(schema: &mut Node<'_>, depth: usize, detail: &Detail) {
    cut_description(schema, detail.field_description_bytes);
    let Node::Object(keywords) = schema else {
        return;
    };
    keywords.retain(|keyword| match &*keyword.key {
        "description" | "title" | "examples" => depth <= detail.described_depth,
        "properties" | "required" | "additionalProperties" => depth < detail.depth,
        "$defs" | "definitions" | "$ref" => detail.depth > 1,
        _ => true,
    });
    for Member { key, value, .. } in keywords {
        match (Subschemas::of(key), value) {
            (Some(Subschemas::Map), Node::Object(fields)) => {
                (fields.iter_mut()).for_each(|field| prune(&mut field.value, depth + 1, detail))
            }
            (Some(Subschemas::List), Node::Array(schemas)) => {
                (schemas.iter_mut()).for_each(|schema| prune(schema, depth, detail))
            }
            (Some(Subschemas::One), schema) => prune(schema, depth, detail),
            _ => {}
        }
    }
}
