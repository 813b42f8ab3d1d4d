//! Files that a design names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Reader;
use super::keys::Keys;
use crate::diagnostic::{Code, Fix};
use crate::encoding;
use crate::model::EmbeddedFile;
use crate::source::{Span, Spanned};
use crate::suggest::nearest;
use crate::yaml::{self, LARGEST_FILE, Node};

impl Reader<'_> {
    /// A path, relative to the file in which it is written.
    pub(super) fn path(&mut self, node: &Node) -> Option<Spanned<PathBuf>> {
        let written = self.text(node)?;
        let folder = self.sources.file(node.span.file)?.path().parent();
        let path = folder.unwrap_or(Path::new("")).join(&written.value);
        if Path::new(&written.value).has_root() {
            self.absolute_path = Some(path.clone());
        }
        Some(node.span.with(path))
    }

    pub(super) fn read_file(&mut self, path: &Spanned<PathBuf>) -> Option<Vec<u8>> {
        // A pipe or a device could keep the generator waiting for ever.
        let read = path
            .metadata()
            .and_then(|metadata| match metadata.is_file() {
                true => yaml::read_limited(path),
                false => Err(std::io::Error::other("it is not a file")),
            });
        let shown = path.display();
        let error = match read {
            Ok(bytes) if bytes.len() <= LARGEST_FILE => return Some(bytes),
            Ok(_) => {
                let limit = LARGEST_FILE >> 20;
                Code::LimitExceeded.error(format!("`{shown}` is larger than {limit} MiB"))
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                let near = self.can_search_names().then(|| neighbour(path)).flatten();
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let written = self.sources.text(path.span).rfind(&*name);
                let fix = written.zip(near.as_ref()).map(|(offset, near)| {
                    let start = path.span.range().start + offset;
                    Fix::write(Span::new(path.span.file, start..start + name.len()), near)
                });
                let help = near.map_or_else(
                    || {
                        "a path starts from the folder of the file that holds it; separate with `/`"
                            .into()
                    },
                    |near| format!("did you mean `{near}`?"),
                );
                Code::MissingFile
                    .error(format!("there is no file `{shown}`"))
                    .help(help)
                    .fixes(fix)
            }
            Err(error) => Code::UnreadableFile.error(format!("cannot read `{shown}`: {error}")),
        };
        self.fail(error.at(path.span, ""))
    }

    pub(super) fn embedded_file(&mut self, node: &Node) -> Option<EmbeddedFile> {
        let path = self.path(node)?;
        self.embed(path)
    }

    /// With `\n` line ends and no byte order mark, so that every checkout generates the same code.
    pub(super) fn embedded_text(&mut self, path: &Spanned<PathBuf>) -> Option<String> {
        let file = self.embed(path.clone())?;
        let (text, is_malformed) = encoding::decode(&file.bytes);
        if is_malformed || text.contains('\0') {
            let error = Code::BadEncoding.error(format!("`{}` is not UTF-8 text", path.display()));
            return self.fail(error.at(path.span, "").help("save it as UTF-8"));
        }
        Some(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub(super) fn embed(&mut self, path: Spanned<PathBuf>) -> Option<EmbeddedFile> {
        let bytes = match self.embedded.get(&path.value) {
            Some(bytes) => Arc::clone(bytes),
            None => self.read_file(&path)?.into(),
        };
        self.embedded.insert(path.value.clone(), Arc::clone(&bytes));
        Some(EmbeddedFile { path, bytes })
    }

    /// `mimeType` as written, or as the extension of `file` suggests.
    pub(super) fn mime_type(&mut self, keys: &Keys, file: Option<&EmbeddedFile>) -> Option<String> {
        let Some(node) = keys.get("mimeType") else {
            return mime_type_of(&file?.path).map(str::to_owned);
        };
        let valid = |text: &str| text.contains('/') && !text.contains(char::is_control);
        let expected = (
            "a MIME type",
            "write one such as `text/plain` or `image/png`",
        );
        Some(self.text_that(node, valid, expected)?.value)
    }
}

/// A file beside `path` with nearly its name.
fn neighbour(path: &Path) -> Option<String> {
    let folder = Path::new(".").join(path.parent()?);
    let names: Vec<String> = (folder.read_dir().ok()?.flatten())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    nearest(
        path.file_name()?.to_str()?,
        names.iter().map(String::as_str),
    )
    .map(str::to_owned)
}

pub(super) fn mime_type_of(path: &Path) -> Option<&'static str> {
    Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
        "txt" => "text/plain",
        "md" | "markdown" => "text/markdown",
        "html" | "htm" => "text/html",
        "css" => "text/css",
        "csv" => "text/csv",
        "js" | "mjs" => "text/javascript",
        "json" => "application/json",
        "yaml" | "yml" => "application/yaml",
        "toml" => "application/toml",
        "xml" => "application/xml",
        "pdf" => "application/pdf",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        "wav" => "audio/wav",
        "mp3" => "audio/mpeg",
        "ogg" => "audio/ogg",
        "flac" => "audio/flac",
        "m4a" => "audio/mp4",
        _ => return None,
    })
}
