//! `mcp-gen call`.

mod arguments;
mod display;
mod links;
mod progress;
mod tasks;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_gen_dsl::suggest::nearest;
use mcp_gen_runtime::client::{
    Call, Client, ClientBuilder, ClientError, Hub, HubConfig, HubTool, Started, Task, Tool,
    ToolResult,
};
use mcp_gen_runtime::{Revision, RpcError};
use mcp_gen_values::duration::parse_timeout;
use serde_json::{Value, json};

use self::arguments::Arguments;
use self::tasks::TaskArgs;
use super::connect::{
    block_on_with_clean_up, catalog, interruptible, parse_header, printable, transport, with_stderr,
};
use super::serve;
use super::sign_in::SignInFlags;
use crate::fault::{Fault, Outcome};
use crate::output;

const USAGE: &str = "mcp-gen call [OPTIONS] [TOOL] [ARGUMENT]... (--url URL | --config FILE | --design FILE | -- COMMAND...)";

const SEARCH_RESULTS: usize = 10;

const EXAMPLES: &str = r#"Examples:
  mcp-gen call -- target/debug/server                     List what it offers
  mcp-gen call add a=1 b=2 -- target/debug/server         Call a tool
  mcp-gen call add '{"a": 1, "b": 2}' --url URL --json    The same, in and out as JSON
  mcp-gen call --read ticket://tickets/1 --url URL        Read a resource
  mcp-gen call --prompt greet name=Ada --url URL          Get a prompt
  mcp-gen call export --detach --url URL                  Start a task, and print its id
  mcp-gen call --task ID --url URL                        Follow it to its end
  mcp-gen call mcp_files_search query=x --config mcp.json"#;

/// List or use the tools, resources and prompts of any server
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub(crate) struct Args {
    /// The tool, then its arguments: NAME=VALUE, a JSON object, or @FILE with one (@- is stdin)
    #[arg(value_name = "TOOL|ARGUMENT")]
    words: Vec<String>,
    /// Read this resource
    #[arg(long, value_name = "URI", conflicts_with_all = ["words", "prompt"])]
    read: Option<String>,
    /// Get this prompt, with the arguments given
    #[arg(long, value_name = "NAME")]
    prompt: Option<String>,
    /// List the tools that best match these words, from all the servers of --config
    #[arg(long, value_name = "QUERY", conflicts_with_all = ["words", "read", "prompt", "server", "url", "design", "command"])]
    search: Option<String>,
    /// A server that is running
    #[arg(long, group = "target")]
    url: Option<String>,
    /// The servers of an mcp.json; their tools are named `mcp_<server>_<tool>`
    #[arg(long, value_name = "FILE", group = "target")]
    config: Option<PathBuf>,
    /// A design, to be served by `mcp-gen serve`
    #[arg(long, value_name = "FILE", group = "target")]
    design: Option<OsString>,
    /// Use only this server of --config, under its own names
    #[arg(long, value_name = "NAME", conflicts_with_all = ["url", "design", "command"])]
    server: Option<String>,
    /// Send an HTTP header to --url; may be repeated
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = parse_header)]
    #[arg(conflicts_with_all = ["config", "design", "command"])]
    header: Vec<(String, String)>,
    /// Speak this revision [default: the newest that the server speaks]
    #[arg(long, value_name = "REVISION")]
    protocol: Option<Revision>,
    /// Fill in the next form that the server asks for with this object; may be repeated
    #[arg(long, value_name = "JSON", value_parser = arguments::object)]
    answer: Vec<serde_json::Map<String, Value>>,
    /// Print each link that the server wants opened, and accept it without asking
    #[arg(long)]
    accept_links: bool,
    /// How long connecting, and then the call, may take [default: the `timeout` in --config, or 60s, and no limit for a task]
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout)]
    timeout: Option<Duration>,
    /// Print the result as JSON, as the server sent it
    #[arg(long)]
    json: bool,
    /// The server to start: a program, or a design and the flags of `mcp-gen serve`
    #[arg(last = true, group = "target")]
    command: Vec<OsString>,
    #[command(flatten)]
    sign_in: SignInFlags,
    #[command(flatten)]
    task: TaskArgs,
}

pub(crate) fn run(args: Args) -> Outcome {
    let (tool, words) = match args.words.split_first() {
        Some((tool, rest)) if args.prompt.is_none() => (Some(tool.as_str()), rest),
        _ => (None, args.words.as_slice()),
    };
    let arguments = Arguments::read(words)?;
    let command = serve::command_line(args.design.as_deref(), &args.command)?;
    let oauth_client = args.sign_in.client(args.url.as_deref())?;
    let transport = match &args.config {
        Some(path) => {
            let config = HubConfig::load(path)?;
            for warning in config.warnings() {
                output::status(printable(&format!("warning: {warning}")));
            }
            match chosen_server(&args, &config)? {
                Some(name) => config.transport(name)?,
                None => return block_on_with_clean_up(with_hub(&args, &config, tool, arguments)),
            }
        }
        None => transport(&command, args.url.as_deref(), &args.header, oauth_client),
    };
    block_on_with_clean_up(async {
        let client = interruptible(settings(&args).connect(transport)).await??;
        let outcome = interruptible(with_client(&args, &client, tool, arguments)).await;
        client.close().await;
        outcome?.map_err(|fault| with_stderr(fault, Some(&client)))
    })
}

/// The one server to ask, or `None` for all. Only tools can be called across several.
fn chosen_server<'a>(args: &'a Args, config: &'a HubConfig) -> Outcome<Option<&'a str>> {
    let needs_one = args.read.is_some() || args.prompt.is_some() || args.task.id.is_some();
    if args.server.is_some() || !needs_one {
        return Ok(args.server.as_deref());
    }
    match config.names().collect::<Vec<_>>().as_slice() {
        [only] => Ok(Some(only)),
        names => Err(Fault::usage(format!(
            "say with --server which of these to ask: {}",
            names.join(", ")
        ))),
    }
}

fn settings(args: &Args) -> ClientBuilder {
    let mut settings = Client::builder().on_notification(|notification| {
        if let Some(line) = display::log_message(notification) {
            progress::say(&line);
        }
    });
    settings = settings.sign_in(args.sign_in.user());
    settings = links::handled(settings, args.accept_links);
    if let Some(timeout) = args.timeout {
        settings = settings.timeout(timeout);
    }
    if let Some(revision) = args.protocol {
        settings = settings.revision(revision);
    }
    if args.answer.is_empty() {
        return settings;
    }
    let answers = Arc::new(Mutex::new(VecDeque::from(args.answer.clone())));
    settings.on_elicitation(move |question| {
        let answer = answers
            .lock()
            .ok()
            .and_then(|mut answers| answers.pop_front());
        let missing = || {
            RpcError::new(
                RpcError::INTERNAL_ERROR,
                format!("no --answer is left for {}", question["message"]),
            )
        };
        std::future::ready(
            answer
                .map(|content| json!({"action": "accept", "content": content}))
                .ok_or_else(missing),
        )
    })
}

async fn with_client(
    args: &Args,
    client: &Client,
    tool: Option<&str>,
    arguments: Arguments,
) -> Outcome {
    if let Some(id) = &args.task.id {
        with_task(args, &client.task(id)).await
    } else if let Some(uri) = &args.read {
        let result = with_progress(args, client.read_resource(uri)).await?;
        print(args, result.as_json(), display::resource)
    } else if let Some(name) = &args.prompt {
        let result = with_progress(args, client.get_prompt(name, arguments.as_text())).await?;
        print(args, result.as_json(), display::prompt)
    } else if let Some(name) = tool {
        // The list only helps to type the arguments; a server may hide a tool and still run it.
        let mut tools = client.list_tools().await.unwrap_or_default();
        let lists = |name: &str| tools.iter().any(|tool| tool.name == name);
        if !lists(name) && lists("search_tools") && lists("call_read_only_tool") {
            tools = found_by_name(client, name).await.unwrap_or_default();
        }
        let schema = tools
            .iter()
            .find(|tool| tool.name == name)
            .map(|tool| &tool.input_schema);
        call_tool(args, client.call_tool(name, arguments.typed_by(schema))).await
    } else {
        print(args, &catalog(client).await?, display::catalog)
    }
}

async fn found_by_name(client: &Client, name: &str) -> Option<Vec<Tool>> {
    let result = client.call_tool("search_tools", json!({"query": name, "limit": 1}));
    let mut found: Value = result.await.ok()?.text().parse().ok()?;
    serde_json::from_value(found.get_mut("tools")?.take()).ok()
}

async fn with_hub(
    args: &Args,
    config: &HubConfig,
    tool: Option<&str>,
    arguments: Arguments,
) -> Outcome {
    let hub = Hub::with_settings(settings(args));
    for (name, error) in interruptible(hub.connect_all(config)).await? {
        output::status(printable(&format!(
            "warning: left out the server {name:?}: {error}"
        )));
    }
    let called = (hub.tools().iter())
        .find(|offered| Some(offered.name.as_str()) == tool)
        .and_then(|offered| hub.client(&offered.server));
    let under_hub_name = |offered: HubTool| {
        let mut tool = offered.tool;
        tool.name = offered.name;
        tool
    };
    let mut tools = match &args.search {
        Some(query) => hub.search_tools(query, SEARCH_RESULTS).await,
        None => hub.tools(),
    };
    if let Some(name) = tool.filter(|name| tools.iter().all(|listed| listed.name != *name)) {
        tools.extend(hub.search_tools(name, SEARCH_RESULTS).await);
    }
    let tools: Vec<Tool> = tools.into_iter().map(under_hub_name).collect();
    let outcome = match (
        tool,
        tools
            .iter()
            .find(|listed| Some(listed.name.as_str()) == tool),
    ) {
        _ if hub.servers().is_empty() => Err(Fault::input("no server is connected")),
        (None, _) if tools.is_empty() && !args.json => {
            output::note(match args.search {
                Some(_) => "no tool matches; try other words",
                None => "no server offers a tool",
            });
            Ok(())
        }
        (None, _) => print(args, &json!({"tools": tools}), display::catalog),
        (Some(name), None) => {
            let names = tools.iter().map(|tool| tool.name.as_str());
            let near = names
                .clone()
                .find(|offered| offered.ends_with(&format!("_{name}")))
                .or_else(|| nearest(name, names));
            let hint = near
                .map(|near| format!("; did you mean `{near}`?"))
                .unwrap_or_default();
            Err(Fault::input(format!(
                "no server offers a tool as `{name}`{hint}"
            )))
        }
        (Some(name), Some(tool)) => {
            let call = hub.call_tool(name, arguments.typed_by(Some(&tool.input_schema)));
            let outcome = interruptible(call_tool(args, call)).await;
            outcome.unwrap_or_else(Err)
        }
    };
    hub.close().await;
    outcome.map_err(|fault| with_stderr(fault, called.as_ref()))
}

async fn call_tool(args: &Args, call: Call<ToolResult>) -> Outcome {
    if !args.task.detach {
        return print_tool_result(args, &with_progress(args, call).await?);
    }
    match reported(args, call.start().await)? {
        Started::Done(result) => {
            output::note("the server made no task, so this is the result");
            print_tool_result(args, &result)
        }
        Started::Task(task) => {
            if args.design.is_some() || !args.command.is_empty() {
                output::note("the server stops with this command; use --url for one that goes on");
            }
            print(args, &json!({"taskId": task.id()}), tasks::id)
        }
    }
}

async fn with_task(args: &Args, task: &Task) -> Outcome {
    if args.task.cancel {
        reported(args, task.cancel().await)
    } else if args.task.status {
        let state = reported(args, task.state().await)?;
        print(args, state.as_json(), tasks::status)
    } else {
        call_tool(args, task.result()).await
    }
}

async fn with_progress<T: 'static>(args: &Args, call: Call<T>) -> Outcome<T> {
    reported(args, progress::shown(call, args.json).await)
}

/// Prints what a failure has to show beside its message.
fn reported<T>(args: &Args, outcome: Result<T, ClientError>) -> Outcome<T> {
    if matches!(&outcome, Err(ClientError::Rpc(error)) if links::are_missed(error)) {
        output::note(
            "the server has a link for you; run this on a terminal, or with --accept-links",
        );
    }
    match outcome {
        Err(ClientError::Rpc(error)) if args.json => {
            output::json(&json!({"error": error})).and(Err(ClientError::from(error).into()))
        }
        Err(ClientError::InvalidOutput { reason, result, .. }) => {
            print(args, result.as_json(), display::tool_result)?;
            Err(Fault::input(printable(&reason)))
        }
        outcome => Ok(outcome?),
    }
}

fn print_tool_result(args: &Args, result: &ToolResult) -> Outcome {
    print(args, result.as_json(), display::tool_result)?;
    if result.is_error() {
        Err(Fault::input("the tool reported a failure"))
    } else {
        Ok(())
    }
}

fn print(args: &Args, value: &Value, for_people: fn(&Value) -> String) -> Outcome {
    let text = if args.json {
        format!("{value:#}")
    } else {
        for_people(value)
    };
    if std::io::stdout().is_terminal() {
        output::result(printable(&text))
    } else {
        output::result(text)
    }
}
