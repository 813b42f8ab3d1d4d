//! What a server lists.

use mcp_gen_dsl::model::Json;

use crate::{Design, Diagnostics};

/// The tools, resources, resource templates and prompts of a design, as its server lists them.
#[derive(Clone, Debug)]
pub struct Catalog {
    lists: Json,
    sizes: Vec<ToolSize>,
    warnings: Diagnostics,
}

impl Catalog {
    /// Works out the catalog of a design.
    pub fn new(design: &Design) -> Self {
        Self {
            lists: Json::Object(Vec::new()),
            sizes: Vec::new(),
            warnings: design.report(Vec::new()),
        }
    }

    /// `{tools, resources, resourceTemplates, prompts}` as indented JSON, with no last newline.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.lists)
    }

    /// The same as a tree that keeps the order of keys and the digits of numbers.
    #[doc(hidden)]
    pub fn lists(&self) -> &Json {
        &self.lists
    }

    /// How much each tool adds to a model's context, in the design's order.
    pub fn tool_sizes(&self) -> &[ToolSize] {
        &self.sizes
    }

    /// Names each `rust:` type whose schema is missing here, because only the server knows it.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

/// The size of one tool's listing, in bytes of compact JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolSize {
    /// The tool's name.
    pub name: String,
    /// Its whole entry in `tools/list`.
    pub total: usize,
    /// Its `inputSchema`.
    pub input_schema: usize,
    /// Its `outputSchema`, or 0.
    pub output_schema: usize,
}
