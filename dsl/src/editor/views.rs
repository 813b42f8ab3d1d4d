//! The format of a tool's `ui`.

use schemars::JsonSchema;

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum FileOrUi {
    File(String),
    Ui(Ui),
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Ui {
    /// An HTML file, relative to this one, that a host shows with the tool's result.
    pub file: Option<String>,
    /// Who may call the tool: the `model`, an `app`, or by default both.
    #[schemars(extend("items" = {"enum": ["model", "app"]}))]
    pub visibility: Option<Vec<String>>,
    /// The origins that the view may reach; by default none.
    pub csp: Option<Csp>,
    /// What the view asks the browser for.
    #[schemars(extend("items" = {"enum": ["camera", "microphone", "geolocation", "clipboardWrite"]}))]
    pub permissions: Option<Vec<String>>,
    /// A fixed origin for the view, in the form that the host asks for.
    pub domain: Option<String>,
    /// Whether the host should draw a border and a background.
    pub prefers_border: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase", deny_unknown_fields)]
pub struct Csp {
    /// Origins for `fetch` and WebSockets.
    pub connect_domains: Option<Vec<String>>,
    /// Origins of scripts, styles, pictures, fonts and media.
    pub resource_domains: Option<Vec<String>>,
    /// Origins of frames inside the view.
    pub frame_domains: Option<Vec<String>>,
    /// Origins that a `<base>` may name.
    pub base_uri_domains: Option<Vec<String>>,
}
