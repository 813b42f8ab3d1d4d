//! `mcp-gen import`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use mcp_gen_dsl::encoding::read_text;
use mcp_gen_migrate::{Imported, Listing, RustImport, import_mcp};
use mcp_gen_runtime::client::sign_in::SignIn;
use mcp_gen_runtime::client::{Client, Transport};

use super::connect::{block_on, catalog, parse_header, transport, with_stderr};
use super::openapi::{Choosing, Reading, summary};
use super::sign_in::SignInFlags;
use crate::fault::{Fault, Outcome};
use crate::output;

/// Print a design for a Rust type, MCP server or HTTP API
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen import rust src/store.rs --type TicketStore > design.yaml
  mcp-gen import mcp -- python server.py > design.yaml
  mcp-gen import openapi openapi.yaml > design.yaml")]
pub(crate) struct Args {
    #[command(subcommand)]
    source: Source,
}

#[derive(clap::Subcommand)]
enum Source {
    Rust(RustArgs),
    Mcp(McpArgs),
    Openapi(OpenApiArgs),
}

/// A `request` tool for each operation of a Swagger 2.0 or OpenAPI 3 document
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen import openapi openapi.yaml --tag orders > design.yaml
  mcp-gen import openapi http://127.0.0.1:8000/openapi.json --read-only > design.yaml")]
struct OpenApiArgs {
    /// The document, as JSON or YAML
    #[arg(value_name = "FILE|URL")]
    document: PathBuf,
    /// The address of the API, in place of the document's
    #[arg(long, value_name = "URL")]
    api: Option<String>,
    #[command(flatten)]
    choosing: Choosing,
    /// Only operations whose method changes nothing
    #[arg(long)]
    read_only: bool,
    #[command(flatten)]
    reading: Reading,
}

/// A tool for each public method of a type, in your crate or in a dependency
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen import rust src/store.rs src/model.rs --type TicketStore > design.yaml
  mcp-gen import rust --crate sled --type Tree --blocking > design.yaml

What cannot be exposed is listed on stderr, with the reason.")]
struct RustArgs {
    /// The files with the type's impl blocks, and with the types that they use
    #[arg(required_unless_present = "dependency", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A dependency of the crate in this folder, in place of files
    #[arg(long = "crate", value_name = "NAME", conflicts_with = "files")]
    dependency: Option<String>,
    /// The type or trait, by its name or its path, with its type arguments
    #[arg(long = "type", value_name = "NAME")]
    name: String,
    /// Run the methods that are not async on the blocking pool
    #[arg(long)]
    blocking: bool,
    /// Send bytes as base64, and not as UTF-8 text
    #[arg(long)]
    binary: bool,
}

/// The tools, resources and prompts of a server in any language
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("source").required(true),
    override_usage = "mcp-gen import mcp [OPTIONS] (FILE | --url URL | -- COMMAND...)",
    after_help = "\
Examples:
  mcp-gen import mcp tools.json > design.yaml
  mcp-gen import mcp --url http://127.0.0.1:8080/mcp > design.yaml
  mcp-gen import mcp -- python server.py > design.yaml"
)]
struct McpArgs {
    /// A `tools/list` result or a catalog, as JSON; - is stdin
    #[arg(group = "source")]
    file: Option<PathBuf>,
    /// A server to ask over HTTP
    #[arg(long, group = "source")]
    url: Option<String>,
    /// Send an HTTP header to --url; may be repeated
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = parse_header)]
    #[arg(conflicts_with_all = ["file", "command"])]
    header: Vec<(String, String)>,
    /// A server to start and ask over stdio
    #[arg(last = true, group = "source")]
    command: Vec<OsString>,
    #[command(flatten)]
    sign_in: SignInFlags,
}

pub(crate) fn run(args: Args) -> Outcome {
    let imported = match args.source {
        Source::Rust(args) => rust(&args)?,
        Source::Mcp(args) => mcp(args)?,
        Source::Openapi(args) => return openapi(args),
    };
    imported.notes().iter().for_each(output::note);
    output::result(imported.design())
}

fn rust(args: &RustArgs) -> Outcome<Imported> {
    let import = RustImport {
        name: &args.name,
        blocking: args.blocking,
        binary: args.binary,
    };
    Ok(match &args.dependency {
        Some(name) => import.of_crate(name)?,
        None => import.of_files(&args.files)?,
    })
}

fn openapi(args: OpenApiArgs) -> Outcome {
    let choices = args.choosing.choices(args.read_only, args.api);
    let (imported, design) = args.reading.read(&args.document)?.import(&choices)?;
    imported.notes().iter().for_each(output::note);
    output::status(summary(&design));
    output::result(imported.design())
}

fn mcp(args: McpArgs) -> Outcome<Imported> {
    let (url, user) = (args.url.as_deref(), args.sign_in.user());
    let client = args.sign_in.client(url)?;
    let listing = match &args.file {
        Some(file) if file == Path::new("-") => {
            let text = read_text(std::io::stdin()).map_err(Fault::io(file))?;
            Listing::parse("stdin", &text)?
        }
        Some(file) => Listing::load_catalog(file)?,
        None => ask(transport(&args.command, url, &args.header, client), user)?,
    };
    let stem = args
        .file
        .as_deref()
        .and_then(Path::file_stem)
        .and_then(|stem| stem.to_str());
    Ok(import_mcp(
        &listing,
        stem.filter(|stem| *stem != "-").unwrap_or("imported"),
    )?)
}

fn ask(transport: Transport, user: SignIn) -> Outcome<Listing> {
    let mut catalog = block_on(async {
        let client = Client::builder().sign_in(user).connect(transport).await?;
        let catalog = catalog(&client).await;
        client.close().await;
        catalog.map_err(|error| with_stderr(error.into(), Some(&client)))
    })?;
    catalog["instructions"] = catalog["server"]["instructions"].take();
    catalog["serverInfo"] = catalog["server"].take();
    Ok(Listing::parse("the server's answer", &catalog.to_string())?)
}
