//! `mcp-gen --help`: the commands by job, on one screen. clap itself can only list them under one heading.

const USAGE: &str = "\
Usage: mcp-gen DESIGN [--out DIR] [--check] [--format text|json]
       mcp-gen COMMAND [--help]
       mcp-gen --version
Generates an MCP server's Rust from a YAML design, or checks that it is current.

";

const JOBS: [(&str, &[&str]); 5] = [
    ("Start", &["new", "import", "serve"]),
    ("Write", &["check", "lint", "stub"]),
    ("Test", &["call", "test", "diff", "login", "logout"]),
    (
        "Ship",
        &["install", "package", "docs", "catalog", "typescript"],
    ),
    ("Set up", &["lsp", "schema", "completions"]),
];

pub(crate) fn overview<Commands: clap::Subcommand>() -> String {
    let commands = Commands::augment_subcommands(clap::Command::new("mcp-gen"));
    let mut text = USAGE.to_owned();
    for (mut job, names) in JOBS {
        for name in names {
            let about = commands
                .find_subcommand(name)
                .and_then(clap::Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            text += &format!("{job:8}{name:13}{about}\n");
            job = "";
        }
    }
    text
}
