//! The database's path comes from the design's `config`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn run(folder: &Path, variable: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-gen-example"));
    command.current_dir(folder).env("HELPDESK_DB", variable);
    command.args(arguments).output().unwrap()
}

#[test]
fn the_flag_wins_over_the_variable() {
    let folder = empty_folder("settings-sources");
    assert!(run(&folder, "a.db", &["--read-only"]).status.success());
    assert!(run(&folder, "b.db", &["--db", "c.db"]).status.success());
    let made = ["a.db", "b.db", "c.db"].map(|name| folder.join(name).exists());
    assert_eq!(made, [true, false, true]);
}

#[test]
fn only_serving_opens_the_database() {
    let (folder, path) = (empty_folder("settings-unopened"), "no/such/folder.db");
    for (flag, expected) in [
        ("--help", "--db VALUE, HELPDESK_DB"),
        ("--catalog", "get_ticket"),
    ] {
        let output = run(&folder, path, &[flag]);
        assert!(output.status.success());
        assert!(String::from_utf8_lossy(&output.stdout).contains(expected));
    }
    let output = run(&folder, path, &[]);
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        said.contains("cannot build the service `store`") && said.contains(path),
        "{said}"
    );
}
