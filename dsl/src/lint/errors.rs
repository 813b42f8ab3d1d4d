//! A tool's `errors` that leaves out one which the tool is seen to give.

use super::{allows, warning};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::Model;

pub(super) fn check(model: &Model, found: &mut Vec<Diagnostic>) {
    for tool in (model.tools.iter()).filter(|tool| !allows(tool, Code::UnlistedError)) {
        let Some(listed) = &tool.errors else { continue };
        for failure in &model.errors {
            let name = &failure.name;
            if failure.is_given_by(&tool.name, &tool.handler)
                && listed.iter().all(|one| one.value != name.value)
            {
                let message = format!(
                    "`{}` can fail with `{name}`, which it does not list",
                    tool.name
                );
                let warning = warning(Code::UnlistedError, message).at(tool.name.span, "");
                found.push(warning.help(format!("add `{name}` to its `errors`")));
            }
        }
    }
}
