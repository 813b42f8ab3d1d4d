//! Validates the messages of a run through every feature against each revision's own JSON Schema.
//!
//! `MCP_SCHEMAS` names a folder with the specification's schemas, as `2026-07-28.json` and so on.

#[allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "shared with another test binary"
)]
mod support;

use std::collections::BTreeSet;

use mcp_gen_protocol_tests::generated::{AlarmPayload, ItemParams};
use serde_json::{Value, json};

use self::support::*;

struct Tour {
    client: Pipe,
    schema: Value,
    /// The definitions that some message was validated against.
    covered: BTreeSet<String>,
}

#[tokio::test]
async fn every_message_fits_the_schema_of_its_revision() {
    let folder = std::env::var("MCP_SCHEMAS").expect("MCP_SCHEMAS names the folder of schemas");
    for revision in REVISIONS {
        let mut schema =
            serde_json::from_slice(&std::fs::read(format!("{folder}/{revision}.json")).unwrap())
                .unwrap();
        close_objects(&mut schema);
        let (server, control) = server();
        let mut tour = Tour {
            client: Pipe::raw(&server, revision),
            schema,
            covered: BTreeSet::new(),
        };
        tour.open().await;
        tour.use_everything().await;
        tour.answer_questions().await;

        tour.subscribe().await;
        control.notifier.item_updated(&ItemParams { id: 1 });
        control.notifier.alarm(&AlarmPayload { level: 1 }).unwrap();
        server.set_tool_enabled("big", false).unwrap();
        server.set_prompt_enabled("greet", false).unwrap();
        server.set_resource_enabled("note", false).unwrap();
        tour.client.close_input();
        while let Some(message) = tour.client.next_or_end().await {
            match message.get("method") {
                Some(_) => tour.check_sent(&message),
                None => tour.check("SubscriptionsListenResultResponse", &message),
            }
        }

        let notifications = [
            "Progress",
            "LoggingMessage",
            "ResourceUpdated",
            "ToolListChanged",
            "PromptListChanged",
            "ResourceListChanged",
        ];
        for name in notifications {
            assert!(
                tour.covered.contains(&format!("{name}Notification")),
                "{revision} sent no {name}"
            );
        }
        println!("{revision}: {:?}", tour.covered);
    }
}

impl Tour {
    async fn open(&mut self) {
        if self.client.speaker.revision == NEW {
            self.step("server/discover", json!({}), "DiscoverResult")
                .await;
            return;
        }
        let initialize = self.client.speaker.initialize();
        self.step(
            "initialize",
            initialize["params"].clone(),
            "InitializeResult",
        )
        .await;
        self.step("ping", json!({}), "EmptyResult").await;
        self.step("logging/setLevel", json!({"level": "debug"}), "EmptyResult")
            .await;
    }

    async fn use_everything(&mut self) {
        self.step("tools/list", json!({}), "ListToolsResult").await;
        self.step("prompts/list", json!({}), "ListPromptsResult")
            .await;
        self.step(
            "resources/templates/list",
            json!({}),
            "ListResourceTemplatesResult",
        )
        .await;
        let first = self
            .step("resources/list", json!({}), "ListResourcesResult")
            .await;
        self.step(
            "resources/list",
            json!({"cursor": first["nextCursor"]}),
            "ListResourcesResult",
        )
        .await;

        let logged =
            json!({"name": "chatter", "_meta": {"io.modelcontextprotocol/logLevel": "debug"}});
        let calls = [
            tool("echo", json!({"count": 1})),
            tool("blocks", json!({})),
            tool("fail", json!({"how": "declared"})),
            streamed("count", json!({"to": 2})),
            streamed("spell", json!({})),
            logged,
        ];
        for params in calls {
            self.step("tools/call", params, "CallToolResult").await;
        }
        for uri in ["note://readme", "note://picture", "item://items/1"] {
            self.step("resources/read", json!({"uri": uri}), "ReadResourceResult")
                .await;
        }
        for params in [
            tool("greet", json!({"name": "Ada"})),
            tool("advise", json!({"topic": "rust"})),
        ] {
            self.step("prompts/get", params, "GetPromptResult").await;
        }
        let completion = json!({"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "color", "value": ""}});
        self.step("completion/complete", completion, "CompleteResult")
            .await;

        let failures = [
            ("nope", json!({})),
            ("tools/call", tool("echo", json!({"count": -1}))),
            ("tools/call", tool("fail", json!({"how": "internal"}))),
            ("resources/read", json!({"uri": "no://where"})),
        ];
        for (method, params) in failures {
            let reply = self.client.request(method, params).await;
            self.check(
                if self.defines("JSONRPCErrorResponse") {
                    "JSONRPCErrorResponse"
                } else {
                    "JSONRPCError"
                },
                &reply,
            );
        }
    }

    async fn answer_questions(&mut self) {
        if self.client.speaker.revision != NEW {
            let name = if self.defines("ElicitRequest") {
                "book"
            } else {
                "greeting"
            };
            self.step("tools/call", tool(name, json!({})), "CallToolResult")
                .await;
            assert!(
                self.covered.contains("CreateMessageRequest")
                    && self.covered.contains("ListRootsRequest")
            );
            return;
        }
        let guest = json!({"guest": answer(&json!({"method": "elicitation/create"}))});
        for answers in [json!({}), guest] {
            self.step(
                "tools/call",
                json!({"name": "book", "inputResponses": answers}),
                "InputRequiredResult",
            )
            .await;
        }
        let capabilities = std::mem::replace(&mut self.client.speaker.capabilities, json!({}));
        let refused = self.client.call("book", json!({})).await;
        self.check("MissingRequiredClientCapabilityError", &refused);
        self.client.speaker.capabilities = capabilities;
    }

    async fn subscribe(&mut self) {
        if self.client.speaker.revision != NEW {
            self.step(
                "resources/subscribe",
                json!({"uri": "item://items/1"}),
                "EmptyResult",
            )
            .await;
            return;
        }
        let filter = json!({"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true, "resourceSubscriptions": ["item://items/1"]});
        self.client
            .start("subscriptions/listen", json!({"notifications": filter}))
            .await;
        let acknowledgment = self.client.next().await;
        self.check_sent(&acknowledgment);
    }

    /// Makes a request, answers the server's own, and validates all that comes back.
    async fn step(&mut self, method: &str, params: Value, result: &str) -> Value {
        self.client.start(method, params).await;
        loop {
            let mut message = self.client.next().await;
            if message.get("method").is_none() {
                self.check("JSONRPCMessage", &message);
                self.check(result, &message["result"]);
                return message["result"].take();
            }
            self.check_sent(&message);
            if let Some(id) = message.get("id") {
                self.client
                    .send(&json!({"jsonrpc": "2.0", "id": id, "result": answer(&message)}))
                    .await;
            }
        }
    }

    /// A request or notification from the server, against the definition of its method.
    fn check_sent(&mut self, message: &Value) {
        self.check("JSONRPCMessage", message);
        let mut definitions = self.schema[self.section()].as_object().unwrap().iter();
        match definitions.find(|(_, definition)| {
            definition["properties"]["method"]["const"] == message["method"]
        }) {
            Some((name, _)) => self.check(&name.clone(), message),
            None => assert_eq!(message["method"], "notifications/probe/alarm"),
        }
    }

    fn check(&mut self, definition: &str, value: &Value) {
        let mut schema = self.schema.clone();
        schema["$ref"] = format!("#/{}/{definition}", self.section()).into();
        let validator = jsonschema::validator_for(&schema).unwrap();
        let errors: Vec<_> = validator
            .iter_errors(value)
            .map(|error| format!("{}: {error}", error.instance_path()))
            .collect();
        assert!(
            errors.is_empty(),
            "{} {definition}: {errors:#?}\n{value}",
            self.client.speaker.revision
        );
        self.covered.insert(definition.to_owned());
    }

    fn defines(&self, definition: &str) -> bool {
        self.schema[self.section()].get(definition).is_some()
    }

    fn section(&self) -> &'static str {
        if self.schema.get("$defs").is_some() {
            "$defs"
        } else {
            "definitions"
        }
    }
}

/// The schemas allow any extra key. Closing these shows that none comes from a later revision.
fn close_objects(schema: &mut Value) {
    let closed = [
        "CallToolResult",
        "GetPromptResult",
        "Implementation",
        "InitializeResult",
        "ListPromptsResult",
        "ListResourcesResult",
        "ListToolsResult",
        "Prompt",
        "PromptArgument",
        "ReadResourceResult",
        "Resource",
        "ResourceTemplate",
        "ServerCapabilities",
        "Tool",
    ];
    let section = if schema.get("$defs").is_some() {
        "$defs"
    } else {
        "definitions"
    };
    for (_, definition) in schema[section]
        .as_object_mut()
        .unwrap()
        .iter_mut()
        .filter(|(name, _)| closed.contains(&name.as_str()))
    {
        definition["additionalProperties"] = false.into();
    }
}
