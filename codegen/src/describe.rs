//! What one named type becomes.

use mcp_gen_dsl::model::Json;
use mcp_gen_lowering::schema::Schemas;

use crate::plan::Plan;
use crate::{Design, emit};

/// The Rust and the JSON Schema of the entry of `types` with this name.
pub fn describe_type(design: &Design, name: &str) -> Option<(String, Json)> {
    let named = design.types.iter().find(|one| one.name.as_str() == name)?;
    let plan = Plan::new(design);
    let rust = emit::declaration(&plan, plan.definition(&named.ty)?);
    Some((rust, Schemas::new(&plan.definitions).value(&named.ty)))
}
