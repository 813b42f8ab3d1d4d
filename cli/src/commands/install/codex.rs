//! Editing Codex's TOML.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, TableLike, value};

use super::Edited;
use super::entry::Entry;

const SERVERS: &str = "mcp_servers";

/// Sets the server `name` to `entry`, or else removes it.
pub(super) fn edit(text: &str, name: &str, entry: Option<&Entry>) -> Edited {
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse()?;
    let mut table = entry.map(table);
    let (mut had_entry, mut above) = (false, None);
    if let Some(servers) = document.get_mut(SERVERS) {
        let servers = (servers.as_table_like_mut()).ok_or("its `mcp_servers` is not a table")?;
        had_entry = servers.contains_key(name);
        if let Some(Item::Table(old)) = servers.get_mut(name)
            && !old.is_dotted()
            && let Some(table) = table.take()
        {
            old.clear();
            old.extend(table);
        } else {
            above = text_above(servers, name);
            servers.remove(name);
        }
    }
    // An inline table cannot be continued under a header.
    if let Some(servers) = (document.get_mut(SERVERS)).and_then(Item::as_inline_table_mut)
        && let Some(table) = table.take()
    {
        servers.insert(name, table.into_inline_table().into());
    }
    let mut new = document.to_string();
    // The comments above an entry may be about anything.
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
    Ok((new, had_entry))
}

/// The comments and blank lines above the first line of the server `name`.
fn text_above(servers: &dyn TableLike, name: &str) -> Option<String> {
    let decor = match servers.get_key_value(name)? {
        (_, Item::Table(table)) if table.is_dotted() => {
            let (mut keys, _) = table.get_values().into_iter().next()?;
            keys.pop()?.leaf_decor()
        }
        (_, Item::Table(table)) => table.decor(),
        (key, _) => key.leaf_decor(),
    };
    decor.prefix()?.as_str().map(str::to_owned)
}

fn table(entry: &Entry) -> Table {
    let mut table = Table::new();
    table["command"] = value(&entry.command);
    table["args"] = value(Array::from_iter(&entry.args));
    table["env_vars"] = value(Array::from_iter(&entry.passed));
    table["env"] = value(InlineTable::from_iter(&entry.values));
    table
}
