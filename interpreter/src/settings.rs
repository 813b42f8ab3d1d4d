//! A design's settings, on the runtime's builder.

use mcp_gen_dsl::model::{self, ArgumentMode, CacheScope, Model, SchemaSubset};
use mcp_gen_lowering::operations;
use mcp_gen_runtime::{Arguments, Builder, CacheHint, Discovery, ErrorCodes, Schemas};

pub(crate) fn apply(model: &Model, mut builder: Builder) -> Builder {
    let settings = &model.server;
    if model.errors.iter().any(|error| error.link.is_some()) {
        builder = builder.with_links();
    }
    if !model.skills.is_empty() {
        builder = builder.with_skills();
    }
    if let Some(http) = &model.http {
        builder = builder.http_path(http.path.as_str());
    }
    if let Some(codes) = settings.error_codes {
        builder = builder.error_codes(match codes {
            model::ErrorCodes::JsonRpc => ErrorCodes::JsonRpc,
            model::ErrorCodes::Mcp => ErrorCodes::Mcp,
        });
    }
    if let Some(mode) = settings.arguments {
        builder = builder.arguments(match mode {
            ArgumentMode::Strict => Arguments::Strict,
            ArgumentMode::Coerce => Arguments::Coerce,
            ArgumentMode::Lenient => Arguments::Lenient,
        });
    }
    if let Some(dates) = &settings.protocol_versions {
        builder = builder.revisions(dates.iter().filter_map(|date| date.parse().ok()));
    }
    if let Some(cache) = settings.cache {
        builder = builder.cache(cache_hint(operations::CacheHint::new(model, cache)));
    }
    if let Some(bytes) = settings.result_bytes {
        builder = builder.result_bytes(bytes);
    }
    if settings.searches {
        builder = builder.discovery(Discovery::Search);
    }
    if let Some(subset) = settings.schemas {
        builder = builder.schemas(match subset {
            SchemaSubset::Strict => Schemas::Strict,
            SchemaSubset::Gemini => Schemas::Gemini,
        });
    }
    builder.pin_tools(settings.pinned.iter().map(|name| name.as_str()))
}

pub(crate) fn cache_hint(hint: operations::CacheHint) -> CacheHint {
    match hint.scope {
        CacheScope::Public => CacheHint::public(hint.ttl),
        CacheScope::Private => CacheHint::private(hint.ttl),
    }
}
