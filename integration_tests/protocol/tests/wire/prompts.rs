//! Static and dynamic prompts.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn arguments_are_listed_converted_and_never_evaluated() {
    let mut client = Pipe::open(&server().0, OLD).await;
    let listed =
        client.request("prompts/list", json!({})).await["result"]["prompts"][0]["arguments"].take();
    assert_eq!(column(&listed, "name"), ["name", "times", "color"]);
    assert_eq!(listed[0]["required"], true);
    assert_ne!(listed[1]["required"], true);

    for (arguments, expected) in [
        (json!({"name": "Ada"}), "Hello Ada!"),
        (
            json!({"name": "Ada", "times": "3", "color": "red"}),
            "Hello Ada!!! You look red.",
        ),
        (json!({"name": "", "times": "", "color": ""}), "Hello !"),
        (json!({"name": "{{ 7 * 7 }} <b>"}), "Hello {{ 7 * 7 }} <b>!"),
    ] {
        let result = client
            .request("prompts/get", tool("greet", arguments))
            .await["result"]
            .take();
        assert_eq!(
            result["messages"][0],
            json!({"role": "user", "content": {"type": "text", "text": expected}})
        );
        assert_eq!(result["messages"][1]["content"]["mimeType"], "audio/wav");
        assert_eq!(result["description"], "Greets someone.");
    }
    let refused = client
        .request("prompts/get", tool("greet", json!({"times": "many"})))
        .await;
    assert_eq!(
        column(&refused["error"]["data"]["violations"], "path"),
        ["/name", "/times"]
    );
}

#[tokio::test]
async fn a_provider_that_declines_falls_back_on_the_static_messages() {
    let mut client = Pipe::open(&server().0, NEW).await;
    for (topic, role, expected) in [
        ("rust", "assistant", "Borrow."),
        ("tea", "user", "Advise me on tea."),
    ] {
        let reply = client
            .request("prompts/get", tool("advise", json!({"topic": topic})))
            .await;
        assert_eq!(
            reply["result"]["messages"],
            json!([{"role": role, "content": {"type": "text", "text": expected}}])
        );
    }
}

#[tokio::test]
async fn an_enum_argument_completes_by_itself() {
    let mut client = Pipe::open(&server().0, OLD).await;
    let params = json!({"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "color", "value": "r"}});
    assert_eq!(
        client.request("completion/complete", params).await["result"]["completion"]["values"],
        json!(["red"])
    );
}
