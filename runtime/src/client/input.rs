//! Answers a server's requests for input: as requests of their own before 2026-07-28, and inside
//! results since.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::pin::Pin;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use super::ClientError;
use super::messages::JsonObject;
use crate::http_client::url;
use crate::protocol::{InputMethod, Method, ResultType, RpcError};

type Answer = Pin<Box<dyn Future<Output = Result<Value, RpcError>> + Send>>;
type Handler = Arc<dyn Fn(Value) -> Answer + Send + Sync>;

/// In 2025-11-25, the error of a request that can be sent again once the user has followed some links.
const LINKS_REQUIRED: i64 = -32042;

#[derive(Clone, Default)]
pub(super) struct Handlers {
    pub(super) by_method: BTreeMap<InputMethod, Handler>,
    /// For elicitation in URL mode.
    pub(super) of_links: Option<Handler>,
}

pub(super) fn capabilities(handlers: &Handlers) -> Value {
    let names = handlers.by_method.keys().map(|method| method.capability());
    let mut declared: Value = names.map(|name| (name, json!({}))).collect();
    if handlers.of_links.is_some() {
        let modes = &mut declared[InputMethod::Elicitation.capability()];
        *modes = match modes.is_null() {
            true => json!({"url": {}}),
            false => json!({"form": {}, "url": {}}),
        };
    }
    declared
}

/// Replies to the server's requests, and stops working on those that it cancels.
pub(super) async fn serve(
    mut requests: mpsc::Receiver<Value>,
    handlers: Handlers,
    send: impl Fn(Value) + Clone + Send + Sync + 'static,
) {
    let mut tasks = JoinSet::new();
    let mut running = HashMap::<String, AbortHandle>::new();
    while let Some(request) = requests.recv().await {
        while tasks.try_join_next().is_some() {}
        running.retain(|_, task| !task.is_finished());
        let id = request["id"].clone();
        if id.is_null() {
            if let Some(task) = running.remove(&request["params"]["requestId"].to_string()) {
                task.abort();
            }
            continue;
        }
        let (key, answer, send) = (id.to_string(), answer(&handlers, &request), send.clone());
        let task = tasks.spawn(async move {
            send(match answer.await {
                Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
                Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
            });
        });
        running.insert(key, task);
    }
}

/// If `result` asks for input, puts the answers into `params` and tells to send them again.
pub(super) async fn prepare_retry(
    handlers: &Handlers,
    result: &Value,
    params: &mut JsonObject,
) -> Result<bool, ClientError> {
    if ResultType::of(result) != Some(ResultType::InputRequired) {
        return Ok(false);
    }
    let answers = answer_all(handlers, result, &HashSet::new()).await?;
    params.remove("inputResponses");
    params.remove("requestState");
    if !answers.is_empty() {
        params.insert("inputResponses".into(), answers.into());
    }
    if let Some(state) = result.get("requestState").filter(|state| !state.is_null()) {
        params.insert("requestState".into(), state.clone());
    }
    Ok(true)
}

/// Answers the `inputRequests` of a result or a task, but for those that are `answered`.
pub(super) async fn answer_all(
    handlers: &Handlers,
    asking: &Value,
    answered: &HashSet<String>,
) -> Result<JsonObject, ClientError> {
    let mut answers = JsonObject::new();
    for (name, request) in asking["inputRequests"].as_object().into_iter().flatten() {
        if answered.contains(name) {
            continue;
        }
        let answer = answer(handlers, request)
            .await
            .map_err(|RpcError { message, .. }| {
                ClientError::Invalid(format!(
                    "the server's question {name:?} got no answer: {message}"
                ))
            })?;
        answers.insert(name.clone(), answer);
    }
    Ok(answers)
}

/// Whether `refusal` only asks that some links be followed, and the user has accepted them all.
pub(super) async fn accepts_links_of(handlers: &Handlers, refusal: &RpcError) -> bool {
    let data = (refusal.data.as_ref()).filter(|_| refusal.code == LINKS_REQUIRED);
    let links = data.and_then(|data| data["elicitations"].as_array());
    let Some((handler, links)) = handlers.of_links.as_ref().zip(links) else {
        return false;
    };
    for link in links {
        let answer = offer_link(handler, link).await;
        if !answer.is_ok_and(|answer| answer["action"] == "accept") {
            return false;
        }
    }
    !links.is_empty()
}

/// A handler may give the URL to a browser, so it never sees `javascript:`, `file:` or a host in disguise.
fn offer_link(handler: &Handler, params: &Value) -> Answer {
    match url::of_server(params["url"].as_str().unwrap_or_default()) {
        Ok(_) => handler(params.clone()),
        Err(reason) => {
            let refusal = RpcError::new(RpcError::INVALID_PARAMS, format!("the link {reason}"));
            Box::pin(std::future::ready(Err(refusal)))
        }
    }
}

fn answer(handlers: &Handlers, request: &Value) -> Answer {
    let method = request["method"].as_str().unwrap_or_default();
    let known = InputMethod::parse(method);
    let is_link = known == Some(InputMethod::Elicitation) && request["params"]["mode"] == "url";
    if let Some(handler) = handlers.of_links.as_ref().filter(|_| is_link) {
        return offer_link(handler, &request["params"]);
    }
    let immediate = match known.and_then(|known| handlers.by_method.get(&known)) {
        Some(handler) => {
            return handler(request.get("params").cloned().unwrap_or_else(|| json!({})));
        }
        None if method == Method::Ping.as_str() => Ok(json!({})),
        None => Err(RpcError::new(
            RpcError::METHOD_NOT_FOUND,
            format!("this client does not answer {method}"),
        )),
    };
    Box::pin(std::future::ready(immediate))
}
