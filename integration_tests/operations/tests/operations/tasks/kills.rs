//! SIGKILL at random moments under load: no id is lost, and no write runs twice.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::sync::Notify;

use super::client::Client;
use super::{Site, failure, start, text};

const KILLS: u64 = 200;
const CALLERS: u64 = 4;

/// The tool, key and id of a task that a client heard of.
type Received = (&'static str, String, String);

/// SplitMix64, so that each moment follows from the seed alone.
fn random(index: u64, below: u64) -> u64 {
    let seed = std::env::var("MCP_GEN_RANDOM_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut bits = (index + (seed << 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    (bits ^ (bits >> 31)) % below
}

/// Begins tasks until the server is gone.
async fn load(site: &Site, client: Client, caller: u64, has_begun: &Notify) -> Vec<Received> {
    let mut received = Vec::new();
    for number in caller * 1000.. {
        let tool = ["write", "repeat"][random(number, 2) as usize];
        let key = format!("{tool}-{caller}-{number}");
        let call = json!({"name": tool, "arguments": site.job(&key, random(number + 1, 8) as u32)});
        let Some(reply) = client.try_send("tools/call", call).await else {
            break;
        };
        let id = reply["result"]["taskId"].as_str();
        received.push((
            tool,
            key,
            id.unwrap_or_else(|| panic!("{reply}")).to_owned(),
        ));
        has_begun.notify_one();
    }
    received
}

/// Starts a server and kills it, again and again. Gives the tasks that clients heard of.
pub(super) async fn kill_under_load(site: &Site) -> Vec<Received> {
    let mut received = Vec::new();
    for kill in 0..KILLS {
        let (mut server, client) =
            start(site.command().args(["--task-limit", "running=9999"])).await;
        let has_begun = Notify::new();
        let loads =
            (0..CALLERS).map(|caller| load(site, client, kill * CALLERS + caller, &has_begun));
        let killing = async {
            // The other kills fall in the server's recovery from the last one.
            if kill % 5 != 0 {
                has_begun.notified().await;
            }
            tokio::time::sleep(Duration::from_micros(random(kill, 20_000))).await;
            server.kill().await.unwrap();
        };
        let (heard, ()) = tokio::join!(join_all(loads), killing);
        received.extend(heard.into_iter().flatten());
    }
    received
}

pub(super) async fn check(site: &Site, client: Client, received: Vec<Received>) {
    let mut tasks = Vec::new();
    for (_, _, id) in &received {
        tasks.push(client.ended(id).await);
    }
    let (journal, mut runs) = (site.journal(), HashMap::<&str, usize>::new());
    journal
        .lines()
        .for_each(|line| *runs.entry(line).or_default() += 1);
    let repeated = |tool| {
        runs.iter()
            .filter(move |(key, runs)| key.starts_with(tool) && **runs > 1)
    };
    assert_eq!(repeated("write").next(), None);

    let mut interrupted = 0;
    for ((tool, key, _), task) in received.iter().zip(&tasks) {
        if task["status"] == "completed" {
            assert_eq!(text(task), key);
            assert!(runs.contains_key(&*format!("{key} ended")), "{key}");
        } else if *tool == "write" {
            assert!(failure(task).contains("was not run again"), "{task}");
            interrupted += 1;
        } else {
            assert!(failure(task).contains("interrupted 5 times"), "{task}");
        }
    }
    let (all, rerun) = (received.len(), repeated("repeat").count());
    println!(
        "{KILLS} kills: {all} ids answer; {interrupted} writes were interrupted; {rerun} runs were repeated"
    );
    assert!(interrupted > 0 && rerun > 0, "the kills hit nothing");
}

#[tokio::test]
async fn a_file_keeps_every_task_through_200_kills() {
    let site = Site::file();
    let received = kill_under_load(&site).await;
    let (_server, client) = site.start().await;
    check(&site, client, received).await;
}
