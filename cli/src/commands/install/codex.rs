//! Editing Codex's TOML.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, value};

use super::Edited;
use super::entry::Entry;

const SERVERS: &str = "mcp_servers";

/// Sets the server `name` to `entry`, or else removes it.
pub(super) fn edit(text: &str, name: &str, entry: Option<&Entry>) -> Edited {
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse()?;
    let servers = (document.get_mut(SERVERS))
        .map(|servers| (servers.as_table_like_mut()).ok_or("its `mcp_servers` is not a table"));
    let old = servers.transpose()?.and_then(|all| all.remove(name));
    let mut table = entry.map(table);
    // An inline table cannot be continued under a header.
    if let Some(servers) = (document.get_mut(SERVERS)).and_then(Item::as_inline_table_mut)
        && let Some(table) = table.take()
    {
        servers.insert(name, table.into_inline_table().into());
    }
    let mut new = document.to_string();
    // The comments above a header may be about anything.
    let above = (old.as_ref()).and_then(|old| old.as_table()?.decor().prefix()?.as_str());
    if let Some(comments) = above.filter(|above| above.contains('#')) {
        new.extend([comments.trim_end(), "\n"]);
    }
    // As text, since the library would put it ahead of the comments that end the file.
    if let Some(table) = table {
        let gap = if new.is_empty() { "" } else { "\n" };
        new = format!("{new}{gap}[{SERVERS}.{}]\n{table}", Key::new(name));
    }
    if text.contains("\r\n") {
        new = new.replace('\n', "\r\n");
    }
    Ok((new, old.is_some()))
}

fn table(entry: &Entry) -> Table {
    let mut table = Table::new();
    table["command"] = value(&entry.command);
    table["args"] = value(Array::from_iter(&entry.args));
    table["env_vars"] = value(Array::from_iter(&entry.passed));
    table["env"] = value(InlineTable::from_iter(&entry.values));
    table
}
