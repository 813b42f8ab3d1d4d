//! `resources/directory/read`, for the folders of skills.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::json;

use super::{Reply, Skill, page};
use crate::base::Error;
use crate::protocol::quoted;
use crate::server::call::Context;
use crate::uri::normalise;
use crate::value::Node;

#[derive(Deserialize)]
pub(super) struct Params {
    uri: String,
    cursor: Option<String>,
}

pub(super) fn read(skills: &[Skill], context: &Context, params: &Params) -> Result<Reply, Error> {
    let prefix = format!("{}/", normalise(&params.uri).trim_end_matches('/'));
    let holds_it = |skill: &&Skill| prefix.starts_with(skill.uri().trim_end_matches("SKILL.md"));
    let files = skills
        .iter()
        .find(holds_it)
        .and_then(|it| it.files(context));
    let mut children = BTreeMap::new();
    for file in files.into_iter().flatten() {
        let Some((path, listing)) = file.uri.strip_prefix(&prefix).zip(file.listing.as_ref())
        else {
            continue;
        };
        match path.split_once('/') {
            None => children.insert(path, listing.node.clone()),
            Some((folder, _)) => children.insert(folder, directory(&prefix, folder)),
        };
    }
    if children.is_empty() {
        let uri = quoted(&params.uri);
        return Err(Error::invalid(format!("There is no directory at {uri}")));
    }
    let (entries, next_cursor) = page(context, params.cursor.as_deref(), children.values())?;
    Ok(Reply {
        resources: Some(entries),
        next_cursor,
        ..Reply::cacheable(context)
    })
}

fn directory(prefix: &str, folder: &str) -> Node<'static> {
    let name = percent_decode_str(folder).decode_utf8_lossy();
    json!({"uri": format!("{prefix}{folder}"), "name": name, "mimeType": "inode/directory"}).into()
}
