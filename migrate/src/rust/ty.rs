//! A Rust type, as far as it matters to a design.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    /// One that a built-in type of the design language stands for.
    BuiltIn {
        rust: &'static str,
        design: &'static str,
    },
    /// One that reads and writes as a built-in type does, perhaps with a `format`.
    Like {
        rust: String,
        design: &'static str,
        format: Option<&'static str>,
    },
    /// `Duration` or `SystemTime`, with the keys of its seconds and nanoseconds.
    Clock {
        rust: &'static str,
        parts: [&'static str; 2],
    },
    /// `str`, `Path` or `[T]`, with the type that owns one.
    Unsized(Box<Ty>),
    Reference(Box<Ty>),
    Option(Box<Ty>),
    /// `Vec`, `VecDeque` or a set.
    Sequence {
        rust: &'static str,
        item: Box<Ty>,
    },
    Map {
        rust: &'static str,
        key: Box<Ty>,
        value: Box<Ty>,
    },
    /// `Box`, `Arc` or `Cow`.
    Pointer {
        rust: &'static str,
        target: Box<Ty>,
    },
    Tuple(Vec<Ty>),
    Array(Box<Ty>, u32),
    /// A struct or an enum in the given files.
    Local {
        path: String,
        arguments: Vec<Ty>,
    },
    /// The error is absent where an alias from another crate hides it.
    Result(Box<Ty>, Option<Box<Ty>>),
    /// `impl Trait`, `dyn Trait` or a type parameter, by the trait's name and its one argument.
    Bound(String, Box<Ty>),
    /// As it is written.
    Unknown(String),
}

pub(super) const STRING: Ty = Ty::BuiltIn {
    rust: "String",
    design: "string",
};
pub(super) const ANY: Ty = Ty::BuiltIn {
    rust: "mcp_gen_runtime::serde_json::Value",
    design: "any",
};
pub(super) const BASE64: Ty = Ty::BuiltIn {
    rust: "Vec<u8>",
    design: "bytes",
};
pub(super) const SHARED_BYTES: &str = "bytes::Bytes";
pub(super) const UNIT: Ty = Ty::Tuple(Vec::new());

impl Ty {
    pub(super) fn vec(item: Self) -> Self {
        Self::Sequence {
            rust: "Vec",
            item: Box::new(item),
        }
    }

    /// Whether it is `Vec<u8>` or `[u8]`.
    pub(super) fn is_bytes(&self) -> bool {
        match self {
            Self::Unsized(owner) => owner.is_bytes(),
            Self::Sequence { rust: "Vec", item } => {
                matches!(**item, Self::BuiltIn { rust: "u8", .. })
            }
            _ => false,
        }
    }

    /// The types that it is written with.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Unsized(part)
            | Self::Reference(part)
            | Self::Option(part)
            | Self::Array(part, _)
            | Self::Sequence { item: part, .. }
            | Self::Pointer { target: part, .. } => vec![part],
            Self::Map { key, value, .. } => vec![key, value],
            Self::Tuple(parts)
            | Self::Local {
                arguments: parts, ..
            } => parts.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is `wanted`, or is written with it at any depth.
    pub(super) fn holds(&self, wanted: &Self) -> bool {
        self == wanted || self.parts().iter().any(|part| part.holds(wanted))
    }

    /// Whether its definition gives this very type in Rust, so that it needs no `rust:`.
    pub(super) fn is_native(&self) -> bool {
        match self {
            Self::BuiltIn { .. } | Self::Local { .. } => true,
            Self::Option(inner) => inner.is_native() && !matches!(**inner, Self::Option(_)),
            Self::Sequence { rust, item } => *rust == "Vec" && item.is_native(),
            Self::Map { rust, key, value } => {
                rust.ends_with("BTreeMap") && **key == STRING && value.is_native()
            }
            _ => false,
        }
    }

    /// How to spell it anywhere in the crate. `local` does that for the path of an item.
    pub(super) fn rust(&self, local: &dyn Fn(&str) -> String) -> String {
        let list = |types: &[Self]| {
            types
                .iter()
                .map(|ty| ty.rust(local))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match self {
            Self::BuiltIn { rust, .. } | Self::Clock { rust, .. } => (*rust).to_owned(),
            Self::Like { rust, .. } | Self::Unknown(rust) => rust.clone(),
            Self::Unsized(owner) => match &**owner {
                Self::Sequence { item, .. } => format!("[{}]", item.rust(local)),
                owner if *owner == STRING => "str".to_owned(),
                _ => "std::path::Path".to_owned(),
            },
            Self::Reference(target) => format!("&'static {}", target.rust(local)),
            Self::Option(inner) => format!("Option<{}>", inner.rust(local)),
            Self::Pointer { rust, target } if rust.ends_with("Cow") => {
                format!("{rust}<'static, {}>", target.rust(local))
            }
            Self::Sequence { rust, item: inner }
            | Self::Pointer {
                rust,
                target: inner,
            } => format!("{rust}<{}>", inner.rust(local)),
            Self::Map { rust, key, value } => {
                format!("{rust}<{}, {}>", key.rust(local), value.rust(local))
            }
            Self::Tuple(parts) if parts.len() == 1 => format!("({},)", list(parts)),
            Self::Tuple(parts) => format!("({})", list(parts)),
            Self::Array(item, length) => format!("[{}; {length}]", item.rust(local)),
            Self::Local { path, arguments } if arguments.is_empty() => local(path),
            Self::Local { path, arguments } => format!("{}<{}>", local(path), list(arguments)),
            Self::Result(value, _) => format!("Result<{}>", value.rust(local)),
            Self::Bound(name, _) => format!("impl {name}"),
        }
    }

    /// How to spell it in a message.
    pub(super) fn short(&self) -> String {
        self.rust(&|path| path.rsplit("::").next().unwrap_or(path).to_owned())
    }
}
