//! The text of one file, as JSON or as YAML.

use std::path::Path;

use mcp_gen_dsl::model::Json;
use mcp_gen_dsl::source::Sources;
use mcp_gen_dsl::{Diagnostics, yaml};
use mcp_gen_listing::Error;
use mcp_gen_listing::json;

/// A value of YAML that cannot be read costs only itself, and gets a note.
pub(super) fn parse(name: &str, text: &str, notes: &mut Vec<String>) -> Result<Json, Error> {
    let start = text.trim_start();
    if start.starts_with('<') {
        return Err(Error::Input(format!(
            "`{name}` is a web page or XML; give the JSON or YAML document itself, which is often at `/openapi.json`"
        )));
    }
    let json_fault = match json::parse(text).or_else(|_| json::parse_commented(text)) {
        Ok(json @ (Json::Object(_) | Json::Array(_))) => return Ok(json),
        other => other.err(),
    };
    let (mut sources, mut found) = (Sources::default(), Vec::new());
    let Some(root) = yaml::parse(Path::new(name), text.as_bytes(), &mut sources, &mut found) else {
        return Err(match json_fault.filter(|_| start.starts_with(['{', '/'])) {
            Some(cause) => Error::Input(format!("`{name}` is not valid JSON: {cause}")),
            None => Diagnostics::new(sources, found).into(),
        });
    };
    for slip in found {
        let span = slip.span().unwrap_or_default();
        let line = (sources.file(span.file)).map_or(1, |file| file.line_of(span.range().start));
        notes.push(format!(
            "a value on line {line} of `{name}` was left out: {}",
            slip.message
        ));
    }
    Ok(root.to_json())
}
