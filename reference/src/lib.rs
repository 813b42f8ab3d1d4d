//! A design as a Markdown reference for those who call its server.
//!
//! This crate is a part of the `mcp-gen` command, and has no API of its own. Its items can change in any release.

#![doc(hidden)]

mod apis;
mod entry;
mod example;
mod markdown;
mod page;
mod shape;
mod views;

use mcp_gen_codegen::Catalog;
use mcp_gen_dsl::Design;
use mcp_gen_dsl::model::{Api, ConfigEntry, Extension, SchemaSubset, Skill};

use crate::entry::Entry;
use crate::markdown::{code, paragraphs, text};
use crate::page::Page;
use crate::shape::{Shape, link};

/// Every operation of `design` with its fields, constraints, errors and an example, and then its types and errors.
pub fn reference(design: &Design) -> String {
    let catalog = Catalog::new(design);
    let page = Page::new(design, &catalog);
    let types = design.types.iter().map(|named| {
        let said = &named.ty.annotations;
        let description = said
            .description
            .as_ref()
            .map(|description| description.as_str());
        Entry::new("Type", &named.name, description).part("Value", page.shapes.of(&named.ty))
    });
    let settings = design.settings().iter().zip(design.setting_fields());
    let settings = settings.map(|(entry, field)| setting_entry(entry, page.shapes.of(&field.ty)));
    let sections: [(&str, Vec<Entry>); _] = [
        (
            "Tools",
            design.tools.iter().map(|tool| page.tool(tool)).collect(),
        ),
        (
            "Resources",
            design
                .resources
                .iter()
                .enumerate()
                .filter(|(_, resource)| resource.extension != Some(Extension::Skills))
                .map(|(index, resource)| page.resource(index, resource))
                .collect(),
        ),
        (
            "Prompts",
            design
                .prompts
                .iter()
                .map(|prompt| page.prompt(prompt))
                .collect(),
        ),
        ("Skills", design.skills.iter().map(skill_entry).collect()),
        (
            "Notifications",
            design
                .notifications
                .iter()
                .map(|one| page.notification(one))
                .collect(),
        ),
        ("Settings", settings.collect()),
        ("APIs", design.apis.iter().map(api_entry).collect()),
        ("Types", types.collect()),
        (
            "Errors",
            design
                .errors
                .iter()
                .map(|failure| page.failure(failure))
                .collect(),
        ),
    ];
    let sections: Vec<_> = sections
        .into_iter()
        .filter(|(_, entries)| !entries.is_empty())
        .collect();
    let mut markdown = introduction(design) + "\n";
    for (heading, entries) in &sections {
        let link = |entry: &Entry| format!("[{}](#{})", entry.name, entry.anchor);
        let links: Vec<_> = entries.iter().map(link).collect();
        markdown += &format!("- **{heading}:** {}\n", links.join(", "));
    }
    for (heading, entries) in &sections {
        markdown += &format!("\n## {heading}\n");
        markdown.extend(entries.iter().map(Entry::to_string));
    }
    markdown
}

fn introduction(design: &Design) -> String {
    let presentation = &design.presentation;
    let title = text(presentation.title.as_ref().unwrap_or(&design.name));
    let (name, version) = (code(&design.name), code(&design.version));
    let http =
        (design.http.as_ref()).map(|http| format!(", and over HTTP at {}", code(&http.path)));
    let mut markdown = format!(
        "# {title}\n\nThe MCP server {name}, version {version}. It serves on stdio{}.\n\
         This page is the output of `mcp-gen docs`; edit the design to change it.\n",
        http.unwrap_or_default()
    );
    if design.server.searches {
        let pinned = design
            .server
            .pinned
            .iter()
            .map(|name| format!(", {}", code(name)));
        markdown += &format!(
            "\nIt lists only `search_tools`, `call_tool`, `call_read_only_tool`{}. Every tool below can be found by the first, and called by its name.\n",
            String::from_iter(pinned)
        );
    }
    match design.server.schemas {
        Some(SchemaSubset::Strict) => {
            markdown += "\nIts input schemas are published for OpenAI's strict mode, in which `null` leaves an optional field out.\n"
        }
        Some(SchemaSubset::Gemini) => {
            markdown += "\nIts input schemas are published in the subset that Gemini accepts.\n"
        }
        None => {}
    }
    for (heading, prose) in [
        ("", &presentation.description),
        ("**Instructions for models**\n\n", &design.instructions),
    ] {
        let prose = prose.as_ref().map(|prose| paragraphs(prose));
        if let Some(prose) = prose.filter(|prose| !prose.is_empty()) {
            markdown += &format!("\n{heading}{prose}\n");
        }
    }
    markdown
}

fn setting_entry(setting: &ConfigEntry, shape: Shape) -> Entry {
    let flag = code(&setting.flag);
    let files = setting
        .file_variable()
        .map(|name| format!("{flag} or {}", code(&name)));
    Entry::new("Setting", &setting.name, setting.description.as_deref())
        .fact("Flag", (!setting.is_secret).then_some(flag))
        .fact("Variable", [code(&setting.variable)])
        .fact("Or in a file, named by", files)
        .fact("Required", setting.is_required.then(|| "yes".to_owned()))
        .fact("Default", setting.default.as_deref().map(code))
        .part("Value", shape)
}

fn api_entry(api: &Api) -> Entry {
    let given = match &api.url_setting {
        Some(name) => format!("the setting {}", link("setting", name)),
        None => "given by `--api`".to_owned(),
    };
    let description = api.description.as_ref().map(|text| text.as_str());
    Entry::new("API", &api.name, description)
        .fact("URL", [api.url.as_ref().map_or(given, |url| code(url))])
        .fact("Credentials", apis::credentials(&api.auth))
        .fact("Headers", api.headers.iter().map(apis::header))
}

fn skill_entry(skill: &Skill) -> Entry {
    Entry::new("Skill", &skill.name, Some(&skill.description))
        .fact("Files", skill.files.iter().map(|(uri, _)| code(uri)))
}
