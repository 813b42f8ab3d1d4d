//! `tokens/` has a saved sign-in for each way in which a client proves itself. All values are made up.

use std::fs;

use mcp_gen_runtime::client::sign_in::{TokenFolder, TokenStore};
use mcp_gen_runtime::serde_json::{self, Value};

#[test]
fn the_store_finds_each_file_and_keeps_every_field() {
    let files: Vec<_> = fs::read_dir("tokens")
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert_eq!(files.len(), 4);
    for file in files {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        let mut saved: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
        saved.as_object_mut().unwrap().remove("version").unwrap();

        let store = TokenFolder::new(folder.path());
        let tokens = store.load(saved["server"].as_str().unwrap()).unwrap();
        let today: Value = serde_json::from_str(&tokens.unwrap().to_json()).unwrap();
        // A later format may arrange the values in another way, but may lose none. No two are alike.
        let kept = leaves(&today);
        for value in leaves(&saved) {
            assert!(kept.contains(&value), "{value} is not in {today}");
        }
    }
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(members) => members.values().flat_map(leaves).collect(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}
