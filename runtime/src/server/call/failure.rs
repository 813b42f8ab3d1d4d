//! What bad input, or a method's error, means to the client.

use serde_json::json;

use super::{Call, Context};
use crate::base::{Declared, Error, FailureKind};
use crate::protocol::{Feature, Method, RpcError};
use crate::server::error_codes::ErrorCodes;
use crate::server::fault::Fault;
use crate::value::Violations;

impl Context {
    pub(crate) fn violated(&self, violations: &Violations) -> Fault {
        let name = self.0.operation.name();
        let what = match self.0.method {
            Some(Method::CallTool) => format!("arguments for the tool {name:?}"),
            Some(Method::GetPrompt) => format!("arguments for the prompt {name:?}"),
            // The URI is left out: it may hold a sensitive variable.
            _ if self.0.uri.is_some() => "variables in the URI".to_owned(),
            _ => format!("parameters for {}", self.method_name()),
        };
        let error = RpcError::new(
            RpcError::INVALID_PARAMS,
            format!("Invalid {what}: {violations}"),
        );
        self.bad_arguments(error.with_data(json!({"violations": violations})))
    }

    pub(super) fn failed(&self, error: Error) -> Fault {
        let Call {
            server,
            method,
            revision,
            uri,
            ..
        } = &*self.0;
        if let Some(fault) = self.unanswered() {
            return match method.and_then(Method::target_parameter) {
                Some(_) => fault,
                None => Fault::internal(format!(
                    "a method asked for input, which {revision} does not allow during {}",
                    self.method_name()
                )),
            };
        }
        match error.downcast_ref() {
            Some(Fault::Rpc(refusal, status)) => return Fault::Rpc(refusal.clone(), *status),
            Some(Fault::ToolFailed(message)) => return Fault::ToolFailed(message.clone()),
            _ => {}
        }
        let Some(Declared { kind, message, .. }) = self.declared(&error) else {
            return Fault::Internal(error);
        };
        match (kind, uri) {
            (FailureKind::Invalid, _) => {
                self.bad_arguments(RpcError::new(RpcError::INVALID_PARAMS, message))
            }
            (FailureKind::NotFound, Some(uri)) => {
                server.resource_not_found(*revision, uri, Some(message))
            }
            _ if *method == Some(Method::CallTool) => Fault::ToolFailed(message),
            _ => Fault::invalid_params(message),
        }
    }

    /// What the client may read of an error, if anything.
    pub(super) fn declared(&self, error: &Error) -> Option<Declared> {
        let declared = error.downcast_ref::<Declared>().cloned();
        declared.or_else(|| (self.server().registry().classify)(error))
    }

    fn bad_arguments(&self, error: RpcError) -> Fault {
        let is_result = self.0.method == Some(Method::CallTool)
            && self.server().settings().error_codes == ErrorCodes::Mcp
            && self.revision().has(Feature::ArgumentErrorsAsResults);
        match is_result {
            true => Fault::ToolFailed(error.message),
            false => Fault::rpc(error),
        }
    }
}
