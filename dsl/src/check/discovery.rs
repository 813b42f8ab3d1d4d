//! The tools that stay listed under `discovery: search`, and the names that it takes.

use crate::diagnostic::{Code, Diagnostic};
use crate::model::Model;

const TAKEN: [&str; 3] = ["search_tools", "call_tool", "call_read_only_tool"];

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    let names = || model.tools.iter().map(|tool| tool.name.as_str());
    for pinned in &model.server.pinned {
        if names().all(|name| name != pinned.as_str()) {
            let error = Code::BadValue.error(format!("there is no tool `{pinned}` to pin"));
            found.push(error.at(pinned.span, "").suggest(pinned, names()));
        }
    }
    let tools = model.tools.iter().filter(|_| model.server.searches);
    for tool in tools.filter(|tool| TAKEN.contains(&tool.name.as_str())) {
        let message = format!("`discovery: search` adds a tool named `{}`", tool.name);
        let error = Code::DuplicateName.error(message).at(tool.name.span, "");
        found.push(error.help("rename this one"));
    }
}
