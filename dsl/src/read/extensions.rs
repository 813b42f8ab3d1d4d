//! The resources that views and skills add to a design's own.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Reader;
use super::keys::Keys;
use crate::diagnostic::Code;
use crate::model::{
    Content, EmbeddedFile, Extension, Model, Name, Presentation, Resource, UriPart, UriTemplate,
};

impl Reader<'_> {
    /// Once the tools are read, and with them their views.
    pub(super) fn add_extensions(&mut self, model: &mut Model, files: &[&Keys]) {
        let (skills, of_skills) = self.skills(files);
        model.skills = skills;
        model.resources.append(&mut self.views);
        model.resources.extend(of_skills);
        let mut places = HashMap::new();
        for Resource { name, .. } in &model.resources {
            if let Some(first) = places.insert(name.as_str(), name.span) {
                let error = Code::DuplicateName
                    .error(format!("two resources have the name `{name}`"))
                    .at(name.span, "this adds one")
                    .at(first, "the other is here");
                self.report(error.help("rename the other"));
            }
        }
    }
}

impl Extension {
    pub(super) fn resource(self, name: Name, uri: &str, file: EmbeddedFile) -> Resource {
        Resource {
            uri: UriTemplate {
                source: uri.to_owned(),
                parts: vec![UriPart::Literal(uri.to_owned())],
                span: name.span,
            },
            name,
            presentation: Presentation::default(),
            mime_type: None,
            scopes: Vec::new(),
            cache: None,
            content: Content::File(file),
            extension: Some(self),
        }
    }
}

/// Spelled as the server normalises a URI.
pub(super) fn uri_segment(text: &str) -> String {
    const ESCAPED: &AsciiSet = &(NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~'));
    utf8_percent_encode(text, ESCAPED).to_string()
}
