//! `mcp-gen package`.

mod bundle;
mod compiled;
mod identity;
mod registry;

use std::fs;
use std::path::{Path, PathBuf};

use mcp_gen_codegen::Design;
use mcp_gen_templates::{Build, Image};
use serde_json::Value;

use self::identity::Identity;
use super::new::{design_files, source};
use super::server_crate;
use crate::fault::{Fault, Outcome};
use crate::output;

/// A text file without these words is the user's.
const MARK: &str = "Written by mcp-gen package";

/// Write an MCPB bundle, a registry entry and a Dockerfile
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mcp-gen package design.yaml --name io.github.example/shop --author 'Example Ltd'

A design with its code in a crate is compiled. Any other is bundled with mcp-gen, which serves it.")]
pub(crate) struct Args {
    /// The design to package
    design: PathBuf,
    /// Where to write
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// The name in the registry [default: from a websiteUrl on GitHub]
    #[arg(long, value_name = "NAMESPACE/NAME")]
    name: Option<String>,
    /// Who made the server [default: the owner on GitHub]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    author: Option<String>,
    /// The folder from which the bundle will be downloaded [default: the GitHub release vVERSION]
    #[arg(long, value_name = "URL")]
    download_url: Option<String>,
    /// The program to bundle [default: the crate's release build, or this mcp-gen]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Outcome {
    let design = Design::load(&args.design)?;
    let identity = Identity::new(&design, &args)?;
    let compiled = server_crate::find(&args.design, &design)?;
    let served = match &compiled {
        Some((package, _)) => {
            compiled::note_outside_crates(package)?;
            Vec::new()
        }
        None => served_files(&args.design, &design)?,
    };
    let program = match (&args.program, &compiled) {
        (Some(program), _) => program.clone(),
        (None, Some((package, program))) => compiled::build(package, program)?,
        (None, None) => std::env::current_exe().map_err(Fault::input)?,
    };
    let archive = bundle::archive(&design, &identity, &program, &served)?;
    let entry = registry::entry(&design, &identity, &archive);

    let source = source::find(None).ok();
    let git = source.as_ref().and_then(|source| source.repository());
    let (build, context) = match &compiled {
        Some((own, binary)) => {
            let package = &own.name;
            (Build::Crate { package, binary }, &own.workspace)
        }
        None => {
            let (bundle, design) = (&identity.file, &served[0].0);
            (
                Build::Served {
                    bundle,
                    design,
                    git,
                },
                &args.out,
            )
        }
    };
    let image = Image {
        mark: MARK,
        name: &identity.name,
        http: design.http.is_some(),
        build,
    };
    let mut texts = image.files().map_err(Fault::input)?;
    texts.push(("server.json", format!("{entry:#}\n")));

    fs::create_dir_all(&args.out).map_err(Fault::io(&args.out))?;
    write(&args.out.join(&identity.file), &archive)?;
    for (name, text) in texts {
        let path = args.out.join(name);
        match fs::read(&path).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(MARK)) {
            true => output::note(format_args!(
                "`{}` is yours, and was left as it is; remove it to get a new one",
                path.display()
            )),
            false => write(&path, text.as_bytes())?,
        }
    }

    for api in &design.apis {
        if api.url.is_none() && api.url_setting.is_none() {
            output::note(format_args!(
                "the API `{}` has no `url`, and a host passes no `--api` to a bundle; \
                 write `url: {{config: NAME}}`, and the host will ask for it",
                api.name.value
            ));
        }
    }
    let needs_git = compiled.is_none() && git.is_none();
    output::result(format_args!(
        "Upload the bundle to {}\nBuild the image with: docker build{} --file {} {}",
        identity.url,
        if needs_git {
            " --build-arg MCP_GEN_GIT=URL_OF_MCP_GEN"
        } else {
            ""
        },
        output::shell_word(&args.out.join("Dockerfile")),
        output::shell_word(context),
    ))
}

/// The place in the bundle of each of the design's files, its own first.
fn served_files(path: &Path, design: &Design) -> Outcome<Vec<(String, PathBuf)>> {
    if let Some(file) = design.absolute_path() {
        return Err(Fault::input(format!(
            "the design names `{}` by an absolute path, which another machine will not have",
            file.display()
        )));
    }
    let places = design_files::places(design, path)?.into_iter();
    Ok(places
        .map(|(place, file)| (format!("design/{place}"), file))
        .collect())
}

fn write(path: &Path, contents: &[u8]) -> Outcome {
    fs::write(path, contents).map_err(Fault::io(path))?;
    output::status(format_args!("wrote {}", path.display()));
    Ok(())
}

/// Neither format takes `null` for a key that is left out.
fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}
