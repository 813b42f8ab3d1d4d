//! `mcp-gen import`.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use mcp_gen_migrate::{Imported, Listing, import_mcp, import_rust};
use mcp_gen_runtime::RpcError;
use mcp_gen_runtime::client::{Client, ClientError, Transport};
use serde_json::{Value, json};

use super::connect::{block_on, parse_header, printable};
use crate::fault::{Fault, Outcome};
use crate::output;

/// Print a design for a Rust type or an MCP server that exists
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen import rust src/store.rs --type TicketStore > design.yaml
  mcp-gen import mcp -- python server.py > design.yaml")]
pub(crate) struct Args {
    #[command(subcommand)]
    source: Source,
}

#[derive(clap::Subcommand)]
enum Source {
    Rust(RustArgs),
    Mcp(McpArgs),
}

/// A tool for each public `&self` method of a type
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mcp-gen import rust src/store.rs src/model.rs --type TicketStore > design.yaml

What cannot be exposed is listed on stderr, with the reason.")]
struct RustArgs {
    /// The files with the type's impl blocks, and with the types that they use
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The type or trait, by its name or its path
    #[arg(long = "type", value_name = "NAME")]
    name: String,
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
}

pub(crate) fn run(args: Args) -> Outcome {
    let imported = match args.source {
        Source::Rust(args) => import_rust(&args.files, &args.name)?,
        Source::Mcp(args) => mcp(args)?,
    };
    imported.notes().iter().for_each(output::note);
    output::result(imported.design())
}

fn mcp(args: McpArgs) -> Outcome<Imported> {
    let listing = match (&args.file, args.url, args.command.split_first()) {
        (Some(file), ..) if file == Path::new("-") => {
            let mut text = String::new();
            std::io::stdin()
                .read_to_string(&mut text)
                .map_err(Fault::io(file))?;
            Listing::parse("stdin", &text)?
        }
        (Some(file), ..) => Listing::load_catalog(file)?,
        (_, Some(url), _) => {
            let with_header = |transport: Transport, (name, value)| transport.header(name, value);
            ask(args
                .header
                .into_iter()
                .fold(Transport::http(url), with_header))?
        }
        (.., Some((program, arguments))) => {
            let mut command = Command::new(program);
            command.args(arguments);
            ask(Transport::command(command))?
        }
        _ => return Err(Fault::usage("name a file, `--url URL`, or `-- COMMAND`")),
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

fn ask(transport: Transport) -> Outcome<Listing> {
    let fault = |error: ClientError| Fault::input(printable(&error.to_string()));
    let catalog = block_on(async {
        let client = Client::connect(transport).await.map_err(fault)?;
        let catalog = catalog(&client).await;
        client.close().await;
        catalog.map_err(fault)
    })?;
    Ok(Listing::parse("the server's answer", &catalog.to_string())?)
}

async fn catalog(client: &Client) -> Result<Value, ClientError> {
    let server = client.server();
    let mut catalog = json!({
        "serverInfo": {"name": server.name, "version": server.version},
        "instructions": server.instructions,
        "tools": [],
    });
    if server.offers("tools") {
        catalog["tools"] = json!(client.list_tools().await?);
    }
    if server.offers("resources") {
        catalog["resources"] = json!(unless_unknown(client.list_resources().await)?);
        catalog["resourceTemplates"] =
            json!(unless_unknown(client.list_resource_templates().await)?);
    }
    if server.offers("prompts") {
        catalog["prompts"] = json!(unless_unknown(client.list_prompts().await)?);
    }
    Ok(catalog)
}

/// Many servers declare a capability, and answer only the lists in which they have something.
fn unless_unknown<T>(list: Result<Vec<T>, ClientError>) -> Result<Vec<T>, ClientError> {
    match list {
        Err(ClientError::Rpc(error)) if error.code == RpcError::METHOD_NOT_FOUND => Ok(Vec::new()),
        list => list,
    }
}
