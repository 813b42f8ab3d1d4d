//! Reads a document, and the files that it refers to, into one tree.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use mcp_gen_dsl::model::Json;
use mcp_gen_dsl::{encoding, yaml};
use mcp_gen_listing::Error;
use mcp_gen_listing::json::{self, Inspect, object};

use super::identifiers::{self, join};
use super::source::OpenApi;
use super::syntax;
use crate::type_name;

/// The largest file of a document, in bytes.
pub const LARGEST_FILE: usize = yaml::LARGEST_FILE;
const MOST_BYTES: usize = 128 << 20;
const MOST_FILES: usize = 20_000;
/// Aliases make a small file large, so bytes alone are no limit.
const MOST_VALUES: usize = 5_000_000;
/// The key of the root under which the other files are put.
const FILES: &str = "x-mcp-gen-files";

/// Gets a URL. It is told whether that is at the document's origin.
type Fetch<'a> = &'a dyn Fn(&str, bool) -> Result<Vec<u8>, String>;

/// Where a document's references may lead.
pub struct Reach<'a> {
    /// In place of the document's own folder.
    pub folder: Option<&'a Path>,
    /// Any URL, and not only those at the origin of a document that was itself fetched.
    pub any_url: bool,
    pub fetch: Fetch<'a>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    File(PathBuf),
    Url(String),
}

impl Place {
    fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            // A query may hold a key.
            Self::Url(url) => url.split('?').next().unwrap_or_default().to_owned(),
        }
    }
}

pub fn is_url(location: &Path) -> bool {
    (location.to_str())
        .is_some_and(|text| text.starts_with("http://") || text.starts_with("https://"))
}

impl OpenApi {
    /// Reads the document at a path or a URL.
    pub fn read(location: &Path, reach: &Reach<'_>) -> Result<Self, Error> {
        let mut loader = Loader::new(location, reach);
        let text = loader.text(0).map_err(Error::Input)?;
        let root = loader.parse(0, &text)?;
        loader.finish(root)
    }

    /// As [`read`](Self::read), but a file that is something else, such as a design, gives none.
    pub fn detect(location: &Path, reach: &Reach<'_>) -> Result<Option<Self>, Error> {
        if is_url(location) {
            return Self::read(location, reach).map(Some);
        }
        let mut loader = Loader::new(location, reach);
        // A pipe can be read only once.
        let text = location.is_file().then(|| loader.text(0).ok()).flatten();
        let Some(text) = text.filter(|text| text.contains("openapi") || text.contains("swagger"))
        else {
            return Ok(None);
        };
        let root = loader.parse(0, &text)?;
        version(&root)
            .is_some()
            .then(|| loader.finish(root))
            .transpose()
    }
}

fn version(root: &Json) -> Option<String> {
    let version = root.get("openapi").or(root.get("swagger"))?;
    Some(super::text_of(version))
}

struct Loader<'a> {
    reach: &'a Reach<'a>,
    folder: Option<PathBuf>,
    /// The document comes first.
    places: IndexSet<Place>,
    bytes: usize,
    values: usize,
    found: OpenApi,
}

impl<'a> Loader<'a> {
    fn new(location: &Path, reach: &'a Reach<'a>) -> Self {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let url = is_url(location).then(|| location.display().to_string());
        let place = match &url {
            Some(url) => Place::Url(url.clone()),
            None if location.is_file() => Place::File(real(location)),
            None => Place::File(location.to_owned()),
        };
        let folder = reach.folder.map(real);
        Self {
            reach,
            folder: folder.or_else(|| Some(real(location).parent()?.to_owned())),
            places: IndexSet::from([place]),
            bytes: 0,
            values: 0,
            found: OpenApi::empty(url),
        }
    }

    fn is_at_origin(&self, url: &str) -> bool {
        let origin = self.found.url.as_ref().and_then(|own| join(own, "/"));
        origin.is_some() && origin == join(url, "/")
    }

    fn text(&mut self, index: usize) -> Result<String, String> {
        let place = &self.places[index];
        let bytes = match place {
            Place::Url(url) => (self.reach.fetch)(url, index == 0 || self.is_at_origin(url)),
            Place::File(path) => {
                self.found.files.push(path.clone());
                let mut bytes = Vec::new();
                File::open(path)
                    .and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes))
                    .map_or_else(|error| Err(error.to_string()), |_| Ok(bytes))
            }
        };
        let text = bytes.and_then(|bytes| {
            self.bytes += bytes.len();
            match bytes.len() > LARGEST_FILE {
                true => Err(format!("it is larger than {} MiB", LARGEST_FILE >> 20)),
                false => encoding::read_text(&*bytes).map_err(|error| error.to_string()),
            }
        });
        text.map_err(|cause| format!("cannot read `{}`: {cause}", place.name()))
    }

    fn parse(&mut self, index: usize, text: &str) -> Result<Json, Error> {
        syntax::parse(&self.places[index].name(), text, &mut self.found.notes)
    }

    fn finish(mut self, mut root: Json) -> Result<OpenApi, Error> {
        let name = self.places[0].name();
        let refusal = |cause: String| Err(Error::Input(format!("`{name}` {cause}")));
        match version(&root) {
            None => {
                return refusal(
                    "is not an OpenAPI document: it has no key `openapi` or `swagger`".to_owned(),
                );
            }
            Some(version) if version.starts_with(['2', '3']) => {}
            Some(version) => {
                let version = json::printable(&version);
                return refusal(format!(
                    "has the version `{version}`; Swagger 2.0 and OpenAPI 3 can be read"
                ));
            }
        }
        self.link(&mut root, 0);
        let mut others = Vec::new();
        while others.len() + 1 < self.places.len() {
            if self.places.len() > MOST_FILES
                || self.bytes > MOST_BYTES
                || self.values > MOST_VALUES
            {
                return refusal(format!(
                    "is too large: the limits are {MOST_FILES} files, {} MiB and {MOST_VALUES} values",
                    MOST_BYTES >> 20
                ));
            }
            let index = others.len() + 1;
            let read = self.text(index);
            let read =
                read.and_then(|text| self.parse(index, &text).map_err(|error| error.to_string()));
            others.push(match read {
                Ok(mut content) => {
                    self.link(&mut content, index);
                    object([(self.stem(index).as_str(), content)])
                }
                Err(cause) => {
                    let cause = cause
                        .lines()
                        .take(2)
                        .map(str::trim)
                        .collect::<Vec<_>>()
                        .join(" ");
                    self.found.faults.insert(self.pointer(index), cause);
                    Json::Null
                }
            });
        }
        if let Json::Object(members) = &mut root {
            members.retain(|(key, _)| key != FILES);
            members.push((FILES.to_owned(), Json::Array(others)));
        }
        Ok(OpenApi { root, ..self.found })
    }

    /// It ends the pointer to a file, so that a type is named after its file.
    fn stem(&self, index: usize) -> String {
        let name = self.places[index].name();
        type_name(
            &Path::new(&name)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy(),
        )
    }

    fn pointer(&self, index: usize) -> String {
        match index {
            0 => "#".to_owned(),
            _ => format!("#/{FILES}/{}/{}", index - 1, self.stem(index)),
        }
    }

    fn reference(&self, index: usize, fragment: &str) -> String {
        match index == 0 || fragment.is_empty() || fragment.starts_with('/') {
            true => self.pointer(index) + fragment,
            false => format!("{}/$anchor/{fragment}", self.pointer(index)),
        }
    }

    fn link(&mut self, file: &mut Json, index: usize) {
        for (anchor, pointer) in identifiers::resolve(file) {
            let [from, to] = [anchor, pointer].map(|fragment| self.reference(index, &fragment));
            self.found.anchors.entry(from).or_insert(to);
        }
        self.redirect(file, index);
    }

    /// Makes each reference in the file `from` a pointer into the one tree.
    fn redirect(&mut self, json: &mut Json, from: usize) {
        self.values += 1;
        for item in json.items_mut() {
            self.redirect(item, from);
        }
        for (key, value) in json.members_mut() {
            match (key.as_str(), &mut *value) {
                ("$ref", Json::String(reference)) => self.redirect_one(reference, from),
                ("discriminator", Json::Object(members))
                    if members.iter().any(|(key, _)| key == "propertyName") =>
                {
                    let mappings = members.iter_mut().filter(|(key, _)| key == "mapping");
                    for (_, target) in mappings.flat_map(|(_, mapping)| mapping.members_mut()) {
                        if let Json::String(target) = target
                            && (target.contains(['#', '/'])
                                || [".json", ".yaml", ".yml"]
                                    .iter()
                                    .any(|end| target.ends_with(end)))
                        {
                            self.redirect_one(target, from);
                        }
                    }
                }
                _ => self.redirect(value, from),
            }
        }
    }

    fn redirect_one(&mut self, reference: &mut String, from: usize) {
        let (file, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let index = match file {
            "" => Ok(from),
            _ => self
                .place(file, from)
                .map(|place| self.places.insert_full(place).0),
        };
        match index {
            Ok(index) => *reference = self.reference(index, fragment),
            Err(cause) => drop(
                self.found
                    .faults
                    .insert(reference.clone(), format!("`{file}` {cause}")),
            ),
        }
    }

    fn place(&self, file: &str, from: usize) -> Result<Place, String> {
        let url = match &self.places[from] {
            Place::Url(base) => join(base, file).ok_or("is not a URL")?,
            Place::File(_) if file.contains("://") => file.to_owned(),
            Place::File(base) => {
                let file = percent_encoding::percent_decode_str(file).decode_utf8_lossy();
                let path = base.with_file_name(&*file).canonicalize();
                let path = path.map_err(|error| format!("cannot be read: {error}"))?;
                return match &self.folder {
                    Some(folder) if path.starts_with(folder) && path.is_file() => {
                        Ok(Place::File(path))
                    }
                    Some(folder) if path.starts_with(folder) => Err("is not a file".to_owned()),
                    _ => Err(
                        "is outside the document's folder; `--ref-root DIR` allows that".to_owned(),
                    ),
                };
            }
        };
        if !is_url(Path::new(&url)) {
            Err("is not an HTTP URL".to_owned())
        } else if self.reach.any_url || self.is_at_origin(&url) {
            Ok(Place::Url(url))
        } else {
            Err("was not fetched; `--fetch-refs` allows that".to_owned())
        }
    }
}
