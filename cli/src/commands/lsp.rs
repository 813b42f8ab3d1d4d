//! `mcp-gen lsp`.

use mcp_gen_lsp::OnSave;

use crate::fault::{Fault, Outcome};

/// Run a language server for designs, on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen lsp              The command to give an editor
  mcp-gen lsp --no-cargo   For a project whose code you do not want to run")]
pub(crate) struct Args {
    /// On save, write no code and do not run `cargo check`
    #[arg(long)]
    no_cargo: bool,
    /// Some editors add this by themselves
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let on_save = match args.no_cargo {
        true => OnSave::Nothing,
        false => OnSave::Compile,
    };
    mcp_gen_lsp::serve(on_save).map_err(Fault::input)
}
