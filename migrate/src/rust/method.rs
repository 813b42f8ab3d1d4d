//! From one method to a tool, with the `call` that borrows, awaits and unwraps.

use syn::{ReceiverKind, ReturnType};

use super::attributes::{sentence, written};
use super::builder::ToolBuilder;
use super::index::Method;
use super::resolve::Scope;
use super::ty::{Ty, UNIT};
use crate::definition::Definition;
use crate::yaml::Node;

/// Stands for the service in a `call`, until it is known whether that needs a lock.
const RECEIVER: &str = "$service";

pub(super) struct Tool {
    keys: Vec<(&'static str, Option<Node>)>,
    call: String,
    pub(super) is_mutating: bool,
}

impl Tool {
    pub(super) fn awaits(&self) -> bool {
        self.call.contains(".await")
    }

    pub(super) fn into_node(mut self, receiver: &str, blocking: bool) -> Node {
        let blocks = blocking && !self.awaits();
        let call = self.call.replace(RECEIVER, receiver);
        self.keys
            .push(("blocking", blocks.then(|| Node::Scalar(true.into()))));
        self.keys.push(("call", Some(call.as_str().into())));
        let keys = self.keys.into_iter();
        Node::Block(
            keys.filter_map(|(key, node)| Some((key.to_owned(), node?)))
                .collect(),
        )
    }
}

impl<'i> ToolBuilder<'i> {
    /// The tool, or why there can be none. On failure, the types and errors that it added are removed.
    pub(super) fn tool(&mut self, method: &Method<'i>, owner: &Ty) -> Result<Tool, String> {
        let (types, failures) = (self.types.mark(), self.failures.mark());
        self.try_tool(method, owner).inspect_err(|_| {
            self.types.undo(types);
            self.failures.undo(failures);
        })
    }

    fn try_tool(&mut self, method: &Method<'i>, owner: &Ty) -> Result<Tool, String> {
        if let Some(obstacle) = &method.obstacle {
            return Err(obstacle.clone());
        }
        let signature = method.signature;
        let is_mutating = is_mutating(signature)?;
        let (scope, turbofish) = Scope::of_method(self.index, method, owner)?;
        let (fields, arguments) = self.parameters(signature, &scope)?;

        let mut call = format!(
            "{RECEIVER}.{}{turbofish}({})",
            signature.ident,
            arguments.join(", ")
        );
        call.extend(signature.asyncness.map(|_| ".await"));
        let returned = match &signature.output {
            ReturnType::Type(_, ty) => scope.ty(ty),
            ReturnType::Default => UNIT,
        };
        let name = method.name();
        let result = self
            .result(returned, &mut call, &name, is_mutating)
            .map_err(|reason| format!("its result cannot be sent: {reason}"))?;

        let description = method.docs.clone().unwrap_or_else(|| sentence(&name));
        let mut keys = vec![("description", Some(description.as_str().into()))];
        keys.extend(
            (!fields.is_empty()).then(|| ("input", Definition::closed(fields).to_operand())),
        );
        keys.extend(result.map(|(key, definition)| (key, definition.to_operand())));
        Ok(Tool {
            keys,
            call,
            is_mutating,
        })
    }
}

/// Whether a method takes `&mut self` and not `&self`. The error says why it takes neither.
pub(super) fn is_mutating(signature: &syn::Signature) -> Result<bool, String> {
    Err(match signature.receiver().map(|receiver| &receiver.kind) {
        _ if matches!(signature.safety, syn::Safety::Unsafe(_)) => "it is unsafe".to_owned(),
        Some(ReceiverKind::Reference(_, _, mutability)) => return Ok(mutability.is_some()),
        Some(ReceiverKind::Typed(_, ty)) => {
            format!("it takes `self: {}`, not `&self`", written(ty))
        }
        Some(_) => "it consumes `self`".to_owned(),
        None => "it has no `self`".to_owned(),
    })
}
