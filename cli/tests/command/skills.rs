//! `skills`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

const MANIFEST: &str =
    "---\nname: refunds\ndescription: Refund.\nmetadata: {tier: '1'}\n---\nAsk why.\n";
const URI: &str = "skill://refunds/SKILL.md";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("design.yaml", "{name: shop, version: 1, skills: [refunds]}");
    sandbox.write("refunds/SKILL.md", MANIFEST);
    sandbox.write("refunds/more forms/{é}.txt", "abc");
    sandbox.write("refunds/.env", "KEY=secret");
    sandbox
}

struct Served(Child, Lines<BufReader<ChildStdout>>);

impl Served {
    fn new(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["serve", "design.yaml"], flags].concat());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(self.0.stdin.as_ref().unwrap(), "{request}").unwrap();
        let mut reply: Value = self.1.next().unwrap().unwrap().parse().unwrap();
        match reply.get_mut("result") {
            Some(result) => result.take(),
            None => reply["error"]["code"].take(),
        }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_skill_lists_each_file_with_its_digest() {
    let sandbox = shop();
    let mut server = Served::new(&sandbox, &[]);
    let skill = server.ask("skills/get", json!({"uri": URI}))["skill"].take();
    assert_eq!(
        server.ask("skills/list", json!({}))["skills"],
        json!([skill])
    );
    let frontmatter =
        json!({"name": "refunds", "description": "Refund.", "metadata": {"tier": "1"}});
    assert_eq!(skill["frontmatter"], frontmatter);
    let uri = "skill://refunds/more%20forms/%7B%C3%A9%7D.txt";
    let digest = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let files = skill["resources"].as_array().unwrap();
    assert_eq!(
        files[1..],
        [json!({"uri": uri, "digest": digest, "size": 3})]
    );
    assert_eq!(
        server.ask("resources/read", json!({"uri": uri}))["contents"][0]["text"],
        "abc"
    );

    let mut read = |uri: &str| server.ask("resources/directory/read", json!({"uri": uri}));
    let folder = json!({"uri": "skill://refunds/more%20forms", "name": "more forms", "mimeType": "inode/directory"});
    let top = read("skill://refunds");
    assert_eq!(
        (&top["resources"][0]["uri"], &top["resources"][1]),
        (&json!(URI), &folder)
    );
    assert_eq!(
        read("skill://refunds/more forms")["resources"][0]["uri"],
        uri
    );
    for uri in [URI, "skill://refunds/more", "skill://ref", "skill://", ""] {
        assert_eq!(read(uri), -32602, "{uri}");
    }
    assert_eq!(server.ask("skills/get", json!({"uri": uri})), -32602);
    assert_eq!(server.ask("skills/get", json!({})), -32602);
    assert_eq!(server.ask("skills/list", json!({"cursor": "2"})), -32602);
}

#[test]
fn a_skill_with_a_hidden_file_is_hidden() {
    let sandbox = shop();
    let mut server = Served::new(&sandbox, &["--deny-uri", "skill://*.txt"]);
    assert_eq!(server.ask("skills/list", json!({}))["skills"], json!([]));
    assert_eq!(server.ask("skills/get", json!({"uri": URI})), -32602);
    let folder = json!({"uri": "skill://refunds"});
    assert_eq!(server.ask("resources/directory/read", folder), -32602);
}

#[test]
fn a_new_file_is_noticed_by_a_watching_server() {
    let sandbox = shop();
    let mut server = Served::new(&sandbox, &["--watch"]);
    let count = |server: &mut Served| {
        let skill = server.ask("skills/get", json!({"uri": URI}))["skill"].take();
        skill["resources"].as_array().unwrap().len()
    };
    assert_eq!(count(&mut server), 2);
    sandbox.write("refunds/more forms/new.txt", "");
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("reloaded the design")));
    assert_eq!(count(&mut server), 3);
}

#[test]
fn a_skill_generates_the_same_however_it_was_saved() {
    let sandbox = shop();
    assert_has(&sandbox.run(&["design.yaml"]).exits(0).stderr, "\"skills\"");
    sandbox.write(
        "refunds/SKILL.md",
        format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n")),
    );
    sandbox.run(&["design.yaml", "--check"]).exits(0);
}

#[test]
fn spaces_may_follow_the_dashes_of_frontmatter() {
    let sandbox = shop();
    sandbox.write("refunds/SKILL.md", MANIFEST.replace("---\n", "--- \n"));
    sandbox.run(&["catalog", "design.yaml"]).exits(0);
}

#[test]
fn a_mistake_in_a_skill_is_named() {
    let sandbox = shop();
    let fails_with = |cause: &str| sandbox.run(&["catalog", "design.yaml"]).fails_with(cause);
    for (from, to, cause) in [
        ("---\nname", "name", "does not start with frontmatter"),
        ("\n---\n", "\n", "does not start with frontmatter"),
        (
            "name: refunds",
            "name: Refunds",
            "is not the name of a skill",
        ),
        (
            "name: refunds",
            "name: re--funds",
            "is not the name of a skill",
        ),
        (
            "name: refunds",
            "name: returns",
            "is in the folder `refunds`",
        ),
        ("description: Refund.\n", "", "a skill needs `description`"),
        ("Refund.", "7", "must be text"),
        ("Refund.", "Use when: asked", "SKILL.md:3"),
        ("Refund.", &"é".repeat(1025), "from 1 to 1024 characters"),
        ("{tier: '1'}", "[1]", "expected a map"),
    ] {
        sandbox.write("refunds/SKILL.md", MANIFEST.replace(from, to));
        fails_with(cause);
    }
    sandbox.write("refunds/SKILL.md", MANIFEST);
    sandbox.write("refunds/large", vec![0; 16 << 20]);
    fails_with("larger than 16 MiB");
    sandbox.write("refunds/large", "");
    (3..512).for_each(|count| sandbox.write(&format!("refunds/{count}"), ""));
    sandbox.run(&["catalog", "design.yaml"]).exits(0);
    sandbox.write("refunds/one more", "");
    fails_with("more than 512 files");
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_a_skill_or_around_in_it() {
    for (target, cause) in [("../design.yaml", "leads out of the skill"), (".", "link")] {
        let sandbox = shop();
        std::os::unix::fs::symlink(target, sandbox.path("refunds/link")).unwrap();
        sandbox.run(&["catalog", "design.yaml"]).fails_with(cause);
    }
}

#[test]
fn the_reference_and_the_diff_tell_of_skills() {
    let (old, new) = (shop(), shop());
    let reference = old.run(&["docs", "design.yaml"]).exits(0).stdout;
    assert_has(
        &reference,
        &format!("### Skill `refunds`\n\nRefund.\n\n* Files: `{URI}`"),
    );
    let design = new.path("design.yaml");
    let diff = || old.run(&["diff", "design.yaml", design.to_str().unwrap()]);
    assert_has(&diff().exits(0).stdout, "No changes");
    new.write("refunds/more forms/{é}.txt", "abd");
    assert_has(
        &diff().exits(0).stdout,
        "skill `refunds`: its files changed",
    );
    std::fs::remove_dir_all(new.path("refunds/more forms")).unwrap();
    assert_has(&diff().exits(1).stdout, "{é}.txt`: removed");
}
