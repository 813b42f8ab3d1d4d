//! Editing a host's JSON, which may have comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};

use super::Edited;
use super::entry::Entry;
use super::host::Host;

/// Sets the server `name` to `entry`, or else removes it.
pub(super) fn edit(text: &str, host: Host, name: &str, entry: Option<&Entry>) -> Edited {
    // Hosts refuse these, and would not see the entry.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options)?;
    let file = root.object_value_or_create().ok_or("it is not an object")?;
    let key = match host {
        Host::Vscode => "servers",
        _ => "mcpServers",
    };
    only(&file, key)?;
    let servers = file.object_value_or_create(key);
    let servers = servers.ok_or_else(|| format!("its `{key}` is not an object"))?;
    let old = only(&servers, name)?;
    let had_entry = old.is_some();
    match (old, entry.map(|entry| object(host, entry))) {
        (Some(old), Some(new)) => old.set_value(new),
        (Some(old), None) => old.remove(),
        (None, Some(new)) => drop(servers.append(name, new)),
        (None, None) => {}
    }
    Ok((root.to_string(), had_entry))
}

/// Of two members with one name, a host reads the last and the library edits the first.
fn only(object: &CstObject, key: &str) -> Result<Option<CstObjectProp>, String> {
    let mut members = object.properties();
    members.retain(|member| member.decoded_name().as_deref() == Some(key));
    match members.len() {
        0 | 1 => Ok(members.pop()),
        _ => Err(format!("it has `{key}` more than once")),
    }
}

fn object(host: Host, entry: &Entry) -> CstInputValue {
    let passed = (entry.passed.iter()).map(|name| (name.clone(), host.reference(name)));
    let env = passed.chain(entry.values.clone());
    let env = env.map(|(name, value)| (name, CstInputValue::String(value)));
    let mut members = vec![
        ("command".to_owned(), entry.command.as_str().into()),
        ("args".to_owned(), entry.args.clone().into()),
        ("env".to_owned(), CstInputValue::Object(env.collect())),
    ];
    if matches!(host, Host::ClaudeCode | Host::Cursor | Host::Vscode) {
        members.insert(0, ("type".to_owned(), "stdio".into()));
    }
    CstInputValue::Object(members)
}
