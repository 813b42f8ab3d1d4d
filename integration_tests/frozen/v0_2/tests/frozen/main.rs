//! The API works, the published schemas stay, and the files that 0.2 saved still open.

mod state;
mod tokens;

use std::process::Command;

use mcp_gen_interpreter::{Design, Diagnostics, mock_server, server};
use mcp_gen_runtime::client::sign_in::{OAuthClient, SignIn};
use mcp_gen_runtime::client::{Client, Transport};
use mcp_gen_runtime::serde_json::{self, Value, json};
use mcp_gen_scenario::Target;

#[test]
fn both_programs_finish_their_tour() {
    for program in [
        env!("CARGO_BIN_EXE_depot-committed"),
        env!("CARGO_BIN_EXE_depot-fresh"),
    ] {
        let output = Command::new(program).arg("tour").output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.stdout, b"toured\n", "{program}: {errors}");
    }
}

#[tokio::test]
async fn the_interpreter_mocks_a_design_and_refuses_rust() {
    let design = Design::parse("served.yaml", include_str!("../../served.yaml")).unwrap();
    let mock = mock_server(&design).build().unwrap();
    let client = Client::connect(Transport::in_process(&mock)).await.unwrap();
    let export = client.call_tool("export", json!({"name": "a"}));
    let exported: Value = export.output().await.unwrap();
    assert_eq!(exported, json!({"file": "crates.csv"}));

    let design = Design::load("design.yaml").unwrap();
    let mut files = design.files().iter();
    assert!(files.any(|file| file.ends_with("crate.html")));
    let refusal: Diagnostics = server(&design).err().unwrap();
    assert!(refusal.to_string().contains("weigh"), "{refusal}");
}

#[test]
fn the_catalog_keeps_all_that_it_published() {
    let read = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let committed = read(include_str!("../../src/generated/catalog.json"));
    let today = read(include_str!(concat!(
        env!("OUT_DIR"),
        "/generated/catalog.json"
    )));
    for list in ["tools", "resources", "resourceTemplates", "prompts"] {
        assert!(committed[list][0].is_object(), "{list} is empty");
        assert_kept(list, &committed[list], &today[list]);
    }
}

#[expect(dead_code, reason = "it only has to compile")]
fn signed_in(target: Target) -> Target {
    target.sign_in(SignIn::new("Scenarios"), OAuthClient::new())
}

/// An object may gain keys. A list may not grow: a longer `required` or `enum` is another schema.
fn assert_kept(path: &str, old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                let path = format!("{path}/{key}");
                let new = new.get(key).unwrap_or_else(|| panic!("{path} is gone"));
                assert_kept(&path, old, new);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_kept(&format!("{path}/{index}"), old, new);
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}
