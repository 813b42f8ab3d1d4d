//! Two processes over a real Redis, which one of them or both lose. Nothing acknowledged is lost.

use serde_json::{Value, json};

use crate::support::redis::{Cable, Redis};
use crate::support::{Answer, MISSED, Peer, Program, command, eventually};

struct Replica {
    program: Program,
    cable: Cable,
}

impl Replica {
    async fn start(redis: &Redis) -> Self {
        let cable = redis.cable();
        let mut command = command(&["--http", "127.0.0.1:0"]);
        command
            .env("MCP_REDIS_URL", cable.url())
            .env("MCP_SIGNING_KEY", "sixteen bytes or more");
        let program = Program::serve(&mut command).await;
        Self { program, cable }
    }

    fn serves(&self, client: &Peer) -> Peer {
        let mut client = client.clone();
        client.address = self.program.peer.address;
        client
    }

    async fn call(&self, tool: &str, arguments: Value) {
        self.program.peer.call(tool, arguments).await.result().await;
    }

    async fn listen(&self, filter: Value) -> Answer {
        let params = json!({"notifications": filter});
        let peer = &self.program.peer;
        let mut stream = peer.request("subscriptions/listen", params).await;
        stream.message().await;
        stream
    }

    async fn cut(&mut self) {
        self.cable.cut().await;
        self.until_unknown_sessions_get(503).await;
    }

    /// Returns once it hears itself through Redis again, and so has written back what it had.
    async fn mend(&mut self) {
        let filter = json!({"resourceSubscriptions": ["note://notes/0"]});
        let mut stream = self.listen(filter).await;
        self.cable.mend();
        stream.message().await;
    }

    async fn until_unknown_sessions_get(&self, status: u16) {
        let stranger = self.program.peer.with("mcp-session-id", &"0".repeat(32));
        eventually(async || stranger.status().await == status).await;
    }
}

async fn pair() -> (Redis, Replica, Replica) {
    let mut redis = Redis::stopped();
    redis.start().await;
    let (a, b) = tokio::join!(Replica::start(&redis), Replica::start(&redis));
    (redis, a, b)
}

#[tokio::test]
async fn a_replica_stays_ready_without_redis_and_says_so() {
    let (_redis, mut a, _b) = pair().await;
    let peer = a.program.peer.clone();
    let ready = async || peer.get("/ready").await;
    assert_eq!(ready().await.json().await["store"], "reachable");
    a.cut().await;
    assert_eq!(ready().await.status(), 200);
    assert_eq!(ready().await.json().await["store"], "unreachable");
    a.mend().await;
    assert_eq!(ready().await.json().await["store"], "reachable");
}

/// Redis comes back empty, and `first` writes its sessions back before `second` does.
async fn restart(redis: &mut Redis, first: &mut Replica, second: &mut Replica) {
    tokio::join!(first.cut(), second.cut());
    redis.kill().await;
    redis.start().await;
    first.mend().await;
    second.mend().await;
}

async fn ask(client: &Peer, method: &str, params: Value) {
    client.request(method, params).await.result().await;
}

fn note(id: u32) -> Value {
    json!({"uri": format!("note://notes/{id}")})
}

fn answer(question: &Value) -> Value {
    json!({"id": question["id"], "result": {"action": "accept", "content": {"name": "Ada"}}})
}

fn cancellation() -> Value {
    json!({"method": "notifications/cancelled", "params": {"requestId": "wait"}})
}

#[tokio::test]
async fn what_happens_on_a_replica_without_redis_reaches_the_others_later() {
    let (_redis, mut a, b) = pair().await;
    let session = b.program.peer.session().await;
    ask(&session, "resources/subscribe", note(1)).await;
    let mut stream = session.get("/mcp").await;
    let filter = json!({"resourceSubscriptions": ["note://notes/1"], "resourcesListChanged": true});
    let mut changes = b.listen(filter).await;
    let mut broadcasts = b
        .listen(json!({"mcp-gen/notifications": ["announced"]}))
        .await;

    a.cut().await;
    a.call("touch", json!({"id": 1})).await;
    a.call("relist", json!({})).await;
    a.call("announce", json!({"text": "alone"})).await;
    a.mend().await;
    for stream in [&mut stream, &mut changes] {
        assert_eq!(stream.message().await["params"]["uri"], "note://notes/1");
        let method = &stream.message().await["method"];
        assert_eq!(method, "notifications/resources/list_changed");
    }
    assert_eq!(stream.message().await["method"], MISSED);
    assert_eq!(broadcasts.message().await["id"], "subscriptions/listen");
}

#[tokio::test]
async fn a_replica_that_was_without_redis_tells_its_listeners() {
    let (_redis, mut a, b) = pair().await;
    let mut stream = a.program.peer.session().await.get("/mcp").await;
    let mut broadcasts = a
        .listen(json!({"mcp-gen/notifications": ["announced"]}))
        .await;
    a.cut().await;
    b.call("announce", json!({"text": "unheard"})).await;
    a.mend().await;
    b.call("announce", json!({"text": "heard"})).await;
    let method = &stream.message().await["method"];
    assert_eq!(method, "notifications/resources/list_changed");
    assert_eq!(stream.message().await["method"], MISSED);
    assert_eq!(stream.message().await["params"]["text"], "heard");
    assert_eq!(broadcasts.message().await["id"], "subscriptions/listen");
}

#[tokio::test]
async fn an_answer_or_a_cancellation_is_refused_or_else_arrives() {
    let (mut redis, mut a, mut b) = pair().await;
    let on_a = a.program.peer.session().await;
    let on_b = b.serves(&on_a);
    let mut asking = on_a.call("ask", json!({})).await;
    let mut waiting = on_a.call("wait", json!({})).await;
    let (question, _) = (asking.message().await, waiting.message().await);
    assert_eq!(on_b.status().await, 200);

    b.cut().await;
    for message in [answer(&question), cancellation()] {
        let refused = on_b.post(message).await;
        assert_eq!(
            (refused.status(), refused.header("retry-after")),
            (503, "1")
        );
    }
    b.mend().await;

    // Now Redis takes them, but A does not hear.
    a.cut().await;
    for message in [answer(&question), cancellation()] {
        assert_eq!(on_b.post(message).await.status(), 202);
    }
    restart(&mut redis, &mut b, &mut a).await;
    let result = &asking.message().await["result"];
    assert_eq!(result["structuredContent"]["answer"]["name"], "Ada");
    assert_eq!(waiting.data().await, None);
    // One that comes too late is no error.
    assert_eq!(on_b.post(cancellation()).await.status(), 202);
}

#[tokio::test]
async fn a_deleted_session_stays_deleted_when_redis_restarts() {
    for is_a_first in [true, false] {
        let (mut redis, mut a, mut b) = pair().await;
        let on_a = a.program.peer.session().await;
        let on_b = b.serves(&on_a);
        a.cut().await;
        assert_eq!(on_a.send("DELETE", "/mcp", "").await.status(), 503);
        assert_eq!(on_b.send("DELETE", "/mcp", "").await.status(), 200);

        match is_a_first {
            true => restart(&mut redis, &mut a, &mut b).await,
            false => restart(&mut redis, &mut b, &mut a).await,
        }
        assert_eq!([on_a.status().await, on_b.status().await], [404; 2]);
    }
}

#[tokio::test]
async fn a_stale_copy_undoes_no_change_to_a_session() {
    let (mut redis, mut a, mut b) = pair().await;
    let on_a = a.program.peer.session().await;
    let on_b = b.serves(&on_a);
    ask(&on_a, "resources/subscribe", note(1)).await;
    ask(&on_a, "logging/setLevel", json!({"level": "error"})).await;

    a.cut().await;
    ask(&on_a, "resources/subscribe", note(3)).await;
    ask(&on_b, "resources/unsubscribe", note(1)).await;
    ask(&on_b, "resources/subscribe", note(2)).await;
    ask(&on_b, "logging/setLevel", json!({"level": "debug"})).await;
    // Each ends a subscription that only the other knows of.
    ask(&on_b, "resources/unsubscribe", note(3)).await;
    ask(&on_b, "resources/subscribe", note(4)).await;
    ask(&on_a, "resources/unsubscribe", note(4)).await;
    restart(&mut redis, &mut a, &mut b).await;

    for (replica, client) in [(&a, &on_a), (&b, &on_b)] {
        let mut chatter = client.call("chatter", json!({})).await;
        assert_eq!(chatter.message().await["params"]["data"], "detail");
        let mut stream = client.get("/mcp").await;
        replica.call("announce", json!({"text": "first"})).await;
        while stream.message().await["params"]["text"] != "first" {}
        for id in 1..=4 {
            replica.call("touch", json!({"id": id})).await;
        }
        replica.call("announce", json!({"text": "last"})).await;
        assert_eq!(stream.message().await["params"], note(2));
        assert_eq!(stream.message().await["params"]["text"], "last");
    }
}

#[tokio::test]
async fn an_update_is_reported_to_a_subscription_that_reaches_the_stream_late() {
    let (_redis, mut a, b) = pair().await;
    let (streaming, quiet) = (
        a.program.peer.session().await,
        a.program.peer.session().await,
    );
    let mut stream = b.serves(&streaming).get("/mcp").await;
    ask(&quiet, "resources/subscribe", note(1)).await;
    a.cut().await;
    ask(&streaming, "resources/subscribe", note(1)).await;
    b.call("touch", json!({"id": 1})).await;
    a.mend().await;
    assert_eq!(stream.message().await["params"], note(1));

    // B had no copy of this one at the time.
    let mut stream = b.serves(&quiet).get("/mcp").await;
    assert_eq!(stream.message().await["params"], note(1));
}

#[tokio::test]
async fn a_burst_reaches_both_replicas_in_order_or_leaves_a_mark() {
    const COUNT: u32 = 70_000;
    let (_redis, a, b) = pair().await;
    let streams = [
        a.program.peer.session().await.get("/mcp").await,
        b.listen(json!({"mcp-gen/notifications": ["announced"]}))
            .await,
    ];
    let follow = |mut stream: Answer| tokio::spawn(async move { stream.follow(COUNT).await });
    let followers: Vec<_> = streams.into_iter().map(follow).collect();
    a.call("burst", json!({"count": COUNT, "width": 1})).await;
    for follower in followers {
        assert!(follower.await.unwrap() > 1000);
    }
}
