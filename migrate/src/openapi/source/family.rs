//! The names of a document's schemas, and which of them extend which. A discriminator takes both for granted.

use std::collections::{HashMap, HashSet};

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::{Inspect, object};

use super::Source;

/// Schemas are known by their addresses, since several references can lead to one.
#[derive(Default)]
pub(in crate::openapi) struct Family {
    names: HashMap<*const Json, String>,
    heirs: HashMap<*const Json, Vec<*const Json>>,
}

impl Family {
    pub(super) fn of(source: Source<'_>) -> Self {
        let mut family = Self::default();
        let all = source
            .target(source.schemas_pointer())
            .and_then(|all| source.follow(all));
        for (name, schema) in all.map_or(&[][..], Inspect::members) {
            let Ok(schema) = source.follow(schema) else {
                continue;
            };
            family.names.entry(schema).or_insert_with(|| name.clone());
            let parts = schema.items_at("allOf").iter();
            let bases = parts.filter(|part| part.get("$ref").is_some());
            for base in bases.filter_map(|base| source.follow(base).ok()) {
                family.heirs.entry(base).or_default().push(schema);
            }
        }
        family
    }

    pub(in crate::openapi) fn name(&self, schema: &Json) -> Option<&str> {
        self.names.get(&&raw const *schema).map(String::as_str)
    }

    /// References to `base` and to all that extend it, if any does.
    pub(in crate::openapi) fn members(&self, source: Source<'_>, base: &Json) -> Option<Json> {
        let base = &raw const *base;
        let (mut all, mut seen) = (vec![base], HashSet::from([base]));
        let mut visited = 0;
        while let Some(schema) = all.get(visited) {
            let heirs = self.heirs.get(schema).into_iter().flatten();
            all.extend(heirs.filter(|heir| seen.insert(**heir)));
            visited += 1;
        }
        let names = all.iter().filter_map(|schema| self.names.get(schema));
        let references = names.map(|name| object([("$ref", source.reference(name).into())]));
        (all.len() > 1).then(|| Json::Array(references.collect()))
    }
}
