//! What each well-known host refuses, as its documents and its users' reports say.

use super::SchemaSubset;
use crate::diagnostic::Code::{
    self, AnyInput, IntegerEnum, LargeSchema, LongDescription, NullableInput, PropertyName,
    RecursiveInput, RootUnion, UnportablePattern,
};

#[derive(Debug)]
pub struct Host {
    /// For `--host`.
    pub name: &'static str,
    /// Its names in `mcp-gen install`, where those differ.
    pub aliases: &'static [&'static str],
    pub title: &'static str,
    /// From all servers together. `None` if it states no limit.
    pub most_tools: Option<usize>,
    pub longest_name: usize,
    /// If it puts the server's name before a tool's, the characters that it adds besides.
    pub prefix: Option<usize>,
    /// What a tool's name may hold besides letters and digits.
    pub name_marks: &'static str,
    pub longest_description: usize,
    /// Those of [`Host::CONCERNS`] that apply to it.
    pub concerns: &'static [Code],
    pub subset: Option<SchemaSubset>,
}

/// An editor passes tools on to the API of whichever model is chosen.
const EDITOR: Host = Host {
    name: "",
    aliases: &[],
    title: "",
    most_tools: None,
    longest_name: 64,
    prefix: None,
    name_marks: "_-",
    longest_description: 1024,
    concerns: &[PropertyName, RootUnion],
    subset: None,
};

impl Host {
    /// The warnings that hold for some hosts only.
    pub const CONCERNS: &[Code] = &[
        PropertyName,
        LongDescription,
        LargeSchema,
        RootUnion,
        RecursiveInput,
        AnyInput,
        NullableInput,
        IntegerEnum,
        UnportablePattern,
    ];

    pub const ALL: &[Self] = &[
        Self {
            name: "claude",
            aliases: &["claude-code", "claude-desktop"],
            title: "Claude",
            prefix: Some("mcp____".len()),
            longest_description: 2048,
            concerns: &[PropertyName, RootUnion, LongDescription],
            ..EDITOR
        },
        Self {
            name: "openai",
            title: "OpenAI's API",
            most_tools: Some(128),
            concerns: &[RootUnion, LongDescription, AnyInput, UnportablePattern],
            subset: Some(SchemaSubset::Strict),
            ..EDITOR
        },
        Self {
            name: "codex",
            title: "Codex",
            prefix: Some("mcp____".len()),
            concerns: &[RootUnion, LargeSchema],
            ..EDITOR
        },
        Self {
            name: "gemini",
            aliases: &["gemini-cli"],
            title: "Gemini's API",
            most_tools: Some(512),
            longest_name: 128,
            name_marks: "_-.:",
            concerns: &[
                RecursiveInput,
                AnyInput,
                NullableInput,
                IntegerEnum,
                UnportablePattern,
            ],
            subset: Some(SchemaSubset::Gemini),
            ..EDITOR
        },
        Self {
            name: "cursor",
            title: "Cursor",
            most_tools: Some(40),
            longest_name: 60,
            prefix: Some(0),
            ..EDITOR
        },
        Self {
            name: "vscode",
            title: "VS Code",
            most_tools: Some(128),
            ..EDITOR
        },
        Self {
            name: "windsurf",
            title: "Windsurf",
            most_tools: Some(100),
            ..EDITOR
        },
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL
            .iter()
            .find(|host| host.name == name || host.aliases.contains(&name))
    }
}
