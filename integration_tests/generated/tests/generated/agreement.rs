//! In strict mode generated code accepts exactly what a real validator accepts.

use mcp_gen_generated_tests::{keywords, random};
use mcp_gen_runtime::{Arguments, RpcError};
use serde_json::Value;

use crate::instances::{Instances, validator};
use crate::peer::Peer;

#[tokio::test]
async fn every_keyword_at_every_depth() {
    const CASES: usize = 1000;
    let peer = Peer::new(keywords::server().arguments(Arguments::Strict)).await;
    for tool in peer.catalog["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        let accepted = compare(&peer, name, CASES, "keywords").await;
        assert!(
            (CASES / 10..CASES * 9 / 10).contains(&accepted),
            "{name} accepted {accepted}, which tests too little"
        );
    }
}

#[tokio::test]
async fn random_designs() {
    const CASES: usize = 200;
    let (mut accepted, mut total) = (0, 0);
    for (seed, server) in random::servers() {
        let peer = Peer::new(server.arguments(Arguments::Strict)).await;
        for tool in peer.catalog["tools"].as_array().unwrap() {
            for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
                assert!(jsonschema::meta::is_valid(schema), "seed {seed}: {schema}");
                assert!(
                    schema["type"] == "object" && schema["properties"].is_object(),
                    "seed {seed}: {schema}"
                );
            }
        }
        accepted += compare(&peer, "echo", CASES, &format!("seed {seed}")).await;
        total += CASES;
    }
    assert!(
        (total / 10..total * 9 / 10).contains(&accepted),
        "{accepted} of {total} tests too little"
    );
}

/// Calls a tool that gives its input back, and tells how many inputs it accepted.
async fn compare(peer: &Peer, name: &str, cases: usize, design: &str) -> usize {
    let tool = peer.tool(name);
    let [inputs, outputs] = [&tool["inputSchema"], &tool["outputSchema"]].map(validator);
    let mut instances = Instances::new(&tool["inputSchema"], 1);
    let mut accepted = 0;
    for _ in 0..cases {
        let input = instances.make();
        let case = format!("{design}, {name}: {input}");
        match peer.call(name, input.clone()).await {
            Ok(result) => {
                let output = &result["structuredContent"];
                assert!(inputs.is_valid(&input), "{case} was accepted");
                assert!(
                    outputs.is_valid(output) && is_kept(&input, output),
                    "{case} became {output}"
                );
                accepted += 1;
            }
            Err(error) => {
                assert!(!inputs.is_valid(&input), "{case} was refused: {error}");
                assert_eq!(error.code, RpcError::INVALID_PARAMS, "{case}");
            }
        }
    }
    accepted
}

/// Whether nothing was lost. Defaults may have been added, and an `f32` rounds.
fn is_kept(input: &Value, output: &Value) -> bool {
    match (input, output) {
        (Value::Object(input), Value::Object(output)) => input
            .iter()
            .all(|(key, value)| output.get(key).is_some_and(|kept| is_kept(value, kept))),
        (Value::Array(input), Value::Array(output)) => {
            input.len() == output.len()
                && input
                    .iter()
                    .zip(output)
                    .all(|(value, kept)| is_kept(value, kept))
        }
        (Value::Number(input), Value::Number(output)) => {
            input.as_f64().unwrap() as f32 == output.as_f64().unwrap() as f32
        }
        _ => input == output,
    }
}
