//! What a package is called and where it will be, from the flags or else from the design.

use std::env::consts::{ARCH, OS};

use mcp_gen_codegen::Design;

use super::Args;
use crate::fault::{Fault, Outcome};

pub(super) struct Identity {
    /// The name in the registry.
    pub(super) name: String,
    /// The same without its namespace.
    pub(super) short_name: String,
    pub(super) author: String,
    pub(super) title: Option<String>,
    pub(super) description: String,
    pub(super) website: Option<String>,
    /// The name of the bundle's file.
    pub(super) file: String,
    /// Where that will be downloaded from.
    pub(super) url: String,
}

impl Identity {
    pub(super) fn new(design: &Design, args: &Args) -> Outcome<Self> {
        let missing = |flag: &str| {
            Fault::usage(format!(
                "give `{flag}`, or a `websiteUrl` in the design that is a repository on GitHub"
            ))
        };
        let website = design.website_url.as_ref().map(|url| url.value.clone());
        let home = website.as_deref().and_then(github_repository);
        let name = (args.name.clone())
            .or_else(|| home.map(|(owner, repository)| format!("io.github.{owner}/{repository}")))
            .ok_or_else(|| missing("--name io.github.OWNER/NAME"))?;
        let parts = name.split_once('/').filter(|(namespace, short_name)| {
            name.len() <= 200 && is_word(namespace, ".-") && is_word(short_name, "._-")
        });
        let (namespace, short_name) = parts.ok_or_else(|| {
            Fault::usage(format!(
                "the registry takes no name like `{name}`; write one like `io.github.example/shop`, of at most 200 characters"
            ))
        })?;
        let version = &design.version.value;
        if version.len() > 255 || version == "latest" || !is_word(version, ".+_-") {
            return Err(Fault::input(format!(
                "the registry takes no version like `{version}`; give the design one like `1.0.0`"
            )));
        }

        let owner = namespace.strip_prefix("io.github.");
        let home = home.or(owner.map(|owner| (owner, short_name)));
        let author = args.author.as_deref().or(home.map(|(owner, _)| owner));
        let release = home.map(|(owner, repository)| {
            format!("https://github.com/{owner}/{repository}/releases/download/v{version}")
        });
        let folder =
            (args.download_url.clone().or(release)).ok_or_else(|| missing("--download-url URL"))?;
        if !folder.starts_with("https://") {
            return Err(Fault::usage("`--download-url` must start with `https://`"));
        }
        let file = format!("{short_name}-{OS}-{ARCH}.mcpb");
        let [title, description] = [&design.presentation.title, &design.presentation.description]
            .map(|text| text.as_ref().map(|text| text.value.trim().to_owned()))
            .map(|text| text.filter(|text| !text.is_empty()));
        Ok(Self {
            name: name.clone(),
            short_name: short_name.to_owned(),
            author: author.ok_or_else(|| missing("--author NAME"))?.to_owned(),
            title,
            description: description
                .unwrap_or_else(|| format!("The MCP server {}.", design.name.value)),
            website,
            url: format!("{}/{file}", folder.trim_end_matches('/')),
            file,
        })
    }
}

/// Its owner and its name.
fn github_repository(url: &str) -> Option<(&str, &str)> {
    let mut parts = (url.strip_prefix("https://github.com/")?).split(['/', '#', '?']);
    let (owner, repository) = (parts.next()?, parts.next()?.trim_end_matches(".git"));
    (!repository.is_empty()).then_some((owner, repository))
}

/// Whether `text` is ASCII letters and digits, with any of `marks` after the first.
fn is_word(text: &str, marks: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && (text.chars()).all(|one| one.is_ascii_alphanumeric() || marks.contains(one))
}
