//! Turns a call of `call_tool` into the message that a direct call would have been. That message is
//! dispatched like any other, so no check can be missed.

use std::borrow::Cow;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::request::Forwarded;
use super::{Handled, Incoming, dispatch_as, negotiation};
use crate::protocol::{Id, JsonText, Method, writer};
use crate::search::{CALL_READ_ONLY_TOOL, CALL_TOOL};
use crate::value::Node;

/// The message and its `params` are around the arguments.
const LEVELS_ABOVE: usize = 2;

impl Incoming<'_> {
    /// `None` for any other request, and for a faulty one, which is then refused in the usual way.
    #[inline(never)]
    pub(super) fn forward(
        &self,
        id: Option<&Id>,
        method: &str,
        params: &Node<'_>,
    ) -> Option<BoxFuture<'static, Handled>> {
        let (id, caller) = (id?, params.text("name")?);
        let registry = self.server.registry();
        if self.forwarded.is_some()
            || Method::parse(method) != Some(Method::CallTool)
            || ![CALL_TOOL, CALL_READ_ONLY_TOOL].contains(&caller)
            || !self
                .server
                .view(&self.origin.caller)
                .shows_tool(&*registry.tool(caller)?)
        {
            return None;
        }
        // The HTTP headers repeat the message as it was sent, so they are checked against that.
        let revision = negotiation::revision_of(self.server, self.origin, method, params).ok()?;

        // From the text, in which numbers have all their digits. A batch has no text for one message.
        let text = JsonText(str::from_utf8(self.bytes).ok()?.trim_ascii());
        let envelope: Cow<'_, str> = match text.pointer("/params/arguments") {
            Some(envelope) => envelope.0.into(),
            None => params.get("arguments")?.to_json().into(),
        };
        let nesting = self.server.settings().limits.nesting;
        let nesting = nesting.saturating_sub(LEVELS_ABOVE);
        let envelope = JsonText(&envelope).unquoted(nesting);
        let (mut name, mut arguments) = (None, None);
        for (key, value) in JsonText(&envelope).members() {
            match &*key {
                "name" if value.is_string() && name.is_none() => name = Some(value),
                "arguments" if arguments.is_none() => arguments = Some(value.unquoted(nesting)),
                _ => return None,
            }
        }
        let name = name?;

        let is_replaced = |key: &str| matches!(key, "name" | "arguments");
        let others = params.members().iter().filter(|one| !is_replaced(&one.key));
        let others = Node::Object(others.cloned().collect()).to_json();
        let comma = if others == "{}" { "" } else { "," };
        let arguments = arguments.as_deref().unwrap_or("{}");
        let params = format!(
            r#"{{"name":{},"arguments":{arguments}{comma}{}"#,
            name.0,
            &others[1..]
        );
        let message = writer::message(|message| {
            message
                .member("id", id)
                .member("method", method)
                .raw("params", &params)
        });
        let only_reads = caller == CALL_READ_ONLY_TOOL;
        let (server, origin) = (self.server.clone(), Arc::clone(self.origin));
        Some(dispatch_as(
            server,
            origin,
            message,
            Some(Forwarded {
                revision,
                only_reads,
            }),
        ))
    }
}
