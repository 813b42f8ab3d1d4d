//! `mcp-gen serve`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use clap::{Args as _, FromArgMatches};
use mcp_gen_interpreter::{Design, mock_server, server};
use mcp_gen_migrate::openapi::{Choices, is_url};
use mcp_gen_runtime::__command::OPTIONS;
use mcp_gen_runtime::Builder;

use super::openapi::{Choosing, Reading, summary};
use crate::fault::{Fault, Outcome};
use crate::output;

/// Looking, unlike a system's events, also works on shared folders and for editors that replace a file.
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

const EXAMPLES: &str = "\
Examples:
  mcp-gen serve design.yaml
  mcp-gen serve design.yaml --http 127.0.0.1:8080 --api http://127.0.0.1:3000/v1
  mcp-gen serve design.yaml --mock --watch
  mcp-gen serve openapi.yaml --tag orders --api http://127.0.0.1:3000/v1";

/// Serve a design at once, with no code generated
#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\nThe other flags are a compiled server's. {OPTIONS}{}", settings_help()))]
pub(crate) struct Args {
    /// A design that needs no Rust code, unless --mock is given; or an OpenAPI document, by path or URL
    design: PathBuf,
    /// Answer with examples, in place of Rust code and of requests to APIs
    #[arg(long)]
    mock: bool,
    /// Reload the design whenever it is saved
    #[arg(long)]
    watch: bool,
    /// A compiled server's flags, such as --http ADDR
    #[arg(
        trailing_var_arg = true,
        allow_hyphen_values = true,
        value_name = "FLAG"
    )]
    flags: Vec<OsString>,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    reading: Reading,
}

/// For `mcp-gen serve DESIGN --help`, which the parser answers before it gives the design's path.
fn settings_help() -> String {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let wants_help = words.iter().any(|word| word == "--help" || word == "-h");
    let design = match &words[..] {
        [command, path, ..] if command == "serve" && wants_help => Design::load(path).ok(),
        _ => None,
    };
    design.map_or_else(String::new, |design| {
        mcp_gen_lowering::config::help(&design)
    })
}

/// Moves this command's flags out from among the server's, where the parser leaves all that follow the first of those.
fn reclaim_flags(mut args: Args) -> Outcome<Args> {
    let command = Args::augment_args(clap::Command::new("mcp-gen serve"));
    let (mut own, mut others) = (Vec::new(), Vec::new());
    let mut words = std::env::args_os()
        .skip_while(|word| word != "serve")
        .skip(1)
        .collect::<Vec<_>>();
    words.truncate(words.len().saturating_sub(args.flags.len()));
    words.retain(|word| word != "--");
    let mut flags = args.flags.iter().cloned();
    while let Some(word) = flags.next() {
        let text = word.to_string_lossy();
        let (name, value) = text
            .split_once('=')
            .map_or((&*text, None), |(name, value)| (name, Some(value)));
        let is_named = |flag: &&clap::Arg| {
            flag.get_long()
                .is_some_and(|long| name == format!("--{long}"))
                || flag
                    .get_short()
                    .is_some_and(|short| name == format!("-{short}"))
        };
        match command.get_arguments().find(is_named) {
            Some(flag) if flag.get_action().takes_values() && value.is_none() => {
                own.extend([word].into_iter().chain(flags.next()))
            }
            Some(_) => own.push(word),
            None => others.push(word),
        }
    }
    if !own.is_empty() {
        let command = command.no_binary_name(true).args_override_self(true);
        let matches = command.try_get_matches_from([words, own].concat());
        let parsed = matches.and_then(|matches| Args::from_arg_matches(&matches));
        args = parsed
            .map_err(|error| Fault::usage(error.to_string().trim_start_matches("error: ")))?;
        args.flags = others;
    }
    Ok(args)
}

/// The values of a server's flag.
fn values<'a>(flags: &'a [OsString], name: &'a str) -> impl Iterator<Item = &'a str> {
    flags.iter().enumerate().filter_map(move |(index, word)| {
        match word.to_str()?.strip_prefix(name)? {
            "" => flags.get(index + 1)?.to_str(),
            rest => rest.strip_prefix('='),
        }
    })
}

/// A document's servers share its credentials, so an `--api-header` that names none goes to each.
fn for_each_api(flags: Vec<OsString>, apis: &[String]) -> Vec<OsString> {
    let (mut all, mut flags) = (Vec::new(), flags.into_iter().peekable());
    while let Some(flag) = flags.next() {
        let is_unnamed = |header: &OsString| {
            !header
                .to_string_lossy()
                .split(':')
                .next()
                .unwrap_or_default()
                .contains('=')
        };
        match flags.next_if(|header| apis.len() > 1 && flag == "--api-header" && is_unnamed(header))
        {
            Some(header) => all.extend(
                apis.iter()
                    .map(|api| format!("--api-header={api}={}", header.to_string_lossy()).into()),
            ),
            None => all.push(flag),
        }
    }
    all
}

pub(crate) fn run(args: Args) -> Outcome {
    let args = reclaim_flags(args)?;
    let read_only = args.flags.iter().any(|flag| flag == "--read-only");
    // One without a name stands for all of a document's servers.
    let url = values(&args.flags, "--api")
        .filter(|url| is_url(Path::new(url)))
        .last();
    let mut source = Source {
        choices: args.choosing.choices(read_only, url.map(str::to_owned)),
        needs_document: args.choosing != Choosing::default() || args.reading != Reading::default(),
        reading: args.reading,
        path: args.design,
        mock: args.mock,
        searches: values(&args.flags, "--discovery").last() == Some("search"),
        files: Vec::new(),
        mistakes: None,
        apis: Vec::new(),
    };
    let (builder, watch) = (source.load()?, args.watch);
    let flags = for_each_api(args.flags, &source.apis);
    match builder.run_with(flags, watch.then(|| Box::new(source) as _)) {
        ExitCode::SUCCESS => Ok(()),
        code => Err(Fault::Exited(code)),
    }
}

/// The command that starts a server: `words`, unless they begin with a design, or are empty and leave it to `design`.
pub(crate) fn command_line(design: Option<&OsStr>, words: &[OsString]) -> Outcome<Vec<OsString>> {
    let extension = words.first().and_then(|first| Path::new(first).extension());
    let served = match (design, extension.map(OsStr::to_ascii_lowercase)) {
        (Some(design), _) if words.is_empty() => &[design.to_owned()],
        (_, Some(extension)) if ["yaml", "yml", "json"].iter().any(|one| extension == *one) => {
            words
        }
        _ => return Ok(words.to_vec()),
    };
    let program = std::env::current_exe().map_err(Fault::input)?;
    Ok([&[program.into(), "serve".into()], served].concat())
}

struct Source {
    path: PathBuf,
    mock: bool,
    searches: bool,
    reading: Reading,
    choices: Choices,
    /// Whether a flag was given that means nothing for a design.
    needs_document: bool,
    /// The names of an OpenAPI document's servers.
    apis: Vec<String>,
    /// Those of the last design that could be read, as they were then.
    files: Vec<(PathBuf, Option<Version>)>,
    /// What the last attempt said, if it failed.
    mistakes: Option<String>,
}

type Version = (SystemTime, u64);

fn version(path: &Path) -> Option<Version> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Source {
    fn load(&mut self) -> Outcome<Builder> {
        // Taken before the reading, so that a save during it is not missed.
        let before = version(&self.path);
        let document = self.reading.detect(&self.path)?;
        let design = match &document {
            Some(document) => {
                let (imported, design) = document.import(&self.choices)?;
                imported.notes().iter().for_each(output::note);
                output::status(match self.searches {
                    true => format!("A model can search {} tools.", design.tools.len()),
                    false => summary(&design),
                });
                self.apis = design
                    .apis
                    .iter()
                    .map(|api| api.name.value.clone())
                    .collect();
                design
            }
            None => Design::load(&self.path)?,
        };
        if document.is_none() && self.needs_document {
            let cause = "is a design, and a flag was given that needs an OpenAPI document; `--tags` and `--tools` choose from a design";
            return Err(Fault::usage(format!("`{}` {cause}", self.path.display())));
        }
        let files = document
            .as_ref()
            .map_or(design.files(), |document| document.files());
        let others = files
            .iter()
            .skip(1)
            .chain(design.folders())
            .map(|path| (path.clone(), version(path)));
        self.files = others.chain([(self.path.clone(), before)]).collect();
        match self.mock {
            true => Ok(mock_server(&design)),
            false => Ok(server(&design)?),
        }
    }
}

/// Each edit, when it comes.
impl Iterator for Source {
    type Item = Result<Builder, String>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            std::thread::sleep(WATCH_INTERVAL);
            // A broken design may be mended in a file that no good one has named yet.
            if self.mistakes.is_none()
                && self
                    .files
                    .iter()
                    .all(|(path, known)| version(path) == *known)
            {
                continue;
            }
            let loaded = self.load().map_err(|fault| match fault {
                Fault::Diagnostics(found) => found.to_string(),
                Fault::Input(cause) | Fault::Internal(cause) | Fault::Usage(cause) => cause,
                Fault::Reported | Fault::Exited(_) => String::new(),
            });
            let known = std::mem::replace(&mut self.mistakes, loaded.as_ref().err().cloned());
            if loaded.is_ok() || known != self.mistakes {
                return Some(loaded);
            }
        }
    }
}
