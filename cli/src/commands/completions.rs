//! `mcp-gen completions`.

use clap::Command;
use clap_complete::aot::{Shell, generate};

use crate::fault::Outcome;
use crate::output;

/// Print a shell's completions of commands and flags
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  source <(mcp-gen completions bash)")]
pub(crate) struct Args {
    /// The shell
    #[arg(value_enum)]
    shell: Shell,
}

pub(crate) fn run(args: Args, mut cli: Command) -> Outcome {
    // The script for zsh would take a command's name for the design that may stand in its place.
    if args.shell == Shell::Zsh {
        cli = Command::new("mcp-gen").subcommands(cli.get_subcommands().cloned());
    }
    let mut script = Vec::new();
    generate(args.shell, &mut cli, "mcp-gen", &mut script);
    // The script for bash spells our hyphen in two ways, and so would know no command's flags.
    output::result(String::from_utf8_lossy(&script).replace("mcp__subcmd__gen", "mcp__gen"))
}
