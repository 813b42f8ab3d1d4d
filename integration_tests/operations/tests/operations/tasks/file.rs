//! `--state`: what a restart keeps, and which files are refused.

use super::{FOR_EVER, Site, failure, text};
use crate::support::{self, eventually};

#[tokio::test]
async fn after_a_crash_only_what_is_harmless_runs_again() {
    let site = Site::file();
    let (mut server, client) = site.start().await;
    let done = client.begin("write", site.job("done", 0)).await;
    let result = client.ended(&done).await["result"].take();
    let write = client.begin("write", site.job("write", FOR_EVER)).await;
    let repeat = client.begin("repeat", site.job("repeat", FOR_EVER)).await;
    let interview = client.begin_interview().await;
    site.has_run("write", 1).await;
    site.has_run("repeat", 1).await;
    server.kill().await.unwrap();

    let (mut server, client) = site.start().await;
    site.has_run("repeat", 2).await;
    assert_eq!(client.get(&done).await["result"], result);
    assert!(failure(&client.ended(&write).await).contains("was interrupted"));
    client.answer(&interview, "within", "two").await;
    assert_eq!(
        text(&client.ended(&interview).await),
        r#"[{"word":"one"},{"word":"two"}]"#
    );

    for run in 3..=5 {
        server.kill().await.unwrap();
        (server, _) = site.start().await;
        site.has_run("repeat", run).await;
    }
    server.kill().await.unwrap();
    let (_server, client) = site.start().await;
    assert!(failure(&client.ended(&repeat).await).contains("interrupted 5 times"));
    assert_eq!([site.runs("write"), site.runs("repeat")], [1, 5]);
}

#[tokio::test]
async fn a_users_task_runs_again_with_the_rights_of_that_users_next_request() {
    let site = Site::file();
    let (mut server, ada) = site.start_with_users("").await;
    let repeat = ada.begin("repeat", site.job("repeat", 3000)).await;
    let write = ada.begin("write", site.job("write", FOR_EVER)).await;
    site.has_run("repeat", 1).await;
    server.kill().await.unwrap();

    let (_server, ada) = site.start_with_users("").await;
    ada.ended(&write).await;
    ada.of("bob").about("tasks/get", &repeat).await;
    assert_eq!(site.runs("repeat"), 1);
    assert_eq!(text(&ada.ended(&repeat).await), "repeat for ada");
    assert_eq!(site.runs("repeat"), 2);
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_is_stopped_gives_its_tasks_the_grace_period() {
    let site = Site::file();
    let (mut server, client) = site.start().await;
    let long = client.begin("write", site.job("long", FOR_EVER)).await;
    let short = client.begin("write", site.job("short", 300)).await;
    support::signal(&server, "TERM");
    assert!(support::soon(server.wait()).await.unwrap().success());

    let (_server, client) = site.start().await;
    assert_eq!(text(&client.get(&short).await), "short");
    assert!(failure(&client.get(&long).await).contains("was interrupted"));
}

/// The database and its log.
fn files(site: &Site) -> Vec<std::path::PathBuf> {
    let all = site.folder.path().read_dir().unwrap();
    let all = all.map(|entry| entry.unwrap().path());
    all.filter(|path| !path.ends_with("journal")).collect()
}

fn holds(site: &Site, secret: &str) -> bool {
    let read = |path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(secret);
    // The log first: its pages only ever move to the database.
    let mut files = files(site);
    files.sort_by(|one, other| other.cmp(one));
    files.into_iter().any(read)
}

#[tokio::test]
async fn arguments_are_on_disk_only_while_they_may_be_needed() {
    let site = Site::file();
    let (_server, client) = site.start().await;
    let begin = async |tool: &str| {
        let mut job = site.job(tool, FOR_EVER);
        job["secret"] = format!("secret of {tool};").repeat(1000).into();
        client.begin(tool, job).await
    };
    begin("write").await;
    let repeat = begin("repeat").await;
    assert!(holds(&site, "secret of repeat") && !holds(&site, "secret of write"));
    #[cfg(unix)]
    for file in files(&site) {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    client.about("tasks/cancel", &repeat).await;
    eventually(async || !holds(&site, "secret of repeat")).await;
}

async fn assert_refused(site: &Site, reason: &str) {
    let before = std::fs::read(site.state()).unwrap();
    let (code, complaint) = support::failure(&mut site.command()).await;
    let expected = format!("error: the state file {} {reason}", site.state().display());
    assert!(
        code == Some(1) && complaint.starts_with(&expected),
        "{complaint}"
    );
    assert!(
        std::fs::read(site.state()).unwrap() == before,
        "{reason}: it was changed"
    );
}

#[tokio::test]
async fn a_file_that_cannot_be_used_is_refused_and_left_as_it_is() {
    let site = Site::file();
    let (mut server, client) = site.start().await;
    let (code, complaint) = support::failure(&mut site.command()).await;
    assert!(
        code == Some(1) && complaint.contains("is in use by another server"),
        "{complaint}"
    );
    let job = site.job(&"k".repeat(100_000), 0);
    client.ended(&client.begin("write", job).await).await;
    server.kill().await.unwrap();

    let change = |statement| {
        let database = rusqlite::Connection::open(site.state()).unwrap();
        database.execute_batch(statement).unwrap();
    };
    change("PRAGMA user_version = 1");
    let whole = std::fs::read(site.state()).unwrap();
    change("PRAGMA user_version = 2");
    assert_refused(&site, "has format 2, and this server reads format 1").await;
    change("PRAGMA application_id = 7");
    assert_refused(&site, "is another program's database").await;

    let mut overwritten = whole.clone();
    overwritten[40_000..60_000].fill(0xAA);
    for damaged in [
        &overwritten,
        &whole[..whole.len() / 2],
        b"name: jobs\n",
        b"\n",
    ] {
        std::fs::write(site.state(), damaged).unwrap();
        assert_refused(&site, "is damaged").await;
    }
}
