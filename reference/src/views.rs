//! What a reference says of a tool's view.

use mcp_gen_dsl::model::{Json, Presentation};

use crate::markdown::code;

pub(crate) fn uri(tool: &Presentation) -> Option<String> {
    ui(tool)?.get("resourceUri")?.as_str().map(code)
}

/// Nothing if both the model and views may call it.
pub(crate) fn callers(tool: &Presentation) -> Option<String> {
    match items(ui(tool)?.get("visibility")?) {
        [only] if only.as_str() == Some("app") => Some("views only".to_owned()),
        [_] => Some("the model only".to_owned()),
        _ => None,
    }
}

/// The origins in a view's content security policy, each with its purpose.
pub(crate) fn origins(view: &Presentation) -> Vec<String> {
    let lists = members(view, "csp").iter().flat_map(|(key, origins)| {
        let origins = items(origins).iter().filter_map(Json::as_str);
        origins.map(move |origin| format!("{} ({})", code(origin), code(key)))
    });
    lists.collect()
}

pub(crate) fn permissions(view: &Presentation) -> impl Iterator<Item = String> {
    members(view, "permissions")
        .iter()
        .map(|(name, _)| code(name))
}

fn ui(presentation: &Presentation) -> Option<&Json> {
    presentation.meta.as_ref()?.get("ui")
}

fn members<'p>(view: &'p Presentation, key: &str) -> &'p [(String, Json)] {
    match ui(view).and_then(|ui| ui.get(key)) {
        Some(Json::Object(members)) => members,
        _ => &[],
    }
}

fn items(list: &Json) -> &[Json] {
    match list {
        Json::Array(items) => items,
        _ => &[],
    }
}
