//! The builder, its hooks, and the running server.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::Duration;

use mcp_gen_runtime::client::{Client, ClientError, Interest, Transport};
use mcp_gen_runtime::serde_json::{Value, json};
use mcp_gen_runtime::{
    Arguments, AuditRecord, Builder, CacheHint, CallInfo, Caller, Content, Context, DynamicTool,
    Error, ErrorCodes, ErrorReply, ErrorReport, EventStreams, HttpService, LoggedMessage, OAuth,
    OperationInfo, OperationKind, Outcome, Rate, Rejection, Revision, RpcError, ServerError,
};

use super::{Tried, builder};
use crate::generated::{Notifier, OrderedPayload, PartParams};

const MINUTE: Duration = Duration::from_secs(60);

async fn connect(builder: Builder) -> Result<Client, Error> {
    Ok(Client::connect(Transport::in_process(&builder.build()?)).await?)
}

pub async fn hooks() -> Tried {
    let (requests, seen) = mpsc::channel();
    let (responses, audits) = (requests.clone(), requests.clone());
    let server = builder()
        .visible_if(|_: &Caller, operation: &OperationInfo<'_>| {
            operation.kind != OperationKind::Tool || operation.scopes.is_empty()
        })
        .validate_resource("part", async |_: Context, PartParams { id }| match id {
            1 => Err(Error::not_found("Reserved.")),
            _ => Ok(()),
        })
        .before_call(async |_: Context, call: CallInfo| {
            match (call.name.as_str(), call.arguments["to"].as_u64()) {
                ("count", Some(13)) => Err(Error::failed(call.method)),
                _ => Ok(()),
            }
        })
        .log_payloads(true)
        .on_request(move |message: &LoggedMessage<'_>| {
            let _ = requests.send(format!("{} {}", message.method, message.payload.is_some()));
        })
        .on_response(move |message: &LoggedMessage<'_>| {
            let _ = responses.send(format!("answered {}", message.name.unwrap_or_default()));
        })
        .audit(move |record: &AuditRecord<'_>| {
            if record.outcome == Outcome::ToolFailed && record.duration < MINUTE {
                let _ = audits.send(format!("failed {}", record.name.unwrap_or_default()));
            }
        })
        .map_errors(|report: &ErrorReport<'_>| {
            let cause = report.cause?.downcast_ref::<std::io::Error>()?;
            let error = RpcError::new(1, cause.to_string()).with_data(json!(report.method));
            Some(ErrorReply::Rpc(error))
        });
    let client = connect(server).await?;

    let refusal = client.call_tool("count", json!({"to": 13})).await?;
    assert!(refusal.is_error() && refusal.text() == "tools/call");
    assert!(
        client
            .list_tools()
            .await?
            .iter()
            .all(|tool| tool.name != "order")
    );
    assert!(client.read_resource("shop://parts/1").await.is_err());
    let failure = client.call_tool("fail", json!({"how": "internal"})).await;
    assert!(matches!(
        failure,
        Err(ClientError::Rpc(RpcError { code: 1, .. }))
    ));
    let seen: Vec<_> = seen.try_iter().collect();
    for line in ["tools/call true", "answered count", "failed count"] {
        assert!(seen.iter().any(|one| one == line), "{line}: {seen:?}");
    }
    Ok(())
}

pub async fn exposure() -> Tried {
    let server = builder()
        .error_codes(ErrorCodes::Mcp)
        .arguments(Arguments::Strict)
        .revisions([Revision::V2025_11_25])
        .cache(CacheHint::public(MINUTE))
        .page_size(1)
        .signing_key([7; 32])
        .limits(|limits| {
            limits.calls_in_flight = 1;
            limits.message_bytes = 1 << 20;
            limits.call_timeout = Some(MINUTE);
        })
        .read_only(false)
        .allow_tools(["spell"])
        .allow_tags(["parts"])
        .allow_uris(["shop://*"])
        .deny_uris(["shop://rules"])
        .rate_limit(Rate::per_second(1000))
        .tool_rate_limit("spell", Rate::new(1, 60 * MINUTE));
    let client = connect(server).await?;

    assert_eq!(client.revision(), "2025-11-25".parse()?);
    assert_eq!(client.list_tools().await?.len(), 2);
    assert!(
        client
            .call_tool("find", json!({"id": "1"}))
            .await?
            .is_error()
    );
    assert!(client.read_resource("shop://rules").await.is_err());
    client.call_tool("spell", ()).success().await?;
    assert!(client.call_tool("spell", ()).await.is_err());

    let mistake: Result<_, ServerError> = builder().allow_tools(["absent"]).build();
    assert!(mistake.is_err_and(|error| error.io_kind().is_none()));
    Ok(())
}

pub async fn changes() -> Tried {
    let notifier = Notifier::default();
    let server = builder().notifier(&notifier).build()?;
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let ((input, output), (reader, writer)) = (tokio::io::split(ours), tokio::io::split(theirs));
    let serving = server.clone();
    tokio::spawn(async move { serving.serve_pipe(input, output).await });
    let client = Client::connect(Transport::pipe(reader, writer)).await?;

    let ordered = "notifications/workshop/ordered";
    let interest = Interest::new()
        .tool_list()
        .resource_list()
        .prompt_list()
        .notification(ordered)
        .notification("notifications/workshop/closing")
        .notification("notifications/workshop/drawn");
    let mut heard = client.listen(interest).await?;
    notifier.ordered(&OrderedPayload { id: 1 })?;
    assert_eq!(heard.next().await.ok_or("ended")?.params["id"], 1);
    notifier.drawn(&BTreeMap::from([("a".to_owned(), vec![0, 255])]))?;
    assert_eq!(heard.next().await.ok_or("ended")?.params["a"], "AP8=");
    notifier.closing()?;
    assert!(
        heard
            .next()
            .await
            .ok_or("ended")?
            .method
            .ends_with("/closing")
    );
    notifier.resources_changed();
    let change = heard.next().await.ok_or("ended")?;
    assert_eq!(change.method, "notifications/resources/list_changed");
    heard.close().await?;

    let echo = DynamicTool::new("echo", "Repeat.", json!({"type": "object"}))
        .read_only(true)
        .tags(["parts"])
        .scopes(["rules:read"])
        .timeout(MINUTE);
    server.add_tool(echo, async |_, input: Value| {
        Ok(vec![Content::text(input.to_string())])
    })?;
    assert_eq!(client.call_tool("echo", ()).text().await?, "{}");
    server.remove_tool("echo")?;
    server.set_tool_enabled("spell", false)?;
    server.set_prompt_enabled("thank", false)?;
    server.set_resource_enabled("logo", false)?;
    assert!(client.call_tool("spell", ()).await.is_err());
    assert!(server.catalog().contains("shop://motto"));
    Ok(())
}

pub async fn http() -> Tried {
    let (stopping, stopped) = tokio::sync::oneshot::channel();
    let server = builder()
        .http_path("/shop")
        .event_streams(EventStreams::Always)
        .allow_host("shop.example.com")
        .allow_origin("https://shop.example.com")
        .allow_unauthenticated(false)
        .on_shutdown(async move || stopping.send(()).unwrap_or_default())
        .authenticate(async |request| match request.headers.get("x-key") {
            Some(key) if key == "ada" => Ok(Caller::new("ada", ["rules:read"]).with_data(7_u32)),
            Some(key) if key == "down" => Err(Rejection::unavailable("no database")),
            Some(_) => Err(Rejection::forbidden("Not you.")),
            None => Err(Rejection::unauthorized("Who?").with_challenge("Key")),
        })
        .build()?;
    let http = server.serve_http("127.0.0.1:0").await?;
    assert_eq!(http.url(), format!("http://{}/shop", http.local_addr()));

    let refusal = Client::connect(Transport::http(http.url())).await;
    assert!(matches!(
        refusal,
        Err(ClientError::Http {
            status: 401,
            challenge: Some(_),
            ..
        })
    ));
    for transport in [
        Transport::http(http.url()),
        Transport::sse(format!("{}/sse", http.url())),
    ] {
        let client = Client::connect(transport.header("X-Key", "ada")).await?;
        let who: Value = client.call_tool("whoami", ()).wrapped_output().await?;
        assert_eq!(
            json!([who["subject"], who["badge"], who["mayOrder"]]),
            json!(["ada", 7, false])
        );
        client.close().await;
    }
    http.shutdown().await;
    http.stopped().await;
    stopped.await?;

    let mounted: HttpService = builder()
        .bearer_token("a-token-of-some-length")
        .build()?
        .http_service();
    mounted.shutdown().await;
    Ok(())
}

/// These need other services, so they only have to compile.
pub fn deployment() {
    let oauth = OAuth::new("http://127.0.0.1/issuer", "http://127.0.0.1/mcp")
        .audience("workshop")
        .jwks_url("http://127.0.0.1/keys")
        .require_scopes(["rules:read"])
        .advertise_scopes(["rules:read"])
        .clock_skew(MINUTE)
        .key_lifetime(MINUTE)
        .key_cooldown(MINUTE);
    let _: Builder = builder().oauth(oauth).redis("redis://127.0.0.1");
}
