//! The stable names of this crate's diagnostics.
//!
//! Each group below becomes a table of `docs/reference/diagnostics.md`, so its links are relative to that page.

macro_rules! codes {
    (
        errors { $($(#[$error_doc:meta])* $error:ident = $error_name:literal,)* }
        lints { $($(#[$lint_doc:meta])* $lint:ident = $lint_name:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($(#[$error_doc])* $error,)*
            $($(#[$lint_doc])* $lint,)*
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
        // Files and YAML
        /// A file cannot be opened, or is a folder.
        UnreadableFile = "unreadable-file",
        /// An `include`, a `file` or a `ui` names a file that does not exist, or a skill has no `SKILL.md`. A path is
        /// relative to the file that holds it.
        MissingFile = "missing-file",
        /// The file is not UTF-8, UTF-16 or UTF-32, or holds a control character.
        BadEncoding = "bad-encoding",
        /// The file has no content.
        EmptyFile = "empty-file",
        /// A second YAML document follows the first.
        SeveralDocuments = "several-documents",
        /// The file is not YAML. Nothing after the mistake is checked.
        YamlSyntax = "yaml-syntax",
        /// A line is indented with a tab.
        TabIndentation = "tab-indentation",
        /// YAML would misread unquoted text: it holds `: ` or ` #word`, or starts with `{{`, `*` or `&`.
        UnquotedText = "unquoted-text",
        /// A value starts with `!`. YAML would load `!done && ok` as `ok`.
        YamlTag = "yaml-tag",
        /// A YAML alias has no anchor before it, or is inside its own anchor.
        UnknownAnchor = "unknown-anchor",
        /// `<<` is given something other than maps.
        BadMerge = "bad-merge",
        /// A map has a key twice.
        DuplicateKey = "duplicate-key",
        /// A file includes itself. Two files may include the same third one, which is read once.
        IncludeCycle = "include-cycle",
        /// The design is over one of the [limits](#limits).
        LimitExceeded = "limit-exceeded",

        // Keys and values
        /// The map takes no such key. Top-level keys that start with `x-` are ignored.
        UnknownKey = "unknown-key",
        /// A required key is absent.
        MissingKey = "missing-key",
        /// Two keys exclude each other, such as `text` and `output`.
        ConflictingKeys = "conflicting-keys",
        /// A value is of the wrong kind, such as a list where a map belongs.
        WrongShape = "wrong-shape",
        /// A word, duration, count, path or URL is not one that the key takes.
        BadValue = "bad-value",
        /// A name is blank or has a control character, or a type takes a built-in name.
        BadName = "bad-name",
        /// An entry, a field or an enum value is defined twice, or a resource has two subscriptions.
        DuplicateName = "duplicate-name",
        /// A tool's `errors` names no entry of the design's `errors`.
        UnknownError = "unknown-error",
        /// A `{config: NAME}` names no entry of `config`.
        UnknownSetting = "unknown-setting",
        /// `http` has no `path`.
        MissingHttpPath = "missing-http-path",
        /// There is no tool, resource, prompt or notification.
        NothingExposed = "nothing-exposed",

        // Types
        /// A type expression is in another language's syntax, such as `Option<T>` or `T[]`.
        BadType = "bad-type",
        /// A name is neither built in nor under `types`.
        UnknownType = "unknown-type",
        /// A keyword has no meaning where it stands, such as `maxLength` on an integer.
        MisplacedKeyword = "misplaced-keyword",
        /// No value meets the bounds, counting those of the named type and of the Rust type.
        ImpossibleBounds = "impossible-bounds",
        /// A default does not fit its type, or holds a field whose own default would repeat without end.
        BadDefault = "bad-default",
        /// An example does not fit its type.
        BadExample = "bad-example",
        /// A `pattern` is not a [regular expression that mcp-gen takes](#patterns).
        BadPattern = "bad-pattern",
        /// An enum is empty, or mixes strings, integers and other values.
        BadEnum = "bad-enum",
        /// A union is empty, or a tagged variant is not a struct or has a field named as the tag.
        BadVariant = "bad-variant",
        /// A `schema:` misuses a keyword, or repeats an `$id` or an anchor within one input or output. Or it has a
        /// `$ref` that is remote, leads nowhere, or leads back to itself for the same value.
        BadSchema = "bad-schema",
        /// Every value of a type would have to hold another value of that type.
        EndlessRecursion = "endless-recursion",
        /// A named array or map holds itself with no struct or union between. Or a `rust:` names the type that it
        /// defines, as in `A: {rust: A}`, and needs its full path.
        RecursiveAlias = "recursive-alias",
        /// An `input`, `payload`, `params` or `arguments` is not an object.
        NotAnObject = "not-an-object",
        /// A `header` is not a valid HTTP header name, or is used twice. Or it is not on a string, integer or boolean
        /// that is reached through struct fields alone.
        BadHeader = "bad-header",
        /// A `form: true` type has a field that an elicitation form cannot show.
        BadForm = "bad-form",

        // Rust
        /// The Rust does not parse, or a `when` names no type. The command marks the token at fault, while a build
        /// script marks the start of the value.
        BadRust = "bad-rust",
        /// A `call` has no statement. YAML reads `call: &x` as an anchor on nothing.
        EmptyCall = "empty-call",
        /// A `rustName` or a service's name is not an identifier, or a `rustName` repeats.
        BadRustName = "bad-rust-name",
        /// A field would hide a service, `ctx` or `stream` from a `call`; or a service is named `ctx`, `stream` or
        /// `input`.
        ShadowedName = "shadowed-name",
        /// A `when` pattern does not bind one of the error's fields.
        UnboundField = "unbound-field",

        // Resources, prompts, skills and notifications
        /// A URI has no scheme, or an expression other than `{a}`, `{+a}`, `{/a*}`, `{?a,b*}` and `{&a}`.
        BadUri = "bad-uri",
        /// A URI's variables and its `params` differ.
        ParamsMismatch = "params-mismatch",
        /// A URI cannot carry the parameter's type, or a variable has `*` without being an `array`, or the reverse.
        BadParameter = "bad-parameter",
        /// Two URIs differ only in their variables' names or their query expressions.
        AmbiguousUri = "ambiguous-uri",
        /// A subscription names no resource.
        UnknownResource = "unknown-resource",
        /// A `SKILL.md` or its folder breaks [the rules for skills](../guides/skills.md#what-is-checked).
        BadSkill = "bad-skill",
        /// A template does not compile, or names an unknown filter, test or method. Or an error's message names a
        /// field that holds a `sensitive` value at any depth.
        BadTemplate = "bad-template",
        /// A template reads a name that is not an argument or a field.
        UndeclaredVariable = "undeclared-variable",
        /// A notification's method is one of MCP's own, or is used twice.
        BadMethod = "bad-method",

        // APIs and requests
        /// An `api` names no entry of `apis`, or a `request` or a `status` has no API to belong to.
        UnknownApi = "unknown-api",
        /// A token, key or password is written out. The message shows stars in its place.
        SecretInDesign = "secret-in-design",
        /// A route is not a method and a path that starts with `/`, or it has a query.
        BadRoute = "bad-route",
        /// A variable of the path has no field, or an optional one; or a field is `in: path` with no variable.
        PathMismatch = "path-mismatch",
        /// A GET or HEAD has a body, or a field that should be the whole body shares it or has the wrong type.
        BadBody = "bad-body",
        /// A `style` or `explode` does not exist where the field goes.
        BadStyle = "bad-style",
        /// Two values would be sent under one name, a header cannot be sent, `next` or `filename` names no field, or a
        /// type has only `rust:`.
        BadRequest = "bad-request",
        /// An earlier error takes the same `status`, or `operations` names no tool or resource.
        BadStatus = "bad-status",
    }
    lints {
        // Warnings
        /// A tool's name has a character outside `[A-Za-z0-9_-]`, or over 40 characters. Claude and OpenAI hosts
        /// refuse dots, and add a prefix that counts towards a limit of 60 to 64.
        ToolName = "tool-name",
        /// The name of a top-level input field does not match `[A-Za-z0-9_.-]{1,64}`. The Anthropic API refuses the
        /// request.
        PropertyName = "property-name",
        /// A description or `instructions` has over 1,024 characters. OpenAI's API has refused more, and Claude Code
        /// cuts it at 2,048.
        LongDescription = "long-description",
        /// An input schema has over 5,000 bytes. Codex strips its descriptions.
        LargeSchema = "large-schema",
        /// More than 40 tools are listed, and there are no `tags` to choose some by. Cursor has taken only 40, and VS
        /// Code 128.
        ManyTools = "many-tools",
        /// An input has a recursive type or a `$ref`. Gemini or OpenAI hosts may refuse it.
        RecursiveInput = "recursive-input",
        /// An input has `any`, or a schema with no type. Gemini or OpenAI hosts may refuse it.
        AnyInput = "any-input",
        /// An input has a value that may be `null`. Gemini or OpenAI hosts may refuse it. Allowing `any-input` allows
        /// this too, since `any` includes `null`.
        NullableInput = "nullable-input",
        /// An input's `schema:` has `anyOf`, `oneOf`, `allOf`, `enum` or `not` at its root. The Anthropic or OpenAI
        /// API refuses the request.
        RootUnion = "root-union",
        /// An input has an enum of integers. Gemini or OpenAI hosts may refuse it.
        IntegerEnum = "integer-enum",
        /// A pattern in an input has lookaround, a backreference or `\p{…}`. Gemini or OpenAI hosts may refuse it.
        UnportablePattern = "unportable-pattern",
        /// A `sensitive` field has a `header`. Proxies can read headers.
        SensitiveHeader = "sensitive-header",
        /// An `x-mcp-header` in a `schema:` breaks a rule of `bad-header`. Clients would hide the tool, so it is
        /// published without that header.
        UnusableHeader = "unusable-header",
        /// A form has a `sensitive` field. MCP forbids asking for secrets in a form.
        SensitiveForm = "sensitive-form",
        /// A `sensitive` field goes into a request's path or query. Servers and proxies log URLs.
        SensitiveUrl = "sensitive-url",
        /// An API has `auth` and an `http:` URL that is not loopback. Anyone on the way can read the credentials.
        CleartextCredentials = "cleartext-credentials",
        /// A `readOnly` tool sends PUT, PATCH or DELETE. A host may run it without asking.
        ReadOnlyWrite = "read-only-write",
        /// No operation or form uses a type.
        UnusedType = "unused-type",
        /// Nothing can give an error: it has no `when` or `status`, no `call` names it, and no operation is a method.
        UnusedError = "unused-error",
        /// A tool's `call` or request can give an error that its `errors` lacks. `mcp-gen docs` would leave it out.
        UnlistedError = "unlisted-error",
        /// No `call` or `build` names a service.
        UnusedService = "unused-service",
        /// Nothing can use an API: no `request` or `call` names it, and no operation is a method.
        UnusedApi = "unused-api",
        /// `output: {type: string}` or the like means an object with a field named `type`. For a string, write
        /// `output: string`.
        FieldNamedType = "field-named-type",
        /// An embedded file has over 1 MiB, all of which is copied into the generated source. Generating gives this
        /// warning too.
        LargeFile = "large-file",
        /// A [view](../guides/apps.md) names a script, style sheet or picture that lies beside its file, or comes from
        /// an origin outside `resourceDomains`. A host will not load it.
        UnreachableAsset = "unreachable-asset",
        /// Unquoted text holds ` # `, so YAML drops the rest of the line. Put two spaces before a real comment.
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
