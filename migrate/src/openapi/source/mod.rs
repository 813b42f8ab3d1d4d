//! A document that has been read, and the way along its references.

mod family;

use std::collections::HashMap;
use std::path::PathBuf;

use mcp_gen_dsl::model::Json;
use mcp_gen_listing::json::Inspect;
use mcp_gen_listing::schema::Document;

pub(super) use self::family::Family;
use super::identifiers::step;

const LONGEST_CHAIN: usize = 64;

/// A Swagger 2.0 or OpenAPI 3 document, with all the files that it refers to.
pub struct OpenApi {
    pub(super) root: Json,
    /// Where it was fetched from.
    pub(super) url: Option<String>,
    pub(super) files: Vec<PathBuf>,
    /// Why a reference, or any that starts so, leads nowhere.
    pub(super) faults: HashMap<String, String>,
    /// The pointer for each reference to an anchor of another file.
    pub(super) anchors: HashMap<String, String>,
    pub(super) notes: Vec<String>,
}

impl OpenApi {
    pub(super) fn empty(url: Option<String>) -> Self {
        Self {
            root: Json::Null,
            url,
            files: Vec::new(),
            faults: HashMap::new(),
            anchors: HashMap::new(),
            notes: Vec::new(),
        }
    }

    /// Every local file that was read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(super) fn with_source<T>(&self, work: impl FnOnce(Source<'_>) -> T) -> T {
        let source = Source {
            api: self,
            document: &Document::new(&self.root),
            family: &Family::default(),
        };
        let family = &Family::of(source);
        work(Source { family, ..source })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) api: &'a OpenApi,
    pub(super) document: &'a Document<'a>,
    pub(super) family: &'a Family,
}

impl<'a> Source<'a> {
    pub(super) fn root(self) -> &'a Json {
        &self.api.root
    }

    pub(super) fn is_swagger(self) -> bool {
        self.root().get("openapi").is_none()
    }

    /// A reference to the schema that has this name.
    pub(super) fn reference(self, name: &str) -> String {
        format!("{}/{}", self.schemas_pointer(), step(name))
    }

    fn schemas_pointer(self) -> &'static str {
        match self.is_swagger() {
            true => "#/definitions",
            false => "#/components/schemas",
        }
    }

    pub(super) fn target(self, reference: &str) -> Result<&'a Json, String> {
        let pointer = self
            .api
            .anchors
            .get(reference)
            .map_or(reference, String::as_str);
        self.document.resolve(pointer).ok_or_else(|| {
            let file = reference.split('/').take(4).collect::<Vec<_>>().join("/");
            let fault = self
                .api
                .faults
                .get(reference)
                .or(self.api.faults.get(&file));
            (fault.cloned()).unwrap_or_else(|| format!("nothing is at `{reference}`"))
        })
    }

    /// `json`, or what its references end at.
    pub(super) fn follow<'j>(self, start: &'j Json) -> Result<&'j Json, String>
    where
        'a: 'j,
    {
        let mut json = start;
        for _ in 0..=LONGEST_CHAIN {
            match json.text_at("$ref") {
                Some(reference) => json = self.target(reference)?,
                None => return Ok(json),
            }
        }
        Err(format!(
            "`{}` starts a cycle of references, or a chain of more than {LONGEST_CHAIN}",
            start.text_at("$ref").unwrap_or_default()
        ))
    }
}
