//! The settings that a server reads when it starts.

use super::{Field, Name, Type};

/// The section `config`. It has at least one setting.
#[derive(Clone, Debug)]
pub struct Config {
    /// A struct with one field for each setting.
    pub ty: Type,
    /// In the order of those fields. No two share a flag or a variable.
    pub entries: Vec<ConfigEntry>,
}

/// One setting, as whoever starts the server sees it.
#[derive(Clone, Debug)]
pub struct ConfigEntry {
    pub name: Name,
    /// Such as `GARDEN_PLOT_SIZE`.
    pub variable: String,
    /// Such as `--plot-size`. That of a secret, such as `--token-file`, takes the path of a file.
    pub flag: String,
    pub description: Option<String>,
    /// As one would type it. A secret has none.
    pub default: Option<String>,
    /// Whether any part of it is `sensitive`.
    pub is_secret: bool,
    pub is_required: bool,
}

impl ConfigEntry {
    /// For a secret, the variable that names a file which holds it.
    pub fn file_variable(&self) -> Option<String> {
        self.is_secret.then(|| format!("{}_FILE", self.variable))
    }
}

impl super::Model {
    /// The entries of `config`.
    pub fn settings(&self) -> &[ConfigEntry] {
        self.config.as_ref().map_or(&[], |config| &config.entries)
    }

    /// The field behind each of the [`settings`](Self::settings).
    pub fn setting_fields(&self) -> &[Field] {
        (self.config.as_ref()).map_or(&[], |config| self.fields(&config.ty))
    }
}
