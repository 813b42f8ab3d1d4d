//! The entries of `skills/list`.

use mcp_gen_dsl::model::{Json, Skill};
use sha2::{Digest, Sha256};

use crate::json::Object;

/// A skill, with the digest and size of each file.
pub fn entry(skill: &Skill) -> Json {
    let files = skill.files.iter().map(|(uri, bytes)| {
        let digest = Sha256::digest(bytes);
        let digits = digest.iter().map(|byte| format!("{byte:02x}"));
        Object::default()
            .with("uri", uri.as_str())
            .with("digest", format!("sha256:{}", String::from_iter(digits)))
            .with("size", bytes.len() as i128)
            .into()
    });
    Object::default()
        .with("uri", skill.uri.as_str())
        .with("frontmatter", skill.frontmatter.clone())
        .with("resources", Json::Array(files.collect()))
        .into()
}
