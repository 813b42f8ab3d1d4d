//! The places where operations take or give a value.

use std::collections::HashSet;

use mcp_gen_dsl::model::{Content, Direction, Model, Name, Output, ResourceOutput, Type};

/// Which ways a value travels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    /// From JSON to Rust.
    pub read: bool,
    /// From Rust to JSON.
    pub written: bool,
}

impl Flow {
    pub const READ: Self = Self {
        read: true,
        written: false,
    };
    pub const WRITTEN: Self = Self {
        read: false,
        written: true,
    };
    pub const BOTH: Self = Self {
        read: true,
        written: true,
    };

    pub fn and(self, other: Self) -> Self {
        Self {
            read: self.read || other.read,
            written: self.written || other.written,
        }
    }
}

/// An `input`, `output`, `stream`, `params`, `arguments` or `payload`; or `config`.
pub struct Slot<'d> {
    pub ty: &'d Type,
    /// Such as `tools.divide.input`.
    pub key: String,
    /// What an unnamed type here is named after, such as `divide input`.
    pub words: String,
    pub flow: Flow,
    /// Whether a method takes or gives it. What a static prompt or a request takes never becomes a Rust value.
    pub is_decoded: bool,
}

pub fn of(model: &Model) -> Vec<Slot<'_>> {
    let mut slots = Vec::new();
    for tool in &model.tools {
        let output = match &tool.output {
            Output::Value(ty) => Some(&**ty),
            _ => None,
        };
        let is_decoded = tool.handler.request().is_none();
        let slot = |part, ty, flow| {
            Slot::new("tool", &tool.name, part, ty, flow).map(|slot| Slot { is_decoded, ..slot })
        };
        slots.extend(slot("input", tool.input.as_ref(), Flow::READ));
        slots.extend(slot("stream", tool.stream.as_ref(), Flow::WRITTEN));
        slots.extend(slot("output", output, Flow::WRITTEN));
    }
    let subscribed: HashSet<_> = model
        .subscriptions
        .iter()
        .map(|one| *one.resource)
        .collect();
    for (index, resource) in model.resources.iter().enumerate() {
        let Content::Dynamic(dynamic) = &resource.content else {
            continue;
        };
        let output = match &dynamic.output {
            ResourceOutput::Json(ty) => Some(&**ty),
            _ => None,
        };
        let is_rust = dynamic.handler.request().is_none();
        let slot = |part, ty, flow, is_decoded| {
            let slot = Slot::new("resource", &resource.name, part, ty, flow);
            slot.map(|slot| Slot { is_decoded, ..slot })
        };
        // Parameters are written too, to make URIs.
        let has_uris = is_rust || dynamic.list.is_some() || subscribed.contains(&index);
        slots.extend(slot(
            "params",
            dynamic.params.as_ref(),
            Flow::BOTH,
            has_uris,
        ));
        slots.extend(slot("output", output, Flow::WRITTEN, is_rust));
    }
    for prompt in &model.prompts {
        let slot = Slot::new(
            "prompt",
            &prompt.name,
            "arguments",
            prompt.arguments.as_ref(),
            Flow::READ,
        );
        slots.extend(slot.map(|slot| Slot {
            is_decoded: prompt.handler.is_some(),
            ..slot
        }));
    }
    if model.client {
        // The client writes what the server reads, and reads what it writes.
        for slot in &mut slots {
            (slot.flow, slot.is_decoded) = (Flow::BOTH, true);
        }
    }
    for notification in &model.notifications {
        let flow = match notification.direction {
            Direction::ToClient => Flow::WRITTEN,
            Direction::ToServer(_) => Flow::READ,
        };
        let payload = notification.payload.as_ref();
        slots.extend(Slot::new(
            "notification",
            &notification.name,
            "payload",
            payload,
            flow,
        ));
    }
    slots.extend(model.config.as_ref().map(|config| Slot {
        ty: &config.ty,
        key: "config".to_owned(),
        words: "config".to_owned(),
        flow: Flow::READ,
        is_decoded: true,
    }));
    slots
}

impl<'d> Slot<'d> {
    fn new(noun: &str, name: &Name, part: &str, ty: Option<&'d Type>, flow: Flow) -> Option<Self> {
        let word = if part == "stream" { "item" } else { part };
        Some(Self {
            ty: ty?,
            key: format!("{noun}s.{name}.{part}"),
            words: format!("{name} {word}"),
            flow,
            is_decoded: true,
        })
    }
}
