//! `mcp-gen test`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use mcp_gen_codegen::Catalog;
use mcp_gen_dsl::Design;
use mcp_gen_scenario::command::{self, Case, Verdict};
use mcp_gen_scenario::{Revision, Suite, Target};

use super::connect::{block_on, parse_header, printable};
use super::serve;
use super::sign_in::SignInFlags;
use crate::fault::{Fault, Outcome};
use crate::output;

const USAGE: &str = "mcp-gen test [OPTIONS] [FILE]... (--url URL | --design FILE | -- COMMAND...)";

const EXAMPLES: &str = "\
Examples:
  mcp-gen test scenarios/ -- target/debug/server
  mcp-gen test tools.yaml --url http://127.0.0.1:8080/mcp --protocol 2025-11-25
  mcp-gen test --design design.yaml -- target/debug/server";

/// Run YAML scenarios against any MCP server
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
#[command(group = clap::ArgGroup::new("server").args(["url", "design", "command"]).multiple(true).required(true))]
pub(crate) struct Args {
    /// Scenario files, or folders of them
    #[arg(value_name = "FILE", required_unless_present = "design")]
    files: Vec<PathBuf>,
    /// Also check the server's catalog against this design, and break each of its constraints.
    /// With no other server, it is served by `mcp-gen serve`
    #[arg(long, value_name = "FILE")]
    design: Option<PathBuf>,
    /// A server that is running
    #[arg(long, group = "target")]
    url: Option<String>,
    /// How to reach COMMAND; for http and sse it must print `listening on URL` to stderr
    #[arg(long, value_enum, default_value_t, conflicts_with = "url")]
    transport: TransportKind,
    /// Run in this revision; may be repeated [default: the newest that the server speaks]
    #[arg(long, value_name = "REVISION")]
    protocol: Vec<Revision>,
    /// Run only the scenarios whose name has this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Send an HTTP header; may be repeated
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = parse_header)]
    header: Vec<(String, String)>,
    /// How long the server may take to start, and a step that has no `timeout`
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = mcp_gen_values::duration::parse_timeout)]
    timeout: Duration,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The server to start for each scenario: a program, or a design and the flags of `mcp-gen serve`
    #[arg(last = true, group = "target")]
    command: Vec<OsString>,
    #[command(flatten)]
    sign_in: SignInFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TransportKind {
    #[default]
    Stdio,
    Http,
    Sse,
}

pub(crate) fn run(args: Args) -> Outcome {
    let mut suite = Suite::new().target(target(&args)?).timeout(args.timeout);
    suite = args.files.iter().fold(suite, Suite::scenarios);
    suite = args.protocol.iter().copied().fold(suite, Suite::revision);
    if let Some(design) = &args.design {
        suite = suite.inline(
            format!("<derived from {}>", design.display()),
            derive(design, args.url.is_some())?,
        );
    }
    let mut cases = suite.cases()?;
    cases.retain(|case| {
        args.filter
            .as_ref()
            .is_none_or(|filter| case.title().contains(filter))
    });

    let outcomes = block_on(run_all(&cases))?;
    let count = |is: fn(&Verdict) -> bool| {
        outcomes
            .iter()
            .filter(|outcome| is(&outcome.verdict))
            .count()
    };
    let (passed, failed) = (
        count(|verdict| *verdict == Verdict::Passed),
        count(|verdict| matches!(verdict, Verdict::Failed(_))),
    );
    output::result(format_args!("\n{passed} passed, {failed} failed"))?;
    if let Some(path) = &args.junit {
        write_report(path, &command::junit(&outcomes))
            .map_err(|error| Fault::input(format!("cannot write `{}`: {error}", path.display())))?;
    }
    match (passed, failed, args.filter) {
        (0, 0, Some(filter)) if cases.is_empty() => Err(Fault::input(format!(
            "no scenario ran: no name has {filter:?} in it"
        ))),
        (0, 0, _) => Err(Fault::input(
            "no scenario ran: each is for another transport or revision, or needs a stand-in",
        )),
        (_, 0, _) => Ok(()),
        _ => Err(Fault::Reported),
    }
}

fn target(args: &Args) -> Outcome<Target> {
    let design = args.design.as_deref().filter(|_| args.url.is_none());
    let mut command = serve::command_line(design.map(Path::as_os_str), &args.command)?;
    if command != args.command && !matches!(args.transport, TransportKind::Stdio) {
        command.extend(["--http".into(), "127.0.0.1:0".into()]);
    }
    let mut target = match (command.split_first(), args.transport) {
        (None, _) => Target::url(args.url.clone().unwrap_or_default()),
        (Some((program, rest)), TransportKind::Stdio) => Target::stdio(program).args(rest),
        (Some((program, rest)), TransportKind::Http) => Target::http(program).args(rest),
        (Some((program, rest)), TransportKind::Sse) => Target::sse(program).args(rest),
    };
    if let Some(client) = args.sign_in.client(args.url.as_deref())? {
        target = target.sign_in(args.sign_in.user(), client);
    }
    let headers = args.header.iter();
    Ok(headers.fold(target, |target, (name, value)| target.header(name, value)))
}

/// A server that is running cannot be pointed at stand-ins.
fn derive(path: &Path, is_running: bool) -> Outcome<String> {
    let design = Design::load(path)?;
    let catalog = Catalog::new(&design);
    let mut policy = command::Policy::of(&design);
    if is_running {
        policy.stand_ins.clear();
    }
    let derivation = command::derive(&catalog.lists().to_value(), &policy);
    for title in derivation.untested {
        output::status(format_args!(
            "note: found no arguments for the case {title:?}"
        ));
    }
    Ok(derivation.yaml)
}

async fn run_all(cases: &[Case]) -> Outcome<Vec<command::CaseReport>> {
    let colored = output::is_colored(&std::io::stdout());
    let mut outcomes = Vec::<command::CaseReport>::new();
    for case in cases {
        let outcome = case.run().await;
        if outcomes.last().is_none_or(|last| last.file != outcome.file) {
            output::result(&outcome.file)?;
        }
        let (word, color, detail) = match &outcome.verdict {
            Verdict::Passed => ("ok  ", AnsiColor::Green, String::new()),
            Verdict::Skipped(reason) => ("skip", AnsiColor::Yellow, format!(" ({reason})")),
            Verdict::Failed(report) => ("FAIL", AnsiColor::Red, format!("\n\n{report}\n\n")),
        };
        let style = if colored {
            color.on_default()
        } else {
            Style::new()
        };
        output::result(format_args!(
            "  {style}{word}{style:#} {}",
            printable(&format!("{}{detail}", outcome.title))
        ))?;
        outcomes.push(outcome);
    }
    Ok(outcomes)
}

fn write_report(path: &Path, xml: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::write(path, xml)
}
