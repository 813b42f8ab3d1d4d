//! Scenarios that follow from a design's catalog alone.

mod invalid;
mod policy;

use mcp_gen_runtime::RpcError;
use mcp_gen_values::sample::{Document, items, valid_value};
use serde_json::{Map, Value, json};

pub use self::policy::Policy;

/// The revisions in which a server lists every key of its catalog.
const RECENT: [&str; 2] = ["2026-07-28", "2025-11-25"];
const OLDER: [&str; 3] = ["2025-06-18", "2025-03-26", "2024-11-05"];

/// Marks where a catalog lacks the schema of a `rust:` type.
const PLACEHOLDER: &str = "x-rust-type";

/// What was derived.
pub struct Derivation {
    /// A scenario file.
    pub yaml: String,
    /// The constraints for which no case could be made.
    pub untested: Vec<String>,
    stand_ins: Vec<String>,
}

/// Derives cases from `{tools, resources, resourceTemplates, prompts}`.
pub fn derive(catalog: &Value, policy: &Policy) -> Derivation {
    let mut derivation = Derivation {
        yaml: "scenarios:\n".into(),
        untested: Vec::new(),
        stand_ins: policy.stand_ins.clone(),
    };
    derivation.catalog(catalog, policy);
    for tool in items(&catalog["tools"]) {
        derivation.tool(tool, policy);
    }
    for prompt in items(&catalog["prompts"]) {
        for argument in items(&prompt["arguments"])
            .iter()
            .filter(|argument| argument["required"] == true)
        {
            let path = format!("/{}", crate::variables::pointer_token(name(argument)));
            let step = json!({"prompt": prompt["name"], "expect": {"invalid": path}});
            derivation.add(
                &format!("prompt {}: {path} breaks required", name(prompt)),
                &[],
                &step,
            );
        }
    }
    derivation
}

impl Derivation {
    fn catalog(&mut self, catalog: &Value, policy: &Policy) {
        for (key, method) in [
            ("tools", "tools/list"),
            ("resources", "resources/list"),
            ("resourceTemplates", "resources/templates/list"),
            ("prompts", "prompts/list"),
        ] {
            let entries = items(&catalog[key]);
            let named = |entry: &Value| json!({"name": entry["name"]});
            let mut expect = |title: &str, protocols: &[&str], pattern: Value| {
                self.add(
                    title,
                    protocols,
                    &json!({"request": method, "expect": {"result": {key: pattern}}}),
                );
            };
            if key == "resources" {
                // A server lists the instances of its templates too.
                for entry in entries {
                    expect(
                        &format!("{method} has {} as designed", name(entry)),
                        &RECENT,
                        json!({"$contains": as_designed(entry)}),
                    );
                    expect(
                        &format!("{method} has {}", name(entry)),
                        &OLDER,
                        json!({"$contains": named(entry)}),
                    );
                }
            } else if key == "tools" && policy.searches {
                let search = json!({"$contains": {"name": "search_tools"}});
                expect(&format!("{method} has search_tools"), &[], search);
            } else if key == "tools" && policy.rewrites_schemas {
                let names = entries.iter().map(named).collect();
                expect(&format!("{method} has the design's names"), &[], names);
            } else if !entries.is_empty() {
                expect(
                    &format!("{method} matches the design"),
                    &RECENT,
                    entries.iter().map(as_designed).collect(),
                );
                expect(
                    &format!("{method} has the design's names"),
                    &OLDER,
                    entries.iter().map(named).collect(),
                );
            }
        }
    }

    fn tool(&mut self, tool: &Value, policy: &Policy) {
        let document = Document::new(&tool["inputSchema"]);
        let (cases, is_cut_short) = invalid::all(&document);
        if is_cut_short {
            let rest = "the rest of the input, which is too wide or too deep to break everywhere";
            self.untested.push(format!("{}: {rest}", name(tool)));
        }
        for case in cases {
            if policy.drops_unknown_keys && case.keyword == "additionalProperties" {
                continue;
            }
            let place = if case.path.is_empty() {
                "the input"
            } else {
                &case.path
            };
            let title = format!(
                "{}: {place} breaks {}{}",
                name(tool),
                case.keyword,
                case.variant
            );
            // Checked against the whole schema, so that no valid call is ever sent by mistake.
            match case.value.filter(|arguments| {
                arguments.is_object() && document.refuses(document.root(), arguments)
            }) {
                Some(arguments) => {
                    let step = |expect: Value| json!({"call": tool["name"], "with": arguments, "expect": expect});
                    let by_error =
                        json!({"invalid": case.path, "error": {"code": RpcError::INVALID_PARAMS}});
                    if !policy.refuses_by_result {
                        self.add(&title, &[], &step(by_error));
                    } else if case.path.is_empty() {
                        // The whole input has no name for a text to mention.
                        self.add(&title, &RECENT, &step(json!({"result": {"isError": true}})));
                        self.add(
                            &format!("{title}, in older revisions"),
                            &OLDER,
                            &step(by_error),
                        );
                    } else {
                        self.add(&title, &[], &step(json!({"invalid": case.path})));
                    }
                }
                None => self.untested.push(title),
            }
        }
        self.path_values(tool, policy);
        // An example may need the real API.
        if tool["annotations"]["readOnlyHint"] == true && policy.stand_ins.is_empty() {
            for (index, arguments) in examples(&tool["inputSchema"]).iter().enumerate() {
                self.add(
                    &format!("{}: example {} works", name(tool), index + 1),
                    &[],
                    &json!({"call": tool["name"], "with": arguments}),
                );
            }
        }
    }

    fn path_values(&mut self, tool: &Value, policy: &Policy) {
        for field in policy.path_strings.get(name(tool)).into_iter().flatten() {
            let path = format!("/{}", crate::variables::pointer_token(field));
            let title = format!("{}: {path} would leave its path", name(tool));
            let Some(Value::Object(mut arguments)) = valid_value(&tool["inputSchema"]) else {
                self.untested.push(title);
                continue;
            };
            arguments.insert(field.clone(), "..".into());
            let step =
                json!({"call": tool["name"], "with": arguments, "expect": {"invalid": path}});
            self.add(&title, &[], &step);
        }
    }

    fn add(&mut self, title: &str, protocols: &[&str], step: &Value) {
        self.yaml += &format!("  - name: {}\n", json!(title));
        if !protocols.is_empty() {
            self.yaml += &format!("    protocols: {}\n", json!(protocols));
        }
        if !self.stand_ins.is_empty() {
            self.yaml += &format!("    apis: {}\n", json!(self.stand_ins));
        }
        // Expectations are spread over lines, so that a failure can point into them.
        let step = if step.get("request").is_some() {
            format!("{step:#}")
        } else {
            step.to_string()
        };
        self.yaml += &format!(
            "    steps:\n      - {}\n",
            step.replace("${", "$${").replace('\n', "\n        ")
        );
    }
}

/// Whole examples, or else one put together from those of the fields.
fn examples(input: &Value) -> Vec<Value> {
    if let whole @ [_, ..] = items(&input["examples"]) {
        return whole.to_vec();
    }
    let fields = input["properties"].as_object().into_iter().flatten();
    let example: Map<_, _> = fields
        .filter_map(|(name, field)| Some((name.clone(), field["examples"].get(0)?.clone())))
        .collect();
    let is_whole = items(&input["required"])
        .iter()
        .filter_map(Value::as_str)
        .all(|name| example.contains_key(name));
    if is_whole && !example.is_empty() {
        vec![example.into()]
    } else {
        Vec::new()
    }
}

/// A pattern for exactly `value`, but for the schemas of Rust types, which only the server knows.
fn as_designed(value: &Value) -> Value {
    let escape = |key: &str| {
        if key.starts_with('$') {
            format!("${key}")
        } else {
            key.to_owned()
        }
    };
    match value {
        _ if !has_placeholder(value) => json!({"$exact": value}),
        Value::Object(members) if !members.contains_key(PLACEHOLDER) => members
            .iter()
            .map(|(key, member)| (escape(key), as_designed(member)))
            .collect(),
        Value::Array(elements) => elements.iter().map(as_designed).collect(),
        _ => json!({"$absent": false}),
    }
}

fn has_placeholder(value: &Value) -> bool {
    match value {
        Value::Object(members) => {
            members.contains_key(PLACEHOLDER) || members.values().any(has_placeholder)
        }
        _ => items(value).iter().any(has_placeholder),
    }
}

fn name(entry: &Value) -> &str {
    entry["name"].as_str().unwrap_or_default()
}
