//! The key `apis` of a catalog: the APIs, and the request behind each operation.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Description {
    /// Each is an [`ApiServer`], once its settings are filled in.
    pub(super) servers: BTreeMap<String, serde_json::Value>,
    pub(super) errors: Vec<StatusError>,
    pub(super) tools: HashMap<String, Route>,
    pub(super) resources: HashMap<String, Route>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct ApiServer {
    pub(super) url: Option<Setting>,
    pub(super) auth: Vec<Credential>,
    pub(super) headers: Vec<(String, Setting)>,
    pub(super) timeout_ms: Option<u64>,
    pub(super) retries: Option<u32>,
    pub(super) reply_bytes: Option<usize>,
    pub(super) roots: Vec<PathBuf>,
}

/// A text, or where to find one.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Setting {
    Text(String),
    Variable {
        env: String,
    },
    File {
        file: PathBuf,
    },
    /// A sensitive entry of `config`.
    Secret {
        secret: String,
    },
    /// An optional entry of `config`, with the message that says that it is missing.
    Unset {
        unset: String,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) enum Credential {
    Bearer(Setting),
    Basic {
        user: Setting,
        password: Option<Setting>,
    },
    ApiKey {
        #[serde(rename = "in")]
        place: Place,
        name: String,
        value: Setting,
        #[serde(default)]
        prefix: String,
    },
    ClientCredentials(OAuthClient),
    TokenExchange(OAuthClient),
    All(Vec<Credential>),
    Hook,
    None,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct OAuthClient {
    pub(super) token_url: String,
    pub(super) client_id: Setting,
    pub(super) client_secret: Setting,
    #[serde(default)]
    pub(super) scopes: Vec<String>,
    pub(super) audience: Option<String>,
    pub(super) resource: Option<String>,
    pub(super) client_auth: Option<ClientAuth>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum ClientAuth {
    Basic,
    Body,
}

/// An entry of the design's `errors` that has a `status`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StatusError {
    pub(super) status: Vec<u16>,
    pub(super) kind: ErrorKind,
    pub(super) message: Vec<MessagePart>,
    #[cfg(feature = "links")]
    pub(super) link: Option<Box<crate::base::Link>>,
    pub(super) api: Option<String>,
    pub(super) operations: Option<Vec<String>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum ErrorKind {
    Failed,
    Invalid,
    NotFound,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub(super) enum MessagePart {
    Text(String),
    Hole { hole: String },
}

/// The request behind a tool or a resource.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Route {
    pub(super) api: String,
    pub(super) method: String,
    pub(super) path: String,
    #[serde(default)]
    pub(super) fields: Vec<Parameter>,
    #[serde(default)]
    pub(super) fixed: Vec<Parameter>,
    /// Where the undeclared keys of an open input go.
    pub(super) rest: Option<Place>,
    pub(super) body: Option<String>,
    pub(super) accept: Option<String>,
    #[serde(default)]
    pub(super) reply: Expected,
    pub(super) select: Option<String>,
    pub(super) next: Option<NextPage>,
    pub(super) poll: Option<Box<Poll>>,
}

/// How one value is sent.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Parameter {
    /// Its key in the input, unless it has a fixed `value`.
    pub(super) field: String,
    pub(super) value: Option<Box<RawValue>>,
    #[serde(rename = "in")]
    pub(super) place: Place,
    name: Option<String>,
    style: Option<Style>,
    explode: Option<bool>,
    pub(super) whole: bool,
    pub(super) file: bool,
    pub(super) filename: Option<String>,
    pub(super) filename_field: Option<String>,
    pub(super) content_type: Option<String>,
    pub(super) omit_default: bool,
}

impl Parameter {
    pub(super) fn new(place: Place, name: &str) -> Self {
        Self {
            field: name.to_owned(),
            place,
            ..Self::default()
        }
    }

    /// As the API knows it.
    pub(super) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.field)
    }

    pub(super) fn style(&self) -> Style {
        self.style.unwrap_or(match self.place {
            Place::Path | Place::Header => Style::Simple,
            _ => Style::Form,
        })
    }

    pub(super) fn explodes(&self) -> bool {
        self.explode.unwrap_or(self.style() == Style::Form)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Place {
    Path,
    #[default]
    Query,
    Header,
    Cookie,
    Body,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    Json,
}

/// What the operation's `output` is.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Expected {
    #[default]
    Auto,
    Json,
    Text,
    Bytes,
    Content,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NextPage {
    pub(super) pointer: Option<String>,
    pub(super) header: Option<String>,
    /// The input field that takes a cursor. Without one, the reply gives a link.
    pub(super) field: Option<String>,
}

/// How a request waits for the job that it starts.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Poll {
    /// This or `header` finds the job's URL in the first reply; or, with a `path`, its id.
    pub(super) pointer: Option<String>,
    pub(super) header: Option<String>,
    pub(super) path: Option<String>,
    pub(super) status: Option<String>,
    pub(super) done: Vec<String>,
    pub(super) failed: Vec<String>,
    pub(super) progress: Option<String>,
    pub(super) total: Option<Total>,
    pub(super) message: Option<String>,
    pub(super) every_ms: Option<u64>,
    pub(super) result: Option<JobResult>,
    pub(super) cancel: Option<JobCancel>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Total {
    Fixed(f64),
    Pointer(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum JobResult {
    Pointer(String),
    Path(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JobCancel {
    pub(super) method: String,
    /// Without one, it goes to the URL that is polled.
    pub(super) path: Option<String>,
}
