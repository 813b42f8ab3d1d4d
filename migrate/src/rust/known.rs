//! The types of the standard library, and of common crates, whose JSON is known.

use super::ty::{ANY, SHARED_BYTES, STRING, Ty};

/// Types that have the same name in Rust and in a design.
const NUMBERS: [&str; 11] = [
    "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "usize", "f32", "f64",
];

/// The path of a well-known type, the built-in type that it reads and writes as, and a `format`.
const WELL_KNOWN: [(&str, &str, Option<&str>); 23] = [
    ("isize", "i64", None),
    ("char", "string", None),
    ("std::path::PathBuf", "string", None),
    ("std::net::IpAddr", "string", None),
    ("std::net::SocketAddr", "string", None),
    ("std::net::Ipv4Addr", "string", Some("ipv4")),
    ("std::net::Ipv6Addr", "string", Some("ipv6")),
    ("std::net::SocketAddrV4", "string", None),
    ("std::net::SocketAddrV6", "string", None),
    ("std::num::NonZeroU8", "u8", None),
    ("std::num::NonZeroU16", "u16", None),
    ("std::num::NonZeroU32", "u32", None),
    ("std::num::NonZeroU64", "u64", None),
    ("std::num::NonZeroUsize", "usize", None),
    ("chrono::DateTime", "datetime", None),
    ("chrono::NaiveDate", "date", None),
    ("chrono::NaiveDateTime", "string", None),
    ("chrono::NaiveTime", "string", None),
    ("jiff::Timestamp", "datetime", None),
    ("jiff::Zoned", "string", None),
    ("jiff::civil::Date", "date", None),
    ("semver::Version", "string", None),
    ("url::Url", "string", Some("uri")),
];

/// Types that serde writes as seconds and nanoseconds, with the names of those two.
const CLOCKS: [(&str, [&str; 2]); 2] = [
    ("std::time::Duration", ["secs", "nanos"]),
    (
        "std::time::SystemTime",
        ["secs_since_epoch", "nanos_since_epoch"],
    ),
];

/// Whether a crate's types are described here, and not from its source.
pub(super) fn is_known_crate(name: &str) -> bool {
    let others = [
        "bytes",
        "indexmap",
        "rust_decimal",
        "serde",
        "serde_json",
        "uuid",
    ];
    let mut crates = WELL_KNOWN
        .iter()
        .filter_map(|(path, ..)| path.split("::").next());
    others.contains(&name) || crates.any(|known| known == name)
}

pub(super) fn well_known(path: &str, arguments: Vec<Ty>) -> Option<Ty> {
    let (krate, name) = (path.split("::").next()?, path.rsplit("::").next()?);
    let krate = if matches!(krate, "core" | "alloc") {
        "std"
    } else {
        krate
    };
    // A name that came through a glob from another crate has no path.
    let is = |known: &str| {
        path == known
            || (known.ends_with(&format!("::{name}"))
                && (krate == name || known.starts_with(&format!("{krate}::"))))
            || (krate == "std" && known == name)
    };
    let mut arguments = arguments.into_iter().map(Box::new);
    if let Some((rust, design, format)) = WELL_KNOWN.into_iter().find(|(known, ..)| is(known)) {
        let zone = arguments.next().map(|zone| zone.short());
        let rust = match zone.as_ref().and_then(|zone| zone.rsplit("::").next()) {
            Some(zone @ ("Utc" | "Local" | "FixedOffset")) => format!("{rust}<chrono::{zone}>"),
            Some(_) => return None,
            None => rust.to_owned(),
        };
        return Some(Ty::Like {
            rust,
            design,
            format,
        });
    }
    if let Some(number) = NUMBERS.into_iter().find(|number| *number == path) {
        return Some(Ty::BuiltIn {
            rust: number,
            design: number,
        });
    }
    if let Some((rust, parts)) = CLOCKS.into_iter().find(|(known, _)| is(known)) {
        return Some(Ty::Clock { rust, parts });
    }
    // A further argument is a hasher or an allocator, which makes it another type.
    let count = arguments.len();
    let collection = |names: &[&'static str], expected: usize| {
        let mut names = names.iter().copied();
        names.find(|known| is(known) && count == expected)
    };
    let sequences = [
        "Vec",
        "std::collections::VecDeque",
        "std::collections::HashSet",
        "std::collections::BTreeSet",
        "indexmap::IndexSet",
    ];
    if let Some(rust) = collection(&sequences, 1) {
        return Some(Ty::Sequence {
            rust,
            item: arguments.next()?,
        });
    }
    if let Some(rust) = collection(
        &[
            "std::collections::HashMap",
            "std::collections::BTreeMap",
            "indexmap::IndexMap",
        ],
        2,
    ) {
        return Some(Ty::Map {
            rust,
            key: arguments.next()?,
            value: arguments.next()?,
        });
    }
    if let Some(rust) = collection(&["Box", "std::sync::Arc", "std::borrow::Cow"], 1) {
        return Some(Ty::Pointer {
            rust,
            target: arguments.next()?,
        });
    }
    Some(match name {
        "bool" => Ty::BuiltIn {
            rust: "bool",
            design: "boolean",
        },
        "String" => STRING,
        "str" => Ty::Unsized(Box::new(STRING)),
        "Path" if is("std::path::Path") => {
            Ty::Unsized(Box::new(well_known("std::path::PathBuf", Vec::new())?))
        }
        "Value" if path == "serde_json::Value" => ANY,
        "Bytes" if is(SHARED_BYTES) => Ty::Unknown(SHARED_BYTES.to_owned()),
        "Uuid" if is("uuid::Uuid") => Ty::BuiltIn {
            rust: "mcp_gen_runtime::uuid::Uuid",
            design: "uuid",
        },
        "Decimal" if is("rust_decimal::Decimal") => Ty::BuiltIn {
            rust: "mcp_gen_runtime::rust_decimal::Decimal",
            design: "decimal",
        },
        "Option" => Ty::Option(arguments.next()?),
        "Pin" => match *arguments.next()? {
            Ty::Pointer { target, .. } => *target,
            _ => return None,
        },
        "BoxFuture" => Ty::Bound("Future".to_owned(), arguments.next()?),
        "BoxStream" => Ty::Bound("Stream".to_owned(), arguments.next()?),
        _ if name.ends_with("Result") => Ty::Result(arguments.next()?, arguments.next()),
        _ => return None,
    })
}
