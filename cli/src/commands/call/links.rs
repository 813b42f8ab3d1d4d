//! URL elicitation: shows a server's link to the user. Nothing here opens or fetches it.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mcp_gen_runtime::RpcError;
use mcp_gen_runtime::client::ClientBuilder;
use mcp_gen_runtime::http::Uri;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::progress::say;

/// Before a link is accepted again, for a server that asks until the user is done.
const PAUSE: Duration = Duration::from_secs(1);

/// With no terminal to ask on, and no consent in advance, the client does not take links.
pub(super) fn handled(settings: ClientBuilder, accepts_all: bool) -> ClientBuilder {
    if accepts_all {
        let last = Arc::new(Mutex::new(Value::Null));
        settings.on_url_elicitation(move |link| accept(link, Arc::clone(&last)))
    } else if io::stdin().is_terminal() && io::stderr().is_terminal() {
        settings.on_url_elicitation(ask)
    } else {
        settings
    }
}

/// Whether the server refused because the client does not take links.
pub(super) fn are_missed(refusal: &RpcError) -> bool {
    let data = refusal.data.as_ref().unwrap_or(&Value::Null);
    data["requiredCapabilities"]["elicitation"]["url"].is_object()
        || data["elicitations"].is_array()
}

async fn accept(link: Value, last: Arc<Mutex<Value>>) -> Result<Value, RpcError> {
    let url = link["url"].clone();
    let before = std::mem::replace(
        &mut *last.lock().unwrap_or_else(PoisonError::into_inner),
        url,
    );
    if before == link["url"] {
        tokio::time::sleep(PAUSE).await;
    } else {
        say(&described(&link));
    }
    Ok(json!({"action": "accept"}))
}

async fn ask(link: Value) -> Result<Value, RpcError> {
    say(&described(&link));
    say("If you trust it, open it, and press Enter when you are done. Type `no` to decline.");
    // A thread of its own, since the runtime would wait for a blocking task after a timeout.
    let (sender, typed) = oneshot::channel();
    std::thread::spawn(|| sender.send(io::stdin().lines().next()));
    let action = match typed.await {
        Ok(Some(Ok(line))) if matches!(&*line.trim().to_lowercase(), "" | "y" | "yes") => "accept",
        Ok(Some(Ok(_))) => "decline",
        _ => "cancel",
    };
    Ok(json!({"action": action}))
}

fn described(link: &Value) -> String {
    let [message, url] = ["message", "url"].map(|key| link[key].as_str().unwrap_or_default());
    let parsed = url.parse::<Uri>().unwrap_or_default();
    let host = parsed.host().unwrap_or_default().to_ascii_lowercase();
    // On one line, so that it cannot imitate the lines that follow.
    let message = Vec::from_iter(message.split_whitespace()).join(" ");
    let mut text =
        format!("The server says: {message}\nIt asks you to open a page at {host}:\n  {url}");
    if host.split('.').any(|label| label.starts_with("xn--")) {
        text += "\nwarning: that name is in Punycode, and a browser may show it as another site's";
    }
    text
}
