//! Uses all that the server at the URL in its argument offers, through the public client API.

use hyper_util::client::legacy::Client as HttpClient;
use hyper_util::rt::TokioExecutor;
use mcp_gen_runtime::Error;
use mcp_gen_runtime::client::sign_in::{OAuthClient, SignIn};
use mcp_gen_runtime::client::{Client, ClientError, Transport};
use serde_json::{Value, json};

/// The suite expects this ID from a client that has a metadata document. Nothing fetches it.
const METADATA_URL: &str = "https://conformance-test.local/client-metadata.json";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let url = std::env::args().nth(1).ok_or("give the server's URL")?;
    let context: Value = match std::env::var("MCP_CONFORMANCE_CONTEXT") {
        Ok(json) => json.parse()?,
        Err(_) => Value::Null,
    };
    let sign_in = SignIn::new("mcp-gen-conformance-client")
        .client_metadata_url(METADATA_URL)
        .redirect_to("http://127.0.0.1/callback", follow);
    let client = Client::builder()
        .sign_in(sign_in)
        .on_elicitation(async |form| {
            Ok(json!({"action": "accept", "content": fill_in(&form["requestedSchema"])}))
        })
        .connect(Transport::http(url).oauth(oauth_client(&context)))
        .await?;
    let outcome = use_everything(&client, &context).await;
    client.close().await;
    Ok(outcome?)
}

fn oauth_client(context: &Value) -> OAuthClient {
    let mut client = OAuthClient::new();
    if let Some(id) = context["client_id"].as_str() {
        client = client.id(id);
    }
    if let Some(secret) = context["client_secret"].as_str() {
        client = client.secret(secret);
    }
    if let Some(pem) = context["private_key_pem"].as_str() {
        client = client.private_key(pem);
    }
    // Only its name tells these from the credentials of a client that has a user.
    if context["name"]
        .as_str()
        .is_some_and(|name| name.contains("client-credentials"))
    {
        client = client.client_credentials();
    }
    client
}

/// Plays the browser. The suite's issuers redirect at once.
async fn follow(link: String) -> Result<String, Error> {
    let browser = HttpClient::builder(TokioExecutor::new()).build_http::<String>();
    let response = browser.get(link.parse()?).await?;
    let location = response.headers().get("location");
    Ok(location
        .ok_or("the issuer did not redirect")?
        .to_str()?
        .to_owned())
}

async fn use_everything(client: &Client, context: &Value) -> Result<(), ClientError> {
    let tools = client.list_tools().await?;
    if let Some(calls) = context["toolCalls"].as_array() {
        for call in calls {
            let name = call["name"].as_str().unwrap_or_default();
            client.call_tool(name, &call["arguments"]).await?;
        }
    } else {
        for tool in tools {
            client
                .call_tool(&tool.name, fill_in(&tool.input_schema))
                .await?;
        }
    }
    if client.server().offers("resources") {
        for resource in client.list_resources().await? {
            client.read_resource(&resource.uri).await?;
        }
    }
    if client.server().offers("prompts") {
        for prompt in client.list_prompts().await? {
            client.get_prompt(&prompt.name, ()).await?;
        }
    }
    Ok(())
}

/// The defaults of an object's schema, and some value for each other property of a simple type.
fn fill_in(schema: &Value) -> Value {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let values = properties.filter_map(|(name, property)| {
        let value = match (property.get("default"), property["type"].as_str()) {
            (Some(default), _) => default.clone(),
            (None, Some("integer" | "number")) => json!(1),
            (None, Some("boolean")) => json!(true),
            (None, Some("string")) => json!("text"),
            (None, _) => return None,
        };
        Some((name.clone(), value))
    });
    Value::Object(values.collect())
}
