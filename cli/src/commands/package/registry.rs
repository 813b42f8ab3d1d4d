//! `server.json`, a server's entry in the MCP registry.

use mcp_gen_codegen::Design;
use mcp_gen_lowering::environment::variables;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::identity::Identity;
use super::{MARK, without_nulls};
use crate::output;

/// The most characters in a title or a description.
const LONGEST: usize = 100;

pub(super) fn entry(design: &Design, identity: &Identity, bundle: &[u8]) -> Value {
    let environment = variables(design).into_iter().map(|variable| {
        without_nulls(json!({
            "name": variable.name,
            "description": variable.description,
            "isRequired": variable.is_required,
            "isSecret": variable.is_secret,
            "default": variable.default,
        }))
    });
    let digest: [u8; 32] = Sha256::digest(bundle).into();
    without_nulls(json!({
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": identity.name,
        "version": design.version.value,
        "title": identity.title.as_deref().map(|title| shortened("title", title)),
        "description": shortened("description", &identity.description),
        "websiteUrl": identity.website,
        "packages": [{
            "registryType": "mcpb",
            "identifier": identity.url,
            "fileSha256": digest.map(|byte| format!("{byte:02x}")).concat(),
            "transport": {"type": "stdio"},
            "environmentVariables": environment.collect::<Vec<_>>(),
        }],
        "_meta": {"io.modelcontextprotocol.registry/publisher-provided": {"comment": MARK}},
    }))
}

fn shortened(key: &str, text: &str) -> String {
    if text.chars().count() <= LONGEST {
        return text.to_owned();
    }
    output::note(format_args!(
        "the registry takes a {key} of {LONGEST} characters, so server.json has only its start"
    ));
    text.chars().take(LONGEST - 1).chain(['…']).collect()
}
