//! Tasks that replicas share through Redis.

use std::time::Duration;

use super::kills::{check, kill_under_load};
use super::{FOR_EVER, Site, failure, start, text};
use crate::support::redis::Redis;
use crate::support::{self, eventually};

impl Site {
    pub(super) async fn redis() -> Self {
        let mut redis = Redis::stopped();
        redis.start().await;
        Self {
            redis: Some(redis),
            ..Self::memory()
        }
    }
}

#[tokio::test]
async fn any_replica_answers_for_any_task() {
    let site = Site::redis().await;
    let (_one, one) = start(site.command().args(["--concurrency", "1"])).await;
    let (_other, other) = site.start().await;
    let endless = one.begin("write", site.job("a", FOR_EVER)).await;
    other
        .until(&endless, |task| task["statusMessage"] == "Working on a")
        .await;
    // Well past the time for a take-over.
    tokio::time::sleep(Duration::from_secs(5)).await;
    assert_eq!(other.get(&endless).await["status"], "working");

    // With one call at a time, the next can begin only if this one really stops.
    other.about("tasks/cancel", &endless).await;
    let interview = one.begin_interview().await;
    other.answer(&interview, "within", "two").await;
    assert_eq!(
        text(&other.ended(&interview).await),
        r#"[{"word":"one"},{"word":"two"}]"#
    );
}

#[tokio::test]
async fn a_replica_that_wakes_after_a_takeover_changes_nothing() {
    let site = Site::redis().await;
    let (frozen, one) = start(site.command().args(["--concurrency", "2"])).await;
    let (_other, other) = site.start().await;
    let write = one.begin("write", site.job("write", 2000)).await;
    let repeat = one.begin("repeat", site.job("repeat", FOR_EVER)).await;
    site.has_run("write", 1).await;
    site.has_run("repeat", 1).await;
    support::signal(&frozen, "STOP");
    site.has_run("repeat", 2).await;
    let failed = other.ended(&write).await;

    support::signal(&frozen, "CONT");
    // Both of its places come free.
    for key in ["a", "b"] {
        one.begin("write", site.job(key, FOR_EVER)).await;
        site.has_run(key, 1).await;
    }
    assert_eq!(failure(&one.get(&write).await), failure(&failed));
    assert_eq!(one.get(&repeat).await["status"], "working");
    assert_eq!([site.runs("write"), site.runs("repeat")], [1, 2]);
}

#[tokio::test]
async fn no_task_begins_while_redis_is_away() {
    let mut site = Site::redis().await;
    let (_server, client) = site.start().await;
    client
        .ended(&client.begin("write", site.job("before", 0)).await)
        .await;
    site.redis.as_mut().unwrap().kill().await;
    assert_eq!(client.call("write", site.job("away", 0)).await["http"], 503);
    site.redis.as_mut().unwrap().start().await;
    eventually(async || client.call("write", site.job("back", 0)).await["http"] == 200).await;
    site.has_run("back", 1).await;
    assert_eq!(site.runs("away"), 0);
}

#[tokio::test]
async fn a_result_waits_for_redis() {
    let site = Site::redis().await;
    let (_server, client) = site.start().await;
    let id = client.begin("write", site.job("a", 500)).await;
    let redis = site.redis.as_ref().unwrap();
    redis.signal("STOP");
    // Longer than a command may take.
    tokio::time::sleep(Duration::from_secs(7)).await;
    redis.signal("CONT");
    eventually(async || client.about("tasks/get", &id).await["http"] == 200).await;
    assert_eq!(text(&client.ended(&id).await), "a");
}

#[tokio::test]
async fn one_replica_takes_over_through_200_kills_of_the_other() {
    let site = Site::redis().await;
    let (_survivor, client) = site.start().await;
    let received = kill_under_load(&site).await;
    check(&site, client, received).await;
}
