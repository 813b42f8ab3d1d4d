//! What generated code leaves for its user to write.

use quote::ToTokens;

use crate::plan::Plan;
use crate::{Design, Diagnostics, emit};

/// What stubs may name without a path.
const IMPORTED: &[&str] = &[
    "Changes",
    "Completion",
    "Content",
    "Context",
    "Err",
    "Error",
    "Option",
    "PromptMessage",
    "PromptProvider",
    "ResourcePage",
    "Result",
    "Service",
    "StreamSender",
    "String",
    "Vec",
    "types",
];

/// The methods to implement, and the arguments of the generated function `server`.
///
/// That is `server(services, service)`. It takes `services` only if [`services`](Self::services)
/// is not empty, and `service` only if [`stubs`](Self::stubs) is not.
#[derive(Clone, Debug)]
pub struct Interface {
    stubs: Vec<Stub>,
    services: Vec<ServiceField>,
    runtime_imports: String,
    names_types: bool,
}

impl Interface {
    /// Works out the interface of a design.
    ///
    /// # Errors
    ///
    /// As [`generate`](crate::generate).
    pub fn new(design: &Design) -> Result<Self, Diagnostics> {
        let plan = Plan::checked(design)?;
        let methods = plan
            .traits()
            .into_iter()
            .flat_map(|owner| plan.methods_of(owner));
        let stubs = methods.map(|method| Stub {
            trait_name: method.role.owner().name(),
            name: method.ident.to_string(),
            key: method.key.clone(),
            code: emit::stub(&plan, method),
        });
        let services = design.supplied_services().map(|service| ServiceField {
            name: service.ident.to_string(),
            ty: emit::type_text(&plan.imports.expand(&service.ty.syntax).into_token_stream()),
        });
        let (runtime_imports, names_types) = emit::stub_imports(&plan);
        Ok(Self {
            stubs: stubs.collect(),
            services: services.collect(),
            runtime_imports,
            names_types,
        })
    }

    /// Every method of `Service`, then of `PromptProvider`.
    pub fn stubs(&self) -> &[Stub] {
        &self.stubs
    }

    /// The fields of the struct `Services`. Each holds its type in an `Arc`.
    pub fn services(&self) -> &[ServiceField] {
        &self.services
    }

    /// The `use` lines that the stubs need, given the generated module's path, such as
    /// `crate::generated`. Empty if there are no stubs.
    pub fn imports(&self, module: &str) -> String {
        let mut names: Vec<_> = self.by_trait().map(|(name, _)| name).collect();
        names.extend(self.names_types.then_some("types"));
        names.sort_unstable();
        match names.as_slice() {
            [] => String::new(),
            [name] => format!("{}\nuse {module}::{name};\n", self.runtime_imports),
            names => format!(
                "{}\nuse {module}::{{{}}};\n",
                self.runtime_imports,
                names.join(", ")
            ),
        }
    }

    /// An `impl` block of stubs for each trait, for the type with this name. Empty if there are no
    /// stubs. With [`imports`](Self::imports) it compiles without a warning.
    ///
    /// The imports bring in `types`, the traits, and runtime names such as `Context` and `Error`,
    /// so the type needs another name; [`is_imported`](Self::is_imported) tells.
    pub fn impls(&self, self_type: &str) -> String {
        let blocks = self.by_trait().map(|(name, stubs)| {
            let methods: Vec<_> = stubs.iter().map(|stub| stub.code.as_str()).collect();
            format!("impl {name} for {self_type} {{\n{}}}\n", methods.join("\n"))
        });
        blocks.collect::<Vec<_>>().join("\n")
    }

    /// Whether the imports or the stubs may use this name for something else.
    pub fn is_imported(name: &str) -> bool {
        IMPORTED.contains(&name)
    }

    fn by_trait(&self) -> impl Iterator<Item = (&'static str, &[Stub])> {
        let groups = self
            .stubs
            .chunk_by(|one, other| one.trait_name == other.trait_name);
        groups.filter_map(|stubs| Some((stubs.first()?.trait_name, stubs)))
    }
}

/// A trait method whose body fails with an internal error, -32603.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stub {
    /// `Service` or `PromptProvider`.
    pub trait_name: &'static str,
    /// The method's Rust name.
    pub name: String,
    /// What asks for it in the design, such as `tools.create_ticket` or `resources.ticket.list`.
    pub key: String,
    /// The `async fn`, indented to paste into an `impl` block, with a last newline.
    pub code: String,
}

/// A field of the struct `Services`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServiceField {
    /// The field's Rust name.
    pub name: String,
    /// The service's type, with the names that the design's `use` imports spelled out.
    pub ty: String,
}
