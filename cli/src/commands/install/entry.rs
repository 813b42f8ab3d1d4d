//! What a host must know to start a server.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcp_gen_dsl::Design;
use mcp_gen_lowering::environment::variables;

use super::Args;
use crate::commands::server_crate;
use crate::fault::{Fault, Outcome};

pub(super) struct Entry {
    pub(super) command: String,
    pub(super) args: Vec<String>,
    /// The variables whose values are written.
    pub(super) values: BTreeMap<String, String>,
    /// Those that the host passes on from its own environment.
    pub(super) passed: Vec<String>,
    /// Those of `passed` that the server cannot start without.
    pub(super) needed: Vec<String>,
}

impl Entry {
    pub(super) fn new(args: &Args, design: &Design) -> Outcome<Self> {
        let (command, words) = match compiled(args, design)? {
            Some(program) => (program, Vec::new()),
            None => (
                std::env::current_exe().map_err(Fault::input)?,
                vec!["serve".to_owned(), from_root(&args.design)?],
            ),
        };
        let command = from_root(&command)?;
        let words = [words, args.flags.clone()].concat();
        let values = args.env.iter().map(|text| assignment(text));
        let values: BTreeMap<_, _> = values.collect::<Outcome<_>>()?;

        // A value may be a secret, so it is called by its variable's name.
        let texts = words.iter().chain([&command]).map(|word| (word, word));
        if let Some((name, _)) = (texts.chain(&values)).find(|(_, text)| args.host.expands(text)) {
            return Err(Fault::input(format!(
                "the host would take the `$` in `{name}` for the start of a variable"
            )));
        }
        let mut passed = variables(design);
        passed.retain(|variable| !values.contains_key(&variable.name));
        let needed = passed.iter().filter(|variable| variable.is_required);
        Ok(Self {
            command,
            args: words,
            values,
            needed: needed.map(|variable| variable.name.clone()).collect(),
            passed: passed.into_iter().map(|variable| variable.name).collect(),
        })
    }
}

/// The server's own program, unless `mcp-gen serve` is to run the design.
fn compiled(args: &Args, design: &Design) -> Outcome<Option<PathBuf>> {
    if let Some(program) = &args.program {
        return match program.is_file() {
            true => Ok(Some(program.clone())),
            false => Err(Fault::input(format!(
                "there is no program `{}`",
                program.display()
            ))),
        };
    }
    let Some((package, _)) = server_crate::find(&args.design, design)? else {
        return Ok(None);
    };
    let program = package.latest_build().ok_or_else(|| {
        Fault::input(format!(
            "found no build of the crate in `{}`; \
             run `cargo build --release`, or name the server with `--program`",
            package.folder.display()
        ))
    });
    program.map(Some)
}

/// A host starts its servers in a folder of its own choice.
fn from_root(path: &Path) -> Outcome<String> {
    let whole = std::path::absolute(path).map_err(Fault::io(path))?;
    (whole.into_os_string().into_string())
        .map_err(|whole| Fault::input(format!("the path `{}` is not UTF-8", whole.display())))
}

fn assignment(text: &str) -> Outcome<(String, String)> {
    match text.split_once('=') {
        Some(("", _)) => Err(Fault::usage("write `--env` as NAME or NAME=VALUE")),
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => (std::env::var(text).map(|value| (text.to_owned(), value)))
            .map_err(|_| Fault::input(format!("the variable {text} is not set, or is not UTF-8"))),
    }
}
