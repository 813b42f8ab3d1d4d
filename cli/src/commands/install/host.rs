//! Where each host keeps its servers, and how it spells a variable.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::fault::{Fault, Outcome};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Host {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Vscode,
    GeminiCli,
    Codex,
}

impl Host {
    /// The file for all of this user's projects.
    pub(super) fn file(self) -> Outcome<PathBuf> {
        let user = etcetera::base_strategy::choose_native_strategy().map_err(Fault::input)?;
        let home = user.home_dir();
        let apps = match cfg!(target_os = "macos") {
            true => user.data_dir(),
            false => user.config_dir(),
        };
        let folder = |variable: &str, usual: PathBuf| {
            let moved = std::env::var_os(variable).filter(|folder| !folder.is_empty());
            moved.map_or(usual, PathBuf::from)
        };
        Ok(match self {
            Self::ClaudeDesktop => apps.join("Claude/claude_desktop_config.json"),
            Self::ClaudeCode => folder("CLAUDE_CONFIG_DIR", home.into()).join(".claude.json"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => apps.join("Code/User/mcp.json"),
            Self::GeminiCli => folder("GEMINI_CLI_HOME", home.into()).join(".gemini/settings.json"),
            Self::Codex => folder("CODEX_HOME", home.join(".codex")).join("config.toml"),
        })
    }

    /// What stands for a variable of the host's own environment. A server takes an empty one for unset.
    pub(super) fn reference(self, variable: &str) -> String {
        match self {
            // With no default, an unset variable would reach the server as this very text.
            Self::ClaudeCode | Self::GeminiCli => format!("${{{variable}:-}}"),
            Self::Cursor | Self::Vscode => format!("${{env:{variable}}}"),
            Self::ClaudeDesktop | Self::Codex => String::new(),
        }
    }

    /// Whether the host could take part of `text` for a variable.
    pub(super) fn expands(self, text: &str) -> bool {
        match self {
            Self::GeminiCli => text.contains('$'),
            Self::ClaudeCode | Self::Cursor | Self::Vscode => text.contains("${"),
            Self::ClaudeDesktop | Self::Codex => false,
        }
    }
}
