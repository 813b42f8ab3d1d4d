//! The `mcp-gen` command: arguments in, calls to the libraries, output out.

mod browser;
mod commands;
mod fault;
mod help;
mod manifest;
mod output;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use mcp_gen_dsl::suggest::nearest;

use crate::commands::{
    call, catalog, check, completions, diff, docs, generate, import, install, lint, login, lsp,
    new, package, schema, serve, stub, test, typescript,
};
use crate::fault::{Fault, Outcome};

/// Generates Model Context Protocol servers in Rust from a YAML design.
#[derive(Parser)]
#[command(
    name = "mcp-gen",
    version,
    override_help = help::overview::<Command>(),
    arg_required_else_help = true,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    generate: Option<generate::Args>,
}

#[derive(Subcommand)]
enum Command {
    New(new::Args),
    Serve(serve::Args),
    Install(install::Args),
    Check(check::Args),
    Lint(lint::Args),
    Lsp(lsp::Args),
    Test(test::Args),
    Call(call::Args),
    Login(login::LoginArgs),
    Logout(login::LogoutArgs),
    Stub(stub::Args),
    Catalog(catalog::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Import(import::Args),
    Diff(diff::Args),
    Docs(docs::Args),
    Typescript(typescript::Args),
    Package(package::Args),
}

fn main() -> ExitCode {
    match refuse_unknown_command().and_then(|()| run(Cli::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => fault.report(),
    }
}

/// A bare word is always a command, never a design, so a later command cannot change what a script does.
fn refuse_unknown_command() -> Outcome {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    let word = first.to_string_lossy();
    let is_bare = word.starts_with(|first: char| first.is_ascii_alphabetic())
        && (word.chars()).all(|character| character.is_ascii_alphanumeric() || character == '-');
    let mut cli = Cli::command();
    cli.build();
    if !is_bare || cli.find_subcommand(&first).is_some() {
        return Ok(());
    }
    let help = match nearest(&word, cli.get_subcommands().map(clap::Command::get_name)) {
        _ if Path::new(&first).is_file() => format!("to generate from that file, write `./{word}`"),
        Some(name) => format!("did you mean `{name}`?"),
        None => "`mcp-gen design.yaml` generates code, and `mcp-gen --help` lists the rest".into(),
    };
    Err(Fault::usage(format!(
        "there is no command `{word}`; {help}"
    )))
}

fn run(cli: Cli) -> Outcome {
    let Some(command) = cli.command else {
        let missing = || Fault::usage("name a design file or a command; see `mcp-gen --help`");
        return generate::run(cli.generate.ok_or_else(missing)?);
    };
    match command {
        Command::New(args) => new::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Install(args) => install::run(args),
        Command::Check(args) => check::run(args),
        Command::Lint(args) => lint::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Test(args) => test::run(args),
        Command::Call(args) => call::run(args),
        Command::Login(args) => login::login(args),
        Command::Logout(args) => login::logout(args),
        Command::Stub(args) => stub::run(args),
        Command::Catalog(args) => catalog::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Import(args) => import::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Docs(args) => docs::run(args),
        Command::Typescript(args) => typescript::run(args),
        Command::Package(args) => package::run(args),
    }
}
