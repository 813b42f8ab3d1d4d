//! The key `config` of `catalog.json`: where each setting comes from, and what `--help` says of it.

use mcp_gen_dsl::model::{ConfigEntry, Json, Kind, Model, Type};

use crate::json::Object;
use crate::schema::argument_description;

/// Absent for a design with no `config`.
pub fn section(model: &Model) -> Option<Json> {
    let settings = model.settings().iter().zip(model.setting_fields());
    let entries = settings.map(|(entry, field)| {
        let source = Object::default()
            .with("name", entry.name.as_str())
            .with("flag", entry.flag.as_str())
            .with("variable", entry.variable.as_str())
            .with_some("fileVariable", entry.file_variable())
            .with("help", paragraph(model, entry, &field.ty));
        source.into()
    });
    (model.config.is_some()).then(|| Json::Array(entries.collect()))
}

/// What the settings add to `--help`.
pub fn help(model: &Model) -> String {
    let settings = model.settings().iter().zip(model.setting_fields());
    let paragraphs = settings.map(|(entry, field)| paragraph(model, entry, &field.ty) + "\n");
    let heading = model.config.iter().map(|_| "\nSettings:\n".to_owned());
    heading.chain(paragraphs).collect()
}

fn paragraph(model: &Model, entry: &ConfigEntry, ty: &Type) -> String {
    let (flag, variable) = (&entry.flag, &entry.variable);
    let value = match model.resolve(ty) {
        _ if entry.is_secret => " PATH",
        Kind::Boolean => "[=false]",
        Kind::Integer(_) | Kind::Float(_) => " N",
        Kind::Array(_) => " ITEM (repeatable)",
        _ => " VALUE",
    };
    let file = entry.file_variable().map(|file| format!(", {file}"));
    let marks = [
        (entry.is_secret, " (secret)"),
        (entry.is_required, " (required)"),
    ];
    let marks: String = marks
        .map(|(has, mark)| if has { mark } else { "" })
        .concat();
    let mut text = format!(
        "  {flag}{value}, {variable}{}{marks}",
        file.unwrap_or_default()
    );
    let array = "A list, with commas between its items in a variable or a file.";
    for line in argument_description(model, ty, array)
        .unwrap_or_default()
        .lines()
    {
        text.extend(["\n      ", line]);
    }
    text
}
