//! `mcp-gen install`.

mod codex;
mod entry;
mod host;
mod json;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mcp_gen_dsl::Design;

use self::entry::Entry;
use self::host::Host;
use crate::fault::{Fault, Outcome};
use crate::output;

/// Add the server to a host, such as an editor or a chat app
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mcp-gen install design.yaml --host claude-code
  mcp-gen install design.yaml --host vscode --file .vscode/mcp.json -- --read-only
  mcp-gen install design.yaml --host codex --remove")]
pub(crate) struct Args {
    /// The server's design
    design: PathBuf,
    /// The host that is to start the server
    #[arg(long, value_enum, value_name = "NAME")]
    host: Host,
    /// The settings file [default: the host's, for this user]
    #[arg(long)]
    file: Option<PathBuf>,
    /// The entry's name [default: the design's]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The compiled server [default: the crate's latest build, or else `mcp-gen serve`]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Write a variable's value into the file; with no VALUE, the one that it has now
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Print the file as it would be, and write nothing
    #[arg(long)]
    print: bool,
    /// Replace an entry of the same name
    #[arg(long)]
    replace: bool,
    /// Remove the entry
    #[arg(long, conflicts_with_all = ["program", "env", "replace", "flags"])]
    remove: bool,
    /// Flags for the server
    #[arg(last = true, value_name = "FLAG")]
    flags: Vec<String>,
}

/// A file's new text, and whether the old one had an entry of that name.
type Edited = Result<(String, bool), Box<dyn std::error::Error>>;

pub(crate) fn run(args: Args) -> Outcome {
    let (name, entry) = name_and_entry(&args)?;
    let path = args.file.clone().map_or_else(|| args.host.file(), Ok)?;
    let refuse =
        |cause: String| Fault::input(format!("`{}` is left as it is: {cause}", path.display()));
    let old = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            String::new()
        }
        read => read.map_err(|error| refuse(error.to_string()))?,
    };
    let text = old.trim_start_matches('\u{feff}');
    let edited = match args.host {
        Host::Codex => codex::edit(text, &name, entry.as_ref()),
        host => json::edit(text, host, &name, entry.as_ref()),
    };
    let (mut new, had_entry) = edited.map_err(|error| refuse(error.to_string()))?;
    new.insert_str(0, &old[..old.len() - text.len()]);
    if args.remove && !had_entry {
        return Err(refuse(format!("it has no server `{name}`")));
    }
    if had_entry && !args.remove && !args.replace {
        return Err(refuse(format!(
            "it has a server `{name}` already; pass `--replace`, or another `--name`"
        )));
    }
    if args.print {
        return output::result(new);
    }
    write(&path, &new).map_err(|error| refuse(error.to_string()))?;
    let Some(entry) = entry else {
        output::status(format!("Removed `{name}` from {}", path.display()));
        return Ok(());
    };
    output::status(format!("Added `{name}` to {}", path.display()));
    output::status(format!("The host will start {}", entry.command));
    for variable in &entry.needed {
        output::note(match args.host {
            Host::ClaudeDesktop => format!("fill in {variable} in that file"),
            _ => format!("set {variable} in the host's environment"),
        });
    }
    Ok(())
}

/// With `--remove` there is no entry, and the design is read only if it must give the name.
fn name_and_entry(args: &Args) -> Outcome<(String, Option<Entry>)> {
    if args.remove
        && let Some(name) = &args.name
    {
        return Ok((name.clone(), None));
    }
    let design = Design::load(&args.design)?;
    // Some hosts take no other characters.
    let is_refused = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let name = (args.name.clone()).unwrap_or_else(|| design.name.replace(is_refused, "-"));
    let entry = (!args.remove).then(|| Entry::new(args, &design));
    Ok((name, entry.transpose()?))
}

/// All at once. A link stays a link, a file keeps its permissions, and a new one is private.
fn write(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = path.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
