//! Finds each setting among the flags, the variables and the files, and checks it.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

use crate::base::ServerError;
use crate::server::registry::damaged;
use crate::value::{
    DEFAULT_NESTING, Field, Kind, Member, Node, Repairs, Shape, Violation, check_texts, from_texts,
};

/// A design's settings, with what has been given for them.
pub(crate) trait Sources: Send + Sync {
    fn shape(&self) -> &'static Shape;
    /// Their part of `--help`.
    fn help(&self) -> String;
    /// Gives nothing if there is no such setting.
    fn give(&mut self, name: &str, text: String) -> Option<()>;
    /// The values so far of a setting's flag, and whether the flag may stand with none.
    fn flag(&mut self, flag: &str) -> Option<(&mut Vec<OsString>, bool)>;
    /// Why there is no such flag, if it has the name of a secret.
    fn refusal(&self, flag: &str) -> Option<String>;
    /// All values, or a line for each that is missing or wrong. No message repeats a value.
    fn read(&self) -> Result<Node<'static>, String>;
    /// One of the `values` that were read.
    fn text(&self, values: &Node<'_>, name: &str) -> Option<ConfigText>;
}

/// A setting, as a request would send it.
pub(crate) enum ConfigText {
    Plain(String),
    Secret(String),
    /// With the message that says so.
    Unset(String),
}

pub(crate) struct Declarations {
    shape: &'static Shape,
    settings: Vec<Setting>,
}

struct Setting {
    field: &'static Field,
    flag: String,
    variable: String,
    /// Only a secret has one, and then its flag too names a file.
    file_variable: Option<String>,
    help: String,
    from_flags: Vec<OsString>,
    from_program: Option<String>,
}

impl Declarations {
    /// From the key `config` of a catalog.
    pub(crate) fn new(listed: &Node<'_>, shape: &'static Shape) -> Result<Self, ServerError> {
        let setting = |field: &'static Field| {
            let mut entries = listed.items().iter();
            let entry = entries.find(|entry| entry.text("name") == Some(field.name))?;
            let text = |key| entry.text(key).map(str::to_owned);
            Some(Setting {
                field,
                flag: text("flag")?,
                variable: text("variable")?,
                file_variable: text("fileVariable"),
                help: text("help")?,
                from_flags: Vec::new(),
                from_program: None,
            })
        };
        let settings: Option<_> = shape.fields().iter().map(setting).collect();
        let settings = settings.ok_or_else(|| damaged("lacks a setting"))?;
        Ok(Self { shape, settings })
    }
}

impl Sources for Declarations {
    fn shape(&self) -> &'static Shape {
        self.shape
    }

    fn help(&self) -> String {
        let paragraphs = self
            .settings
            .iter()
            .flat_map(|one| [one.help.as_str(), "\n"]);
        String::from_iter(["\nSettings:\n"].into_iter().chain(paragraphs))
    }

    fn give(&mut self, name: &str, text: String) -> Option<()> {
        let setting = (self.settings.iter_mut()).find(|one| one.field.name == name)?;
        setting.from_program = Some(text);
        Some(())
    }

    fn flag(&mut self, flag: &str) -> Option<(&mut Vec<OsString>, bool)> {
        let setting = (self.settings.iter_mut()).find(|one| one.flag == format!("--{flag}"))?;
        let is_switch = !setting.is_secret() && matches!(setting.field.shape.base(), Kind::Boolean);
        Some((&mut setting.from_flags, is_switch))
    }

    fn refusal(&self, flag: &str) -> Option<String> {
        let mut secrets = self.settings.iter().filter(|one| one.is_secret());
        let secret = secrets.find(|one| one.flag == format!("--{flag}-file"))?;
        let (name, remedy) = (secret.field.name, secret.remedy());
        Some(format!(
            "the setting `{name}` is a secret, and other users can read a command line: {remedy}"
        ))
    }

    fn read(&self) -> Result<Node<'static>, String> {
        let (mut members, mut faults) = (Vec::new(), Vec::new());
        for setting in &self.settings {
            match setting.read() {
                Ok(Node::Object(member)) => members.extend(member),
                Ok(_) => {}
                Err(fault) => faults.push(fault),
            }
        }
        match faults.is_empty() {
            true => Ok(Node::Object(members)),
            false => Err(faults.join("\n       ")),
        }
    }

    fn text(&self, values: &Node<'_>, name: &str) -> Option<ConfigText> {
        let setting = self.settings.iter().find(|one| one.field.name == name)?;
        Some(
            match values.given(name).map(|value| value.plain().to_text()) {
                Some(text) if setting.is_secret() => ConfigText::Secret(text.into_owned()),
                Some(text) => ConfigText::Plain(text.into_owned()),
                None => ConfigText::Unset(setting.missing()),
            },
        )
    }
}

impl Setting {
    fn is_secret(&self) -> bool {
        self.file_variable.is_some()
    }

    fn missing(&self) -> String {
        format!(
            "the setting `{}` is missing: {}",
            self.field.name,
            self.remedy()
        )
    }

    fn remedy(&self) -> String {
        let (flag, variable) = (&self.flag, &self.variable);
        match &self.file_variable {
            Some(file) => format!("set {variable}, or name a file with {flag} or {file}"),
            None => format!("give {flag}, or set {variable}"),
        }
    }

    /// An object with this setting alone, or with nothing if it is optional and not set.
    fn read(&self) -> Result<Node<'static>, String> {
        let name = self.field.name;
        let (source, texts) = match self.find() {
            Ok(Some(found)) => found,
            Ok(None) if self.field.required => return Err(self.missing()),
            Ok(None) => ("its default", Vec::new()),
            Err(fault) => return Err(format!("cannot read the setting `{name}`: {fault}")),
        };
        let value = self.value(texts, source == self.flag);
        let mut object = Node::Object(Vec::from_iter(value.map(|one| Member::new(name, one))));
        let shape = Shape::object(std::slice::from_ref(self.field));
        let violations = match check_texts(&shape, &mut object, Repairs::Strict) {
            Ok(()) => return Ok(object),
            Err(violations) => violations.0,
        };
        let faults = violations.iter().map(|Violation { path, message, .. }| {
            let inside = path.get(1 + name.len()..).unwrap_or_default();
            // Whoever types a flag does not think of it as a string.
            format!("{inside} {}", message.trim_end_matches(", not a string"))
                .trim_start()
                .to_owned()
        });
        let faults = faults.collect::<Vec<_>>().join("; ");
        Err(format!("the setting `{name}`, from {source}: {faults}"))
    }

    /// The strongest source that has it, and the texts there.
    fn find(&self) -> Result<Option<(&str, Vec<String>)>, String> {
        if let Some(path) = self.from_flags.last().filter(|_| self.is_secret()) {
            return Ok(Some((&self.flag, vec![read_file(path.as_ref())?])));
        }
        if !self.from_flags.is_empty() {
            let texts = (self.from_flags.iter()).map(|value| utf8(value.clone(), &self.flag));
            return Ok(Some((&self.flag, texts.collect::<Result<_, _>>()?)));
        }
        if let Some(text) = &self.from_program {
            return Ok(Some(("the program", vec![text.clone()])));
        }
        let file = match &self.file_variable {
            Some(name) => variable(name)?.map(|path| (name, path)),
            None => None,
        };
        match (variable(&self.variable)?, file) {
            (Some(_), Some((name, _))) => Err(format!("both {} and {name} are set", self.variable)),
            (Some(text), None) => Ok(Some((&self.variable, vec![text]))),
            (None, Some((name, path))) => Ok(Some((name, vec![read_file(path.as_ref())?]))),
            (None, None) => Ok(None),
        }
    }

    /// A repeated flag gives a list its items, and anything else its last value. A variable lists items with commas.
    fn value(&self, mut texts: Vec<String>, is_flag: bool) -> Option<Node<'static>> {
        let last = texts.last()?;
        let is_json = texts.len() == 1
            && Node::parse(last, DEFAULT_NESTING).is_ok_and(|json| matches!(json, Node::Array(_)));
        Some(match self.field.shape.base() {
            Kind::Array(_) if is_json => Node::String(texts.pop()?.into()),
            Kind::Array(item) if is_flag && !self.is_secret() => {
                Node::Array(texts.into_iter().map(|text| scalar(item, text)).collect())
            }
            Kind::Array(item) => {
                let items = last
                    .split(',')
                    .map(str::trim)
                    .filter(|item| !item.is_empty());
                Node::Array(items.map(|text| scalar(item, text.to_owned())).collect())
            }
            _ => scalar(&self.field.shape, texts.pop()?),
        })
    }
}

/// The checker reads numbers and JSON from text, but not the words that shells have for a boolean.
fn scalar(shape: &Shape, text: String) -> Node<'static> {
    match (shape.base(), text.trim().to_ascii_lowercase().as_str()) {
        (Kind::Boolean, "1" | "on" | "true" | "yes") => Node::Bool(true),
        (Kind::Boolean, "0" | "false" | "no" | "off") => Node::Bool(false),
        _ => from_texts(shape, vec![text]),
    }
}

/// An empty one counts as unset: that is what a blank in a host's form or a script gives.
fn variable(name: &str) -> Result<Option<String>, String> {
    let text = utf8(env::var_os(name).unwrap_or_default(), name)?;
    let text = text.trim_end_matches(['\r', '\n']);
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

fn utf8(value: OsString, source: &str) -> Result<String, String> {
    (value.into_string()).map_err(|_| format!("{source} is not UTF-8"))
}

/// The path is left out of messages, since people put the secret itself there by mistake.
fn read_file(path: &Path) -> Result<String, String> {
    let text = fs::read_to_string(path).map_err(|error| format!("its file: {error}"))?;
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Err("its file is empty".to_owned()),
        text => Ok(text.replace("\r\n", "\n")),
    }
}
