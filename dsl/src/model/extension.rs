//! What a design offers through MCP's extensions for apps and skills.

use std::sync::Arc;

use super::{Json, Name};

/// The extension for which a resource was made. The design does not list such a resource itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// It is the view of a tool's `ui`.
    Apps,
    /// It is a file of a skill.
    Skills,
}

/// A folder of `skills`.
#[derive(Clone, Debug)]
pub struct Skill {
    pub name: Name,
    pub description: String,
    /// That of its `SKILL.md`.
    pub uri: String,
    /// An object, with all that the author wrote.
    pub frontmatter: Json,
    /// The URI and contents of each file, `SKILL.md` first. Each is also among the resources.
    pub files: Vec<(String, Arc<[u8]>)>,
}
