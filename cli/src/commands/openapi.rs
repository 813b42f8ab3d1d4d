//! What the commands that read an OpenAPI document have in common.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_gen_codegen::{Catalog, Design};
use mcp_gen_listing::json::printable;
use mcp_gen_migrate::openapi::{Choices, LARGEST_FILE, OpenApi, Reach, Selection};
use mcp_gen_runtime::__command::download;

use super::connect::parse_header;
use crate::fault::Outcome;

const FETCH_TIMEOUT: Duration = Duration::from_secs(60);
/// Past either, a list crowds out the conversation, or some host refuses it.
const MANY_TOOLS: usize = 40;
const MANY_BYTES: usize = 100_000;
const TAGS_SHOWN: usize = 12;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Reading an OpenAPI document")]
pub(crate) struct Reading {
    /// Send an HTTP header when fetching the document; may be repeated
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = parse_header)]
    header: Vec<(String, String)>,
    /// Let references lead anywhere in this folder, and not only in the document's
    #[arg(long, value_name = "DIR")]
    ref_root: Option<PathBuf>,
    /// Fetch the URLs that references name
    #[arg(long)]
    fetch_refs: bool,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Choosing from an OpenAPI document")]
pub(crate) struct Choosing {
    /// Only operations with one of these tags
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tag: Vec<String>,
    /// Only this path and those below it, or a pattern with *; may be repeated
    #[arg(long)]
    path: Vec<String>,
    /// Only these HTTP methods
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    method: Vec<String>,
    /// Only these operations, by operationId or tool name
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    operation: Vec<String>,
    /// Publish what each reply usually looks like
    #[arg(long)]
    outputs: bool,
}

impl Reading {
    pub(crate) fn read(&self, location: &Path) -> Outcome<OpenApi> {
        Ok(self.with_reach(|reach| OpenApi::read(location, reach))?)
    }

    /// None for a file that is something else.
    pub(crate) fn detect(&self, location: &Path) -> Outcome<Option<OpenApi>> {
        Ok(self.with_reach(|reach| OpenApi::detect(location, reach))?)
    }

    fn with_reach<T>(&self, read: impl FnOnce(&Reach<'_>) -> T) -> T {
        let fetch = |url: &str, is_at_origin: bool| {
            let headers = if is_at_origin { &self.header[..] } else { &[] };
            // Not `connect::block_on`, whose signal handlers would outlive it.
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            runtime.map_err(|error| error.to_string())?.block_on(async {
                let fetched =
                    tokio::time::timeout(FETCH_TIMEOUT, download(url, headers, LARGEST_FILE));
                fetched
                    .await
                    .map_err(|_| format!("it took more than {FETCH_TIMEOUT:?}"))?
            })
        };
        read(&Reach {
            folder: self.ref_root.as_deref(),
            any_url: self.fetch_refs,
            fetch: &fetch,
        })
    }
}

impl Choosing {
    pub(crate) fn choices(&self, read_only: bool, url: Option<String>) -> Choices {
        let selection = Selection {
            tags: self.tag.clone(),
            paths: self.path.clone(),
            methods: self.method.clone(),
            operations: self.operation.clone(),
            read_only,
        };
        Choices {
            selection,
            outputs: self.outputs,
            url,
        }
    }
}

/// What a model will get, and what to do if that is too much.
pub(crate) fn summary(design: &Design) -> String {
    let catalog = Catalog::new(design);
    let bytes: usize = catalog.tool_sizes().iter().map(|size| size.total).sum();
    let count = design.tools.len();
    let noun = if count == 1 { "tool" } else { "tools" };
    let mut text = format!("A model will get {count} {noun}, in {bytes} bytes.");
    if count <= MANY_TOOLS && bytes <= MANY_BYTES {
        return text;
    }
    text += "\nThat is too much for many hosts. Serve with --discovery search, which lists a search in their place, \
        or choose with --tag, --path, --method, --operation or --read-only.";
    let mut counts = BTreeMap::<_, usize>::new();
    for tag in design.tools.iter().flat_map(|tool| &tool.tags) {
        *counts.entry(tag.as_str()).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let largest = counts.iter().take(TAGS_SHOWN);
    let largest: Vec<_> = largest
        .map(|(tag, count)| format!("{} ({count})", printable(tag)))
        .collect();
    if !largest.is_empty() {
        text += &format!("\nThe largest tags: {}.", largest.join(", "));
    }
    text
}
