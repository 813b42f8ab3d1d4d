//! `config`, and the services that a design builds, in a program that embeds the server.

use std::sync::Arc;

use mcp_gen_generated_tests::named_config;
use mcp_gen_generated_tests::settings::{self, Service, Services, Setup};
use mcp_gen_runtime::client::{Client, Transport};
use mcp_gen_runtime::{Builder, Context, Error};
use serde_json::json;

use crate::peer::Peer;

struct Garden;

impl Service for Garden {
    async fn area(&self, ctx: &Context) -> Result<u32, Error> {
        let setup = Setup::of(ctx)?;
        Ok(*setup.area + setup.config.plot_size)
    }
}

fn server() -> Builder {
    let margin = Arc::new(1);
    settings::server(Services { margin }, Garden).setting("plot_size", "4")
}

fn refusal(server: Builder) -> String {
    server.build().unwrap_err().to_string()
}

#[tokio::test]
async fn calls_and_methods_see_the_settings_and_what_was_built_from_them() {
    let server = server()
        .setting("beds", "3, 5")
        .setting("owner", r#"{"name": "Ada"}"#)
        .setting("token", "hunter2")
        .setting("gate", "127.0.0.1");
    let peer = Peer::new(server).await;
    let shown = peer.text("show", json!({})).await;
    for part in [
        "plot_size: 4",
        "soil: Clay",
        "beds: [3, 5]",
        "Ada",
        "gate: Some(127.0.0.1)",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
    assert!(!shown.contains("hunter2"), "{shown}");
    let measured = peer.text("measure", json!({"unit": "m"})).await;
    assert_eq!(measured, "17 square metres, 1 m, 1");
    assert_eq!(peer.output("area", json!({})).await, json!({"result": 21}));
}

#[tokio::test]
async fn a_build_that_waits_needs_build_async() {
    let patient = || server().setting("patient", "yes");
    assert!(refusal(patient()).contains("call `build_async`"));
    let server = tokio::spawn(patient().build_async())
        .await
        .unwrap()
        .unwrap();
    let client = Client::builder()
        .connect(Transport::in_process(&server))
        .await;
    let (client, call) = (client.unwrap(), json!({"name": "area"}));
    let result = client.request("tools/call", call).await.unwrap();
    assert_eq!(result["structuredContent"], json!({"result": 21}));
}

#[tokio::test]
async fn a_given_service_is_not_built() {
    let large = || server().setting("plot_size", "70000");
    assert_eq!(
        refusal(large()),
        "cannot build the service `area`: the plot is too large"
    );
    let peer = Peer::new(large().service("area", Arc::new(9_u32))).await;
    let measured = peer.text("measure", json!({"unit": "m"})).await;
    assert_eq!(measured, "9 square metres, 1 m, 0");
}

#[test]
fn each_mistake_of_the_program_is_named() {
    for (server, expected) in [
        (
            server().setting("plot", "1"),
            "the design's `config` has no setting \"plot\"",
        ),
        (
            server().setting("plot_size", "0"),
            "the setting `plot_size`, from the program: must be at least 1",
        ),
        (
            server().setting("gate", "x"),
            "the setting `gate` is not valid: invalid IPv4 address syntax",
        ),
        (
            server().setting("lock", "x"),
            "the setting `lock` is not valid",
        ),
        (
            server().service("area", Arc::new(9_u8)),
            "the service `area` must be an `Arc<u32>`",
        ),
        (
            server().service("margin", Arc::new(9_u32)),
            "the design builds no service \"margin\"",
        ),
    ] {
        assert_eq!(refusal(server), expected);
    }
}

#[tokio::test]
async fn a_design_without_settings_keeps_the_name_config() {
    let config = Arc::new("mine".to_owned());
    let peer = Peer::new(named_config::server(named_config::Services { config })).await;
    let output = peer.output("show", json!({})).await;
    assert_eq!(output, json!({"config": {"config": "mine"}}));
}
