//! The user's own modules, as a design names them.

use std::collections::BTreeSet;

use mcp_gen_codegen::Design;
use proc_macro2::{TokenStream, TokenTree};

/// Each `name` of a `crate::name::…` in the design's Rust, sorted.
pub(crate) fn named_by(design: &Design) -> Vec<String> {
    let mut sources: Vec<&str> = Vec::new();
    sources.extend(design.uses.iter().map(|tree| tree.source.as_str()));
    sources.extend(
        design
            .services
            .iter()
            .map(|service| service.ty.source.as_str()),
    );
    let builds = design.services.iter().filter_map(|one| one.build.as_ref());
    sources.extend(builds.map(|build| build.source.as_str()));
    let patterns = design.errors.iter().flat_map(|failure| &failure.when);
    sources.extend(patterns.map(|when| when.source.as_str()));
    let calls = design.tools.iter().filter_map(|tool| tool.handler.call());
    sources.extend(calls.map(|call| call.body.source.as_str()));
    for named in &design.types {
        named
            .ty
            .walk(&mut |ty| sources.extend(ty.rust.as_ref().map(|rust| rust.source.as_str())));
    }
    let mut modules = BTreeSet::new();
    for tokens in sources.into_iter().filter_map(|source| source.parse().ok()) {
        collect(tokens, &mut modules);
    }
    modules.remove("generated");
    modules.into_iter().collect()
}

fn collect(tokens: TokenStream, modules: &mut BTreeSet<String>) {
    let mut words = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                collect(group.stream(), modules);
                words.push(String::new());
            }
            token => words.push(token.to_string()),
        }
    }
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    for window in words.windows(7) {
        if let ["crate", ":", ":", name, ":", ":", next] = window
            && name.starts_with(char::is_lowercase)
            && *next != "<"
        {
            modules.insert((*name).to_owned());
        }
    }
}
