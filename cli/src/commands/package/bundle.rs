//! An MCPB bundle: a zip file of a program, and a manifest that tells a host how to start it.

use std::env::consts::OS;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use mcp_gen_codegen::{Catalog, Design};
use mcp_gen_lowering::environment::variables;
use serde_json::{Map, Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::identity::Identity;
use super::without_nulls;
use crate::fault::{Fault, Outcome};

/// `served` is empty, or else has the places and the files of the design that `program` is to serve.
pub(super) fn archive(
    design: &Design,
    identity: &Identity,
    program: &Path,
    served: &[(String, PathBuf)],
) -> Outcome<Vec<u8>> {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let entry_point = format!("server/{name}");
    let arguments = match served.first() {
        Some((place, _)) => json!(["serve", unpacked(place)]),
        None => json!([]),
    };
    let manifest = manifest(design, identity, &entry_point, &arguments);

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |place: &str, contents: &[u8], mode: u32| {
        let options = SimpleFileOptions::default().unix_permissions(mode);
        zip.start_file(place, options).map_err(Fault::input)?;
        zip.write_all(contents).map_err(Fault::input)
    };
    let read = |file: &Path| std::fs::read(file).map_err(Fault::io(file));
    add("manifest.json", format!("{manifest:#}\n").as_bytes(), 0o644)?;
    add(&entry_point, &read(program)?, 0o755)?;
    for (place, file) in served {
        add(place, &read(file)?, 0o644)?;
    }
    Ok(zip.finish().map_err(Fault::input)?.into_inner())
}

fn unpacked(place: &str) -> String {
    format!("${{__dirname}}/{place}")
}

fn manifest(design: &Design, identity: &Identity, entry_point: &str, arguments: &Value) -> Value {
    let (mut environment, mut settings) = (Map::new(), Map::new());
    for variable in variables(design) {
        // With no default, a host would pass the placeholder itself. To a server, empty means unset.
        let default = (!variable.is_required).then(|| variable.default.unwrap_or_default());
        let setting = json!({
            "type": "string",
            "title": variable.name,
            "description": variable.description,
            "required": variable.is_required,
            "sensitive": variable.is_secret,
            "default": default,
        });
        let placeholder = format!("${{user_config.{}}}", variable.name);
        environment.insert(variable.name.clone(), placeholder.into());
        settings.insert(variable.name, without_nulls(setting));
    }
    let lists = Catalog::new(design).lists().to_value();
    let tools = lists["tools"].as_array().into_iter().flatten().map(|tool| {
        without_nulls(json!({"name": tool["name"], "description": tool["description"]}))
    });
    let platform = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    without_nulls(json!({
        "manifest_version": "0.3",
        "name": identity.short_name,
        "display_name": identity.title,
        "version": design.version.value,
        "description": identity.description,
        "author": {"name": identity.author},
        "homepage": identity.website,
        "server": {
            "type": "binary",
            "entry_point": entry_point,
            "mcp_config": {"command": unpacked(entry_point), "args": arguments, "env": environment},
        },
        "user_config": settings,
        "tools": tools.collect::<Vec<_>>(),
        // A manifest's own prompts are fixed texts.
        "prompts_generated": !design.prompts.is_empty(),
        "compatibility": {"platforms": [platform]},
    }))
}
