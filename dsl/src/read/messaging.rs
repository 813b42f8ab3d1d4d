//! `prompts` and `notifications`.

use super::Reader;
use super::keys::{EMBEDDED_RESOURCE, MEDIA, MESSAGE, NOTIFICATION, PROMPT};
use super::values::name_of;
use crate::model::{Direction, EmbeddedFile, Message, MessageContent, Notification, Prompt, Role};
use crate::yaml::{Entry, Node};

impl Reader<'_> {
    pub(super) fn prompt(&mut self, entry: &Entry) -> Option<Prompt> {
        let keys = self.keys(&entry.value, entry.key.span, &PROMPT);
        let dynamic = self.optional(&keys, "dynamic", Self::boolean);
        if dynamic == Some(false) {
            self.conflict(
                &keys,
                "call",
                "dynamic",
                "a `call` makes a prompt dynamic; remove `dynamic`",
            );
        }
        let is_dynamic = keys.has("call") || dynamic.unwrap_or(keys.has("dynamic"));
        let is_empty = |node: &Node| node.is_null() || node.as_list().is_some_and(<[_]>::is_empty);
        if !is_dynamic && keys.get("messages").is_none_or(is_empty) {
            let help =
                "add `messages: [{role: user, text: …}]`, or `dynamic: true` to build them in Rust";
            self.missing(&keys, "messages", help);
        }
        Some(Prompt {
            name: name_of(entry),
            presentation: self.presentation(&keys),
            scopes: self.scopes(&keys),
            arguments: self.optional(&keys, "arguments", Self::shape),
            messages: self.list(keys.get("messages"), Self::message),
            handler: Some(self.handler(&keys)).filter(|_| is_dynamic),
        })
    }

    fn message(&mut self, node: &Node) -> Option<Message> {
        let keys = self.keys(node, node.span, &MESSAGE);
        let role = self.required(&keys, ("role", "user"), Self::role);
        let Some(form) = self.only_one(&keys, &["text", "image", "audio", "resource"]) else {
            self.missing(
                &keys,
                "content",
                "add `text`, `image`, `audio` or `resource`",
            );
            return None;
        };
        let node = keys.get(form)?;
        let content = match form {
            "text" => MessageContent::Text(self.template(node)?),
            "image" => {
                let (file, mime_type) = self.media(node, "image/png")?;
                MessageContent::Image { file, mime_type }
            }
            "audio" => {
                let (file, mime_type) = self.media(node, "audio/wav")?;
                MessageContent::Audio { file, mime_type }
            }
            _ => self.embedded_resource(node)?,
        };
        let role = role.unwrap_or(Role::User);
        Some(Message { role, content })
    }

    fn role(&mut self, node: &Node) -> Option<Role> {
        if node.text() == Some("system") {
            let help = "MCP has only `user` and `assistant`: use `user`, \
                        or move the text to the design's `instructions`";
            return self.bad_value(node, "a role", help);
        }
        self.choice(
            node,
            &[("user", Role::User), ("assistant", Role::Assistant)],
        )
    }

    fn media(&mut self, node: &Node, example: &str) -> Option<(EmbeddedFile, String)> {
        let keys = self.keys(node, node.span, &MEDIA);
        let file = self.required(&keys, ("file", "PATH"), Self::embedded_file)?;
        let mime_type = self.mime_type(&keys, Some(&file));
        if mime_type.is_none() && !keys.has("mimeType") {
            let help =
                format!("the file's extension is not known; add one such as `mimeType: {example}`");
            self.missing(&keys, "`mimeType`", &help);
        }
        Some((file, mime_type?))
    }

    fn embedded_resource(&mut self, node: &Node) -> Option<MessageContent> {
        let keys = self.keys(node, node.span, &EMBEDDED_RESOURCE);
        let uri = self.required(&keys, ("uri", "notes://all"), Self::template);
        let text = self.required(&keys, ("text", "…"), Self::template);
        Some(MessageContent::Resource {
            mime_type: self.mime_type(&keys, None),
            uri: uri?,
            text: text?,
        })
    }

    pub(super) fn notification(&mut self, entry: &Entry, server: &str) -> Option<Notification> {
        let keys = self.keys(&entry.value, entry.key.span, &NOTIFICATION);
        let to_server = self.optional(&keys, "direction", |reader, node| {
            reader.choice(node, &[("toClient", false), ("toServer", true)])
        });
        let direction = if to_server.unwrap_or(keys.has("direction")) {
            Direction::ToServer(self.handler(&keys))
        } else {
            for key in ["call", "blocking"] {
                self.misplaced(&keys, key, "on a notification with `direction: toServer`");
            }
            Direction::ToClient
        };
        let name = name_of(entry);
        let method = self.optional(&keys, "method", Self::text);
        Some(Notification {
            description: self.optional(&keys, "description", Self::prose),
            method: method
                .unwrap_or_else(|| name.span.with(format!("notifications/{server}/{name}"))),
            payload: self.optional(&keys, "payload", Self::shape),
            direction,
            name,
        })
    }
}
