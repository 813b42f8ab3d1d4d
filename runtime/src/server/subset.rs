//! Publishes input schemas within what a model's API accepts.

use std::sync::Arc;

use super::Builder;
use super::registry::{Registry, Tool};
use crate::value::subset::{Rewritten, Subset};

/// The JSON Schema in which tools publish their input.
///
/// What a subset cannot say moves to the description. Arguments are turned back into what the
/// original schema describes, and that schema checks them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Schemas {
    /// All of JSON Schema 2020-12.
    #[default]
    Full,
    /// What OpenAI's strict mode accepts. Every field is required, and `null` leaves one out.
    Strict,
    /// What Gemini's function declarations accept.
    Gemini,
}

impl Builder {
    /// Picks the JSON Schema in which tools publish their input.
    pub fn schemas(mut self, schemas: Schemas) -> Self {
        self.settings.subset = match schemas {
            Schemas::Full => None,
            Schemas::Strict => Some(Subset::OpenAi),
            Schemas::Gemini => Some(Subset::Gemini),
        };
        self
    }
}

impl Registry {
    pub(super) fn published_within(mut self, subset: Option<Subset>) -> Self {
        let tools = self.tools.get_mut().values_mut().filter_map(Arc::get_mut);
        tools.for_each(|tool| tool.publish_within(subset));
        self
    }
}

impl Tool {
    /// For a tool that has not been listed yet.
    pub(super) fn publish_within(&mut self, subset: Option<Subset>) {
        if let Some((schema, subset)) = self.listing.node.get_mut("inputSchema").zip(subset) {
            let rewritten = Rewritten::new(schema, subset).with_old_names(self.operation.input);
            *schema = rewritten.schema();
            self.rewritten = Some(Box::new(rewritten));
        }
    }
}
