//! The stable names of this crate's diagnostics. `docs/reference/diagnostics.md` explains each.

macro_rules! codes {
    (errors { $($error:ident = $error_name:literal,)* } lints { $($lint:ident = $lint_name:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($error,)*
            $($lint,)*
        }

        impl Code {
            pub const ERRORS: &[&str] = &[$($error_name,)*];
            /// The warnings, which `allow` can silence.
            pub const LINTS: &[&str] = &[$($lint_name,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$error => $error_name,)*
                    $(Self::$lint => $lint_name,)*
                }
            }
        }
    };
}

codes! {
    errors {
        UnreadableFile = "unreadable-file",
        BadEncoding = "bad-encoding",
        LimitExceeded = "limit-exceeded",
        EmptyFile = "empty-file",
        SeveralDocuments = "several-documents",
        YamlSyntax = "yaml-syntax",
        TabIndentation = "tab-indentation",
        UnquotedText = "unquoted-text",
        YamlTag = "yaml-tag",
        UnknownAnchor = "unknown-anchor",
        BadMerge = "bad-merge",
        DuplicateKey = "duplicate-key",
        UnknownKey = "unknown-key",
        MissingKey = "missing-key",
        WrongShape = "wrong-shape",
        BadValue = "bad-value",
        ConflictingKeys = "conflicting-keys",
        BadName = "bad-name",
        DuplicateName = "duplicate-name",
        IncludeCycle = "include-cycle",
        MissingFile = "missing-file",
        MissingHttpPath = "missing-http-path",
        NothingExposed = "nothing-exposed",
        BadType = "bad-type",
        UnknownType = "unknown-type",
        MisplacedKeyword = "misplaced-keyword",
        ImpossibleBounds = "impossible-bounds",
        BadDefault = "bad-default",
        BadExample = "bad-example",
        BadPattern = "bad-pattern",
        BadEnum = "bad-enum",
        BadVariant = "bad-variant",
        BadSchema = "bad-schema",
        EndlessRecursion = "endless-recursion",
        RecursiveAlias = "recursive-alias",
        NotAnObject = "not-an-object",
        BadHeader = "bad-header",
        BadForm = "bad-form",
        BadRust = "bad-rust",
        EmptyCall = "empty-call",
        BadRustName = "bad-rust-name",
        ShadowedName = "shadowed-name",
        UnboundField = "unbound-field",
        BadUri = "bad-uri",
        ParamsMismatch = "params-mismatch",
        BadParameter = "bad-parameter",
        AmbiguousUri = "ambiguous-uri",
        UnknownError = "unknown-error",
        UnknownResource = "unknown-resource",
        BadSkill = "bad-skill",
        BadTemplate = "bad-template",
        UndeclaredVariable = "undeclared-variable",
        BadMethod = "bad-method",
        UnknownApi = "unknown-api",
        UnknownSetting = "unknown-setting",
        SecretInDesign = "secret-in-design",
        BadRoute = "bad-route",
        PathMismatch = "path-mismatch",
        BadBody = "bad-body",
        BadStyle = "bad-style",
        BadRequest = "bad-request",
        BadStatus = "bad-status",
    }
    lints {
        ToolName = "tool-name",
        PropertyName = "property-name",
        LongDescription = "long-description",
        LargeSchema = "large-schema",
        ManyTools = "many-tools",
        RecursiveInput = "recursive-input",
        AnyInput = "any-input",
        NullableInput = "nullable-input",
        RootUnion = "root-union",
        IntegerEnum = "integer-enum",
        UnportablePattern = "unportable-pattern",
        SensitiveHeader = "sensitive-header",
        UnusableHeader = "unusable-header",
        SensitiveForm = "sensitive-form",
        SensitiveUrl = "sensitive-url",
        CleartextCredentials = "cleartext-credentials",
        ReadOnlyWrite = "read-only-write",
        UnusedType = "unused-type",
        UnusedError = "unused-error",
        UnlistedError = "unlisted-error",
        UnusedService = "unused-service",
        UnusedApi = "unused-api",
        FieldNamedType = "field-named-type",
        LargeFile = "large-file",
        UnreachableAsset = "unreachable-asset",
        CommentAfterText = "comment-after-text",
    }
}

impl Code {
    /// Starts an error with this code.
    pub fn error(self, message: impl Into<String>) -> super::Diagnostic {
        super::Diagnostic::error(self, message)
    }
}

impl From<Code> for &'static str {
    fn from(code: Code) -> Self {
        code.as_str()
    }
}
