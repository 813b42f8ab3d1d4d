//! Reading JSON with its keys in order, and looking into it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Write};

use mcp_gen_dsl::model::{Json, Number};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};

pub fn parse(text: &str) -> serde_json::Result<Json> {
    serde_json::from_str(text).map(|Ordered(json)| json)
}

/// As [`parse`], with the comments and the last commas that editors allow.
pub fn parse_commented(text: &str) -> Result<Json, String> {
    let options = jsonc_parser::ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    };
    let parsed = jsonc_parser::parse_to_serde_value(text, &options);
    parsed
        .map(|Ordered(json)| json)
        .map_err(|error| error.to_string())
}

pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, Json)>) -> Json {
    let owned = |(key, value): (&str, Json)| (key.to_owned(), value);
    Json::Object(members.into_iter().map(owned).collect())
}

/// Lookups that treat a value of another kind as empty.
pub trait Inspect {
    fn members(&self) -> &[(String, Json)];
    fn items(&self) -> &[Json];
    fn members_at(&self, key: &str) -> &[(String, Json)];
    fn items_at(&self, key: &str) -> &[Json];
    fn text_at(&self, key: &str) -> Option<&str>;
    fn number_at(&self, key: &str) -> Option<&Number>;
    fn flag_at(&self, key: &str) -> Option<bool>;
    /// Equality as JSON Schema means it: the order of keys does not count.
    fn same(&self, other: &Json) -> bool;
    /// A text that two values share if they are the [`same`](Self::same).
    fn key(&self) -> String;
    /// The value itself, and all within it.
    fn descendants(&self) -> impl Iterator<Item = &Json>;
    fn members_mut(&mut self) -> &mut [(String, Json)];
    fn items_mut(&mut self) -> &mut [Json];
}

impl Inspect for Json {
    fn members(&self) -> &[(String, Json)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    fn items(&self) -> &[Json] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    fn members_at(&self, key: &str) -> &[(String, Json)] {
        self.get(key).map_or(&[], Inspect::members)
    }

    fn items_at(&self, key: &str) -> &[Json] {
        self.get(key).map_or(&[], Inspect::items)
    }

    fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    fn number_at(&self, key: &str) -> Option<&Number> {
        match self.get(key)? {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    fn flag_at(&self, key: &str) -> Option<bool> {
        match self.get(key)? {
            Self::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    fn same(&self, other: &Json) -> bool {
        self == other || self.key() == other.key()
    }

    fn key(&self) -> String {
        let (mut key, mut pending) = (String::new(), vec![self]);
        while let Some(json) = pending.pop() {
            let _ = match json {
                Self::Array(items) => {
                    pending.extend(items);
                    write!(key, "[{}]", items.len())
                }
                Self::Object(members) => {
                    let sorted: BTreeMap<_, _> = members.iter().map(|(k, v)| (k, v)).collect();
                    pending.extend(sorted.values());
                    write!(key, "{{{:?}}}", sorted.keys())
                }
                Self::Number(number) => match number.as_i128() {
                    Some(whole) => write!(key, "{whole},"),
                    None => write!(key, "{},", number.as_f64()),
                },
                other => write!(key, "{other:?}"),
            };
        }
        key
    }

    fn descendants(&self) -> impl Iterator<Item = &Json> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let json = pending.pop()?;
            pending.extend(json.members().iter().map(|(_, value)| value));
            pending.extend(json.items());
            Some(json)
        })
    }

    fn members_mut(&mut self) -> &mut [(String, Json)] {
        match self {
            Self::Object(members) => members,
            _ => &mut [],
        }
    }

    fn items_mut(&mut self) -> &mut [Json] {
        match self {
            Self::Array(items) => items,
            _ => &mut [],
        }
    }
}

/// Those of `some` that are not among `others`.
pub fn missing<'a>(some: &'a [Json], others: &[Json]) -> Vec<&'a Json> {
    let others: HashSet<_> = others.iter().map(Inspect::key).collect();
    let is_missing = |value: &&Json| !others.contains(&value.key());
    some.iter().filter(is_missing).collect()
}

struct Ordered(Json);

impl<'de> Deserialize<'de> for Ordered {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor).map(Self)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(i128::from(value).into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(i128::from(value).into())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Json, E> {
        let number = Number::parse(&format!("{value:?}")).map(Json::Number);
        number.ok_or_else(|| E::custom("a number is out of range"))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        let mut items = Vec::new();
        while let Some(Ordered(item)) = access.next_element()? {
            items.push(item);
        }
        Ok(Json::Array(items))
    }

    /// The last of two equal keys wins, as it does in the clients that read the same text.
    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        let mut members = indexmap::IndexMap::<String, _>::new();
        while let Some((key, Ordered(value))) = access.next_entry()? {
            members.insert(key, value);
        }
        Ok(Json::Object(members.into_iter().collect()))
    }
}

/// Another server's text, made safe for one line of a terminal.
pub fn printable(text: &str) -> String {
    let escaped = |c: char| match c.is_control() {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    text.chars().map(escaped).collect()
}
