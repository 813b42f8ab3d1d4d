//! A design of `request` tools, whose schemas share their definitions.

use std::collections::HashMap;

use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::Json;
use mcp_gen_listing::Error;
use mcp_gen_listing::json::{Inspect, object};
use mcp_gen_listing::schema::{Document, normalize};

use super::convert::Converter;
use super::{Draft, NamedType, Operation, patterns, settle};
use crate::definition::{Definition, Form};
use crate::yaml::Node;
use crate::{type_name, unique};

type Keys = Vec<(&'static str, Json)>;

pub(crate) struct RequestTool {
    pub(crate) name: String,
    /// Names it in a note.
    pub(crate) route: String,
    pub(crate) keys: Keys,
    /// The first is the route.
    pub(crate) request: Keys,
    pub(crate) input: Json,
    pub(crate) output: Option<Json>,
    /// The keys that say how each field of the input is sent.
    pub(crate) placements: Vec<(String, Keys)>,
}

/// The schemas of `tools` refer to `definitions` as their `$defs`, so each of those is converted once.
pub(crate) fn import_requests(
    head: &[(String, Node)],
    mut tools: Vec<RequestTool>,
    definitions: Vec<(String, Json)>,
    notes: &mut Vec<String>,
) -> Result<(String, Design), Error> {
    let mut operands = Vec::new();
    for tool in &mut tools {
        operands.push((
            tool.name.clone(),
            std::mem::replace(&mut tool.input, Json::Null),
        ));
        operands.extend(tool.output.take().map(|schema| (output_key(tool), schema)));
    }
    let mut root = object([
        ("properties", Json::Object(operands)),
        ("$defs", Json::Object(definitions)),
    ]);
    let guesses = normalize(&mut root, "").into_iter();
    notes.extend(guesses.map(|(path, text)| format!("`{}` {text}", path.trim_start_matches('.'))));
    notes.extend(patterns::remove_unusable(&mut root));
    let document = Document::new(&root);
    settle(head, notes, |draft| {
        // No two types are compared, as there is only one set of them.
        draft.merges_duplicates = false;
        draft.request_tools(&document, &tools);
    })
}

fn output_key(tool: &RequestTool) -> String {
    format!("{}.output", tool.name)
}

impl Draft<'_> {
    fn request_tools<'d>(&mut self, document: &'d Document<'d>, tools: &'d [RequestTool]) {
        let all = document.root.members_at("properties").iter();
        let schemas: HashMap<_, _> = all
            .map(|(key, schema)| (key.as_str(), (key.as_str(), schema)))
            .collect();
        let (mut kept, mut operands) = (Vec::new(), Vec::new());
        for tool in tools {
            let Some(&input) = schemas.get(tool.name.as_str()) else {
                continue;
            };
            if let Some(reason) = self.refusals(input.1).first() {
                self.leave_out(tool, &reason.clone());
                continue;
            }
            let output = schemas.get(output_key(tool).as_str()).copied();
            operands.extend([input].into_iter().chain(output));
            kept.push((tool, input.1, output.is_some()));
        }
        let mut converted = Converter::operands(self, document, &operands).into_iter();
        for (tool, origin, has_output) in kept {
            let input = converted.next().map(|input| placed(input, tool));
            let input = input.filter(|input| *input != Definition::closed(Vec::new()));
            let output = has_output.then(|| converted.next()).flatten();
            let has_fields = |input: &Definition| matches!(input.form, Form::Struct { .. });
            if !tool.placements.is_empty() && !input.as_ref().is_some_and(has_fields) {
                self.leave_out(tool, "its arguments cannot be written as fields");
                continue;
            }
            let operands = [("input", input), ("output", output)].into_iter();
            let operands = operands.filter_map(|(key, operand)| {
                Some((key, self.named(operand?, &tool.name, key, origin)))
            });
            let request = match &tool.request[..] {
                [(_, route)] => route.clone(),
                all => object(all.iter().cloned()),
            };
            let keys = tool.keys.iter().cloned().chain([("request", request)]);
            let operation = Operation {
                name: tool.name.clone(),
                origin,
                keys: keys
                    .map(|(key, value)| (key.to_owned(), Node::from(&value)))
                    .collect(),
                operands: operands.collect(),
            };
            self.tools.push(operation);
        }
    }

    fn leave_out(&mut self, tool: &RequestTool, reason: &str) {
        let note = format!("`{}` ({}) was left out: {reason}", tool.name, tool.route);
        self.notes.specific.push(note);
    }

    /// The operand, or its new name if it cannot be written in place.
    fn named(
        &mut self,
        definition: Definition,
        tool: &str,
        key: &str,
        origin: &Json,
    ) -> Definition {
        if definition.to_operand().is_some() {
            return definition;
        }
        let name = unique(&type_name(&format!("{tool} {key}")), |name| {
            self.type_names.contains(name)
        });
        self.type_names.insert(name.clone());
        let reference = Definition::named(&name);
        self.types.push(NamedType {
            name,
            definition,
            origin: Some(origin),
        });
        reference
    }
}

fn placed(mut input: Definition, tool: &RequestTool) -> Definition {
    let placements: HashMap<_, _> = tool
        .placements
        .iter()
        .map(|(name, keys)| (name, keys))
        .collect();
    if let Form::Struct { fields, .. } = &mut input.form {
        for field in fields {
            for (key, value) in placements.get(&field.name).copied().into_iter().flatten() {
                let has_default = field.definition.get("default").is_some();
                match *key {
                    // If its default was refused, the model must give it.
                    "required" => field.optional &= has_default,
                    "sendDefault" if !has_default => {}
                    _ => field.definition.set(key, value.clone()),
                }
            }
        }
    }
    input
}
