//! What people type from other languages, and what to write in its place.

use super::Reader;
use super::keys::Place;
use crate::diagnostic::{Code, Diagnostic};
use crate::suggest::nearest;
use crate::yaml::{Entry, Node};

/// Other names for a key. One applies where that key is allowed.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("fields", &["properties", "props", "struct"]),
    (
        "input",
        &[
            "inputschema",
            "parameters",
            "params",
            "arguments",
            "args",
            "inputs",
        ],
    ),
    (
        "output",
        &["outputschema", "returns", "result", "response", "outputs"],
    ),
    (
        "params",
        &["parameters", "arguments", "args", "input", "variables"],
    ),
    ("arguments", &["parameters", "params", "args", "input"]),
    (
        "payload",
        &["parameters", "params", "input", "fields", "data"],
    ),
    (
        "description",
        &["desc", "doc", "docs", "summary", "message"],
    ),
    ("readOnly", &["readonlyhint"]),
    ("destructive", &["destructivehint"]),
    ("idempotent", &["idempotenthint"]),
    ("openWorld", &["openworldhint"]),
    ("uri", &["uritemplate", "url", "template"]),
    ("mimeType", &["mime", "contenttype"]),
    ("text", &["content"]),
    ("file", &["path"]),
    ("call", &["handler", "code", "run"]),
    ("oneOf", &["anyof", "union", "variants"]),
    ("tag", &["discriminator"]),
    ("minimum", &["min", "ge", "gte"]),
    ("maximum", &["max", "le", "lte"]),
    ("exclusiveMinimum", &["gt"]),
    ("exclusiveMaximum", &["lt"]),
    ("pattern", &["regex", "regexp"]),
    ("uniqueItems", &["unique"]),
    ("sensitive", &["secret"]),
    ("header", &["xmcpheader"]),
    ("types", &["definitions", "$defs", "schemas", "components"]),
    ("resources", &["resourcetemplates"]),
    ("include", &["import", "imports"]),
    ("apis", &["api", "servers"]),
    ("url", &["baseurl", "base", "host", "server"]),
    ("auth", &["security", "credentials", "authentication"]),
    ("bearer", &["token"]),
    ("clientCredentials", &["oauth", "oauth2"]),
    ("user", &["username"]),
    ("request", &["route", "endpoint", "http"]),
    ("route", &["path", "url", "method"]),
    ("status", &["statuscode", "code"]),
    ("as", &["rename", "alias", "wirename"]),
    ("style", &["collectionformat"]),
];

impl Reader<'_> {
    /// The error, and the key that was meant.
    pub(super) fn unknown_key(
        &self,
        map: &Node,
        entry: &Entry,
        place: &Place,
    ) -> (Diagnostic, Option<&'static str>) {
        let name = entry.name();
        let error = Code::UnknownKey
            .error(format!("unknown key `{name}` in {}", place.noun))
            .at(entry.key.span, "");
        let near = || nearest(name, place.keys());
        if let Some(odd) = name.chars().find(|c| is_invisible(*c)) {
            let help = format!("it holds the invisible character U+{:04X}", u32::from(odd));
            (error.help(help).replace(name, near()), near())
        } else if let Some((meant, help)) = key(name, place) {
            // Other advice asks for more than a new key.
            let renamed = meant.filter(|key| help == format!("write `{key}`"));
            (error.help(help).replace(name, renamed), meant)
        } else if entry.value.plain() == Some("") && self.sources.text(map.span).starts_with('{') {
            let help = "between braces a comma ends a value, so text with a comma needs quotes; \
                        a colon needs a space after it";
            (error.help(help), near())
        } else {
            let keys = place.keys().filter(|key| *key != "$schema");
            (error.suggest(name, keys), near())
        }
    }
}

/// For a key of another language: the key that was meant, if there is one, and advice.
fn key(name: &str, place: &Place) -> Option<(Option<&'static str>, String)> {
    let folded = name.replace(['_', '-'], "").to_lowercase();
    let takes = |key: &str| place.takes(key);
    let synonym = SYNONYMS
        .iter()
        .find(|(key, others)| takes(key) && others.contains(&folded.as_str()));
    if let Some((key, _)) = synonym {
        let help = if folded.ends_with("schema") {
            format!("write `{key}`, with a field map such as `{key}: {{id: u64, note?: string}}`")
        } else {
            format!("write `{key}`")
        };
        return Some((Some(key), help));
    }
    let (meant, help) = match folded.as_str() {
        "required" | "optional" if takes("fields") => (
            None,
            "a field is required unless its name ends in `?` or it has a `default`",
        ),
        "additionalproperties" if takes("open") => (
            None,
            "a struct refuses unknown keys unless it has `open: true`; for a map, write `map<T>`",
        ),
        "$ref" if takes("type") => (Some("type"), "write `type: Name`, with a name from `types`"),
        "allof" | "not" | "if" | "patternproperties" | "prefixitems" if takes("schema") => {
            (Some("schema"), "put JSON Schema under `schema:`")
        }
        "annotations" if takes("readOnly") => (
            None,
            "write `readOnly`, `destructive`, `idempotent` and `openWorld` on the tool itself",
        ),
        "name" if takes("description") && !takes("name") => (
            None,
            "an entry's name is its key; `title` is a name for people",
        ),
        "headers" | "query" | "params" if takes("route") => (
            None,
            "a field goes where its `in` says; for a constant, write `fixed: {header: {Name: value}}`",
        ),
        "port" | "host" | "address" if place.noun == super::keys::HTTP.noun => (
            None,
            "the address is given when the server starts: `--http 127.0.0.1:8080`",
        ),
        _ if place.noun == super::keys::INCLUDED.noun && super::keys::DESIGN.takes(name) => {
            (None, "move it to the main design")
        }
        _ => return None,
    };
    Some((meant, help.to_owned()))
}

/// Characters that come along when text is pasted from a page.
pub(super) fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{a0}' | '\u{2000}'..='\u{200f}' | '\u{202f}' | '\u{3000}' | '\u{feff}'
    )
}

/// Advice for a type expression of another language. `is_known` tells the names that need no change.
pub(super) fn type_expression(text: &str, is_known: &dyn Fn(&str) -> bool) -> Option<String> {
    let optional = (text.strip_suffix('?'))
        .or_else(|| generic(text, &["Option", "option", "Optional", "optional"]));
    if let Some(inner) = optional {
        let inner = respell(inner, is_known).unwrap_or_else(|| inner.to_owned());
        return Some(format!(
            "put `?` after the field's name, as in `name?: {inner}`; \
             to allow `null`, add `nullable: true`"
        ));
    }
    let advice = match text {
        "object" | "dict" | "Object" => "give it `fields:`, or write `map<any>` for any object",
        "array" | "list" | "Vec" => "say what it holds, as in `array<string>`",
        "map" => "say what it holds, as in `map<string>`",
        "text" | "content" => "that is only for an `output`; write `string`",
        "null" | "None" | "void" | "()" => "to allow `null`, add `nullable: true` to another type",
        "i128" | "u128" => "JSON clients cannot hold 128 bits; write `string` or `decimal`",
        "email" | "uri" | "hostname" | "ipv4" | "ipv6" => {
            return Some(format!("write `{{type: string, format: {text}}}`"));
        }
        _ if text.contains('|') => {
            "write `oneOf: [A, B]` for types, `enum: [a, b]` for values, or `nullable: true`"
        }
        _ => {
            return match respell(text, is_known) {
                Some(spelling) => Some(format!("write `{spelling}`")),
                None => (text.contains("::"))
                    .then(|| format!("for an existing Rust type, write `{{rust: {text}}}`")),
            };
        }
    };
    Some(advice.to_owned())
}

pub(super) fn respell(text: &str, is_known: &dyn Fn(&str) -> bool) -> Option<String> {
    const LISTS: &[&str] = &[
        "array", "Array", "Vec", "vec", "List", "list", "HashSet", "Set", "set",
    ];
    const MAPS: &[&str] = &[
        "map", "Map", "HashMap", "BTreeMap", "Record", "Dict", "dict",
    ];
    let text = text.trim();
    if is_known(text) {
        return Some(text.to_owned());
    }
    let bracketed = || text.strip_prefix('[')?.strip_suffix(']');
    let item = (text.strip_suffix("[]").or_else(|| text.strip_prefix("[]")))
        .or_else(bracketed)
        .or_else(|| generic(text, LISTS));
    if let Some(item) = item {
        return Some(format!("array<{}>", respell(item, is_known)?));
    }
    if let Some(inside) = generic(text, MAPS) {
        let value = inside.split_once(',').map_or(inside, |(_, value)| value);
        return Some(format!("map<{}>", respell(value, is_known)?));
    }
    if let Some(inner) = generic(text, &["Box", "Arc", "Rc"]) {
        return respell(inner, is_known);
    }
    let name = match text.to_lowercase().as_str() {
        "string" | "str" | "&str" | "char" => "string",
        "integer" | "int" | "long" | "int64" | "isize" => "integer",
        "int32" => "i32",
        "uint32" => "u32",
        "uint" | "uint64" => "u64",
        "boolean" | "bool" => "boolean",
        "number" | "float" | "double" | "float64" => "number",
        "datetime" | "date-time" | "date_time" | "timestamp" => "datetime",
        "any" | "json" | "value" | "unknown" | "serde_json::value" => "any",
        "bytes" | "binary" | "blob" | "base64" => "bytes",
        _ => return None,
    };
    Some(name.to_owned())
}

/// The inside of `Head<…>` or `Head[…]`.
fn generic<'a>(text: &'a str, heads: &[&str]) -> Option<&'a str> {
    let (head, rest) = text.split_once(['<', '['])?;
    rest.strip_suffix(['>', ']'])
        .filter(|_| heads.contains(&head.trim()))
}
